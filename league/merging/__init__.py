"""Merging duplicate players, and anonymising a player."""
