"""Selecting the best design of a simulator."""
