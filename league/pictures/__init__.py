"""Uploaded pictures: the club's logo, and those of players and teams."""
