class Refused(Exception):
    """A user's mistake, as opposed to a bug. The message is meant for them and names the cause."""


class NotAllowed(Refused):
    """It is not this user's to do."""


class Outdated(Refused):
    """Things are no longer as the user saw them."""
