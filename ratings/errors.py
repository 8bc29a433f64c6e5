class Refused(Exception):
    """A user's mistake, as opposed to a bug. The message is meant for them and names the cause."""
