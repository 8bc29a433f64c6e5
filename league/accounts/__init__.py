"""Signing up and in, invitations, passwords and API tokens."""
