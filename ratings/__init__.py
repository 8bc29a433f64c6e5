"""The rating engine. It knows nothing of storage or Django, and needs only the standard library."""

# Raise this with any change that alters a ledger entry: unfinished seasons are then replayed at start-up.
ENGINE_VERSION = 1
