"""Moved. This goes once its last importer has followed."""

from league.core.queries.standings import ProvisionalStandings, reported_results  # noqa: F401
