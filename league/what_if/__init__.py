"""Trying other rating systems and settings on a season's history."""
