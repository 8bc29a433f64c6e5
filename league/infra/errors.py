"""Kinds of refusal that many services share, and that the API tells apart."""

from ratings.errors import Refused


class NotAllowed(Refused):
    """It is not this user's to do."""


class Outdated(Refused):
    """Things are no longer as the user saw them."""
