"""Measuring agents on common instances and noise."""
