"""Merging duplicate players or teams, and undoing it."""

from league.services.merging.merges import merge_players, propose_merge, propose_unmerge, unmerge_players
from league.services.merging.seasons import Handover

__all__ = ["Handover", "merge_players", "propose_merge", "propose_unmerge", "unmerge_players"]
