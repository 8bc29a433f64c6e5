"""The JSON export. A file may come from anywhere, so reading one checks everything that needs no database."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from league.rules.archive_tournament import Moment, Tournament
from league.rules.names import name_key
from league.rules.sheets import MAX_BYTES
from league.rules.sheets.errors import printable
from league.rules.sheets.grid import MAX_ROWS
from ratings.errors import Refused
from ratings.events import Side, Statistics, players_of
from ratings.tiers import Tier
from ratings.validity import check_sides, check_statistics

FORMAT = "ladderhouse-competition"
VERSION = 1
MAX_OUTCOMES = 100
OPENING = re.compile(rb'(\xef\xbb\xbf)?(?=\s*\{\s*")')

Text = Annotated[str, Meta(pattern=r"\A[^\x00-\x1f\x7f-\x9f]*\Z", max_length=1000)]
Value = Text | int | float | bool | None


class OutcomeType(Struct, forbid_unknown_fields=True):
    name: Text
    counts: bool = True
    multiplier: float = 1
    winner_points: int = 3
    loser_points: int = 0
    archived: bool = False


class Player(Struct, omit_defaults=True, forbid_unknown_fields=True):
    name: Text
    starting_rating: int | None = None
    carried: bool = False
    retired: bool = False
    roster: tuple[Text, ...] = ()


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


class Label(Struct):
    format: str = ""
    version: int = 0


class Archive(Label, kw_only=True, forbid_unknown_fields=True):
    options: dict[Text, Value]
    settings: dict[Text, Value]
    tiers: tuple[Tier, ...]
    finished_at: Moment | None
    outcomes: Annotated[list[OutcomeType], Meta(min_length=1, max_length=MAX_OUTCOMES)]
    players: list[Player]
    tournament: Tournament | None = None
    events: Annotated[list[Event], Meta(max_length=MAX_ROWS)]


def is_json(data: bytes) -> bool:
    return bool(OPENING.match(data))


def read_archive(data: bytes) -> Archive:
    if len(data) > MAX_BYTES:
        raise Refused(f"The file is larger than {MAX_BYTES // 1_000_000} MB, which is the limit.")
    data = data.removeprefix("\N{BYTE ORDER MARK}".encode())
    try:
        label = msgspec.json.decode(data, type=Label)
        if label.format != FORMAT:
            raise Refused("This JSON file is not an export of a Ladderhouse competition.")
        if label.version != VERSION:
            raise Refused(f"This export has format version {label.version}, and this site reads version {VERSION}.")
        archive = msgspec.json.decode(data, type=Archive)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise Refused(f"The export is damaged: {printable(str(error))}") from None
    for problem in _problems(archive):
        raise Refused(f"The export is damaged: {problem}")
    return archive


def _problems(archive: Archive) -> Iterator[str]:
    for named in (archive.players, archive.outcomes):
        if len({name_key(each.name) for each in named}) < len(named):
            yield "it lists one name twice."
    if not all(tier.name.isprintable() and abs(tier.threshold) < 2**31 for tier in archive.tiers):
        yield "a tier has an impossible name or threshold."
    awaiting_reversal: set[int] = set()
    for index, event in enumerate(archive.events):
        try:
            if index and event.at < archive.events[index - 1].at:
                raise Refused("It is earlier than the event before it.")
            _check_event(archive, event, awaiting_reversal)
        except Refused as refusal:
            yield f"event {index}: {refusal}"
        if event.status == "reversed":
            awaiting_reversal.add(index)
    if awaiting_reversal:
        yield f"event {min(awaiting_reversal)} is reversed, but no reversal follows it."
    yield from _tournament_problems(archive)
    if archive.finished_at and any(event.status in ("reported", "disputed") for event in archive.events):
        yield "the season is finished, but has unsettled results."


def _tournament_problems(archive: Archive) -> Iterator[str]:
    if archive.tournament:
        matches = [
            players_of(each.sides) if each.kind == "match" and each.status != "void" else None
            for each in archive.events
        ]
        yield from archive.tournament.problems(len(archive.players), matches)


def _check_event(archive: Archive, event: Event, awaiting_reversal: set[int]) -> None:
    players = players_of(event.sides)
    if not players or min(players) < 0 or max(players) >= len(archive.players):
        raise Refused("It needs players from the list of players.")
    if abs(event.day.toordinal() - event.at.toordinal()) > 2:
        raise Refused("Its day does not fit its time.")
    is_freeze = event.kind in ("freeze", "suspension")
    filled = (event.outcome is not None, event.amount is not None, event.reverses is not None)
    if filled != (event.kind == "match", is_freeze or event.kind == "adjustment", event.kind == "reversal"):
        raise Refused("A match has an outcome, an adjustment or a freeze an amount, and a reversal a match.")
    if is_freeze and not 0 <= (event.amount or 0) <= date.max.toordinal():
        raise Refused("A freeze's amount is the number of the day on which it ends.")
    check_statistics(event.sides, event.statistics or {})
    if event.outcome is not None:
        check_sides(event.sides)
        if not 0 <= event.outcome < len(archive.outcomes):
            raise Refused("Its outcome is not in the list of outcome types.")
    elif event.reverses is not None:
        reversed_match = archive.events[event.reverses] if event.reverses in awaiting_reversal else None
        if reversed_match is None or event.status != "final" or event.sides != reversed_match.sides:
            raise Refused("It does not follow a reversed match of the same sides.")
        awaiting_reversal.remove(event.reverses)
    elif event.status not in ("final", "void") or event.sides != (Side((players[0],), place=1),):
        raise Refused("Any event but a match or a reversal is final or void, and has one player.")
