"""Telling whether a journal is of this study: the same designs, and the same simulator."""
