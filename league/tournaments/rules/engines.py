"""Moved. This goes once its last importer has followed."""

from league.core.rules.results import verdicts  # noqa: F401
