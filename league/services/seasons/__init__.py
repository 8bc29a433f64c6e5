"""A season's life: draft, open, finished, and the one that follows."""

from league.services.seasons.deletion import can_delete, delete_competition, require_deletable
from league.services.seasons.finishing import (
    finish_competition,
    obstacles_to_finishing,
    propose_reopening,
    reopen_competition,
    require_finished,
)
from league.services.seasons.opening import launch_competition, open_competition, require_draft, start_competition
from league.services.seasons.succession import next_season, require_no_successor

__all__ = [
    "can_delete",
    "delete_competition",
    "finish_competition",
    "launch_competition",
    "next_season",
    "obstacles_to_finishing",
    "open_competition",
    "propose_reopening",
    "reopen_competition",
    "require_deletable",
    "require_draft",
    "require_finished",
    "require_no_successor",
    "start_competition",
]
