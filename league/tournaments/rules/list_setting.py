"""Moved. This goes once its last importer has followed."""

from league.core.rules.kinds import split_list  # noqa: F401
