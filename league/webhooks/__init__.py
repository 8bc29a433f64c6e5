"""Telling Discord, Slack or another program what has happened."""
