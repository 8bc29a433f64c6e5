"""Merging duplicate players or teams, and undoing it."""

from league.services.merging.merges import (
    NumbersChanged,
    check_merge,
    merge_players,
    propose_merge,
    propose_unmerge,
    unmerge_players,
)
from league.services.merging.seasons import Handover

__all__ = [
    "Handover",
    "NumbersChanged",
    "check_merge",
    "merge_players",
    "propose_merge",
    "propose_unmerge",
    "unmerge_players",
]
