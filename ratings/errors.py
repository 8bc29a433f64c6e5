class Refused(Exception):
    """A user's mistake, as opposed to a bug. The message is meant for them and names the cause."""


class NotAllowed(Refused):
    """The user does not have permission to do this."""


class Outdated(Refused):
    """Something has changed since the user saw it."""
