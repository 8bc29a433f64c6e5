"""Matchmaking: players wait in a queue, and are put into two fair teams."""
