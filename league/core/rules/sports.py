"""How a sport is scored. A discipline holds this, and a competition freezes it with its other rules."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Scoring:
    sport: str = "other"
    part: Literal["", "set", "game", "leg", "frame"] = ""
    """What the parts of a match are called, if it is played in parts."""
    best_of: int = 0
    """How many parts a match usually has at most, or 0 if that varies."""
    part_to: int = 0
    """The score that usually wins a part: 6 in tennis, 11 in table tennis. 0 if a part has no score of its own."""
    win_by: int = 1
    part_cap: int = 0
    """The score that wins a part whatever the lead: 7 in tennis, 30 in badminton. 0 if there is none."""
    decider_to: int = 0
    """The score that wins the last part, if that differs: 15 in volleyball."""
    match_tiebreak: bool = False
    """Whether a tie-break may stand in for the last set, and count as one set and one game."""
    side_size: int = 0
    """The usual number of players on a side, or 0 if that varies."""
    many_sides: bool = False
    """Whether a match usually has more than two sides."""
    draws: bool = True
    """Whether a match usually can be drawn."""
    extra_time: bool = False
    """Whether extra time or penalties can decide a match."""
    negative_scores: bool = False
    lowest_wins: bool = False
    times: bool = False
    """Whether scores are seconds, written as 1:23.456."""
    first_side: Literal["", "home", "white"] = ""
    """What it means to be named first, if anything."""
