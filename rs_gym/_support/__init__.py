"""Plumbing that the packages share. None of it is public."""
