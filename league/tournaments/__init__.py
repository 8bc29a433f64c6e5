"""Leagues and knockouts: draws, fixtures, tables and play-offs."""
