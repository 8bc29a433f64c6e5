"""Moved. This goes once its last importer has followed."""

from league.core.queries.permissions import behind_link, held_token, run_of, tokens_opening, withheld_from  # noqa: F401
