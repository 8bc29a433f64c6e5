"""The shape of the JSON export."""

from datetime import date
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from league.rules.archive_tournament import Moment, Tournament
from league.rules.sheets.grid import MAX_ROWS
from ratings.events import Side, Statistics
from ratings.tiers import Tier

FORMAT = "ladderhouse-competition"
VERSION = 2
MAX_OUTCOMES = 100

Text = Annotated[str, Meta(pattern=r"\A[^\x00-\x1f\x7f-\x9f]*\Z", max_length=1000)]
Value = Text | int | float | bool | None


class OutcomeType(Struct, forbid_unknown_fields=True):
    name: Text
    counts: bool = True
    multiplier: float = 1
    winner_points: int = 3
    loser_points: int = 0
    archived: bool = False
    is_usual: bool = False


class Player(Struct, omit_defaults=True, forbid_unknown_fields=True):
    name: Text
    starting_rating: int | None = None
    carried: bool = False
    retired: bool = False
    roster: tuple[Text, ...] = ()


class Dispute(Struct, forbid_unknown_fields=True):
    at: Moment
    reason: str


class Report(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """What is still open about a result that a player reported. Accounts are not exported, so it names none."""

    by_link: bool = False
    due_at: Moment | None = None
    contestable_until: Moment | None = None
    agreeing: tuple[int, ...] = ()
    """Positions among the sides."""
    disputes: Annotated[tuple[Dispute, ...], Meta(max_length=1000)] = ()


class Event(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """Players, outcome types and other events are given by their position in their list, from 0."""

    at: Moment
    day: date
    sides: tuple[Side, ...]
    kind: Literal["match", "adjustment", "reversal", "queue_day", "freeze", "suspension", "reset"] = "match"
    status: Literal["scheduled", "reported", "disputed", "final", "void", "reversed"] = "final"
    outcome: int | None = None
    statistics: dict[int, Statistics] | None = None
    amount: int | None = None
    reason: str = ""
    reverses: int | None = None
    report: Report | None = None


class Stage(Struct, frozen=True, forbid_unknown_fields=True):
    """Groups and their play-offs are exported one by one. Their files share a key, by which their copies are joined."""

    role: Literal["groups", "play_offs"]
    key: Text


class Label(Struct):
    format: str = ""
    version: int = 0


class Archive(Label, kw_only=True, forbid_unknown_fields=True):
    options: dict[Text, Value]
    settings: dict[Text, Value]
    tiers: tuple[Tier, ...]
    finished_at: Moment | None
    paused_at: Moment | None = None
    outcomes: Annotated[list[OutcomeType], Meta(min_length=1, max_length=MAX_OUTCOMES)]
    players: list[Player]
    tournament: Tournament | None = None
    stages: Annotated[list[Stage], Meta(max_length=100)] | UnsetType = UNSET
    events: Annotated[list[Event], Meta(max_length=MAX_ROWS)]
