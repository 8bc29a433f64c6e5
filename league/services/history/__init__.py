"""Storing events. These keep the participant index, counts, totals and ratings in step, and need the lock."""

from league.services.history.bulk import (
    MATCHES_PER_WRITE,
    BulkMatch,
    postpone,
    remove,
    store_changed,
    store_events,
    store_matches,
    store_relabelled,
)
from league.services.history.single import store, store_freezes

__all__ = [
    "MATCHES_PER_WRITE",
    "BulkMatch",
    "postpone",
    "remove",
    "store",
    "store_changed",
    "store_events",
    "store_freezes",
    "store_matches",
    "store_relabelled",
]
