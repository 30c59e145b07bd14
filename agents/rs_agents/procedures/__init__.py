"""Whole selection procedures, one to a file."""
