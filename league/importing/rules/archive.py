"""The shape of the JSON export, and reading one. A player is a position in its list.

An export may come from anywhere, so reading one checks everything that needs no database.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from league.core.rules.names import MAX_DESCRIPTION_LENGTH, PARAGRAPHS, distinct_names, fingerprint_key
from league.core.rules.results import seems_to_stop_early
from league.importing.rules.row_matching import Fingerprints
from league.importing.rules.sheets import MAX_BYTES
from league.importing.rules.sheets.errors import printable
from league.importing.rules.sheets.grid import MAX_ROWS
from league.tournaments.rules.formats import MAX_ENTRANTS
from ratings.errors import Refused
from ratings.events import Side, Statistics, check_sides, check_statistics, players_of
from ratings.systems.base import NO_LIMIT
from ratings.tiers import Tier
from ratings.translation import gettext as _

Moment = Annotated[datetime, Meta(tz=True)]
Small = Annotated[int, Meta(ge=0, le=30_000)]
Court = Annotated[str, Meta(pattern=r"\A[^\x00-\x1f\x7f-\x9f]*\Z", max_length=30)]
FORMAT = "ladderhouse-competition"
VERSION = 2
MAX_OUTCOMES = 100

Text = Annotated[str, Meta(pattern=r"\A[^\x00-\x1f\x7f-\x9f]*\Z", max_length=1000)]
Value = Text | int | float | bool | None
Option = Annotated[str, Meta(pattern=PARAGRAPHS, max_length=MAX_DESCRIPTION_LENGTH)] | int | float | bool | None
OPENING = re.compile(rb'(\xef\xbb\xbf)?(?=\s*\{\s*")')


class Entrant(Struct, omit_defaults=True, forbid_unknown_fields=True):
    player: int
    group: Small | None = None


class Fixture(Struct, omit_defaults=True, forbid_unknown_fields=True):
    event: int
    round: Small = 0
    node: str = ""
    starts_at: Moment | None = None
    round_starts_at: Moment | None = None
    court: Court = ""


class Booking(Struct, omit_defaults=True, forbid_unknown_fields=True):
    node: str
    starts_at: Moment | None = None
    round_starts_at: Moment | None = None
    court: Court = ""


class Ruling(Struct, omit_defaults=True, forbid_unknown_fields=True):
    player: int
    kind: Literal[
        "deduction", "annul", "forfeit_rest", "lot", "bye", "rest", "absent", "late", "replaced", "stand_in", "newcomer"
    ]
    at: Moment
    number: Small = 0
    reason: Annotated[str, Meta(pattern=r"\A[^\x00-\x1f\x7f-\x9f]*\Z", max_length=200)] = ""
    worth: Literal["nothing", "draw", "win"] = "nothing"


class Tournament(Struct, forbid_unknown_fields=True):
    field: Annotated[list[Entrant], Meta(max_length=MAX_ENTRANTS)]
    """Top seed first."""
    fixtures: list[Fixture]
    rulings: Annotated[list[Ruling], Meta(max_length=100_000)]
    bookings: list[Booking] = []
    """The dates of a knockout's ties that have no match."""
    counts_forfeit_scores: bool = False
    """Whether its final table counted what forfeiters scored. See `FinalPlace`."""

    def problems(self, players: int, matches: Sequence[Sequence[int] | None]) -> Iterator[str]:
        """`matches` has each event's players, or `None` where it is not a match that stands."""
        field, groups = {each.player for each in self.field}, {each.group for each in self.field}
        gone = [each.player for each in self.rulings if each.kind in ("annul", "forfeit_rest", "replaced")]
        if not all(0 <= player < players for player in field | {each.player for each in self.rulings}):
            yield _("its field or a ruling names nobody in the list of players.")
        if len(field) < len(self.field) or len(set(gone)) < len(gone):
            yield _("someone is entered twice, or withdraws twice.")
        is_drawn = bool(groups - {None})
        if is_drawn and (groups != set(range(len(groups))) or len(field) < 2):
            yield _("its groups do not fit its field.")
        by_event = {each.event: each for each in self.fixtures}
        nodes = [each.node for each in self.fixtures if each.node] + [each.node for each in self.bookings]
        if len(by_event) < len(self.fixtures) or len(set(nodes)) < len(nodes):
            yield _("two fixtures have the same match or place.")
        if not all(0 <= event < len(matches) and matches[event] for event in by_event):
            yield _("a fixture has no match.")
        for event, playing in enumerate(matches):
            fixture = by_event.get(event, Fixture(event))
            has_place = bool(fixture.round or fixture.node)
            if playing and (
                has_place != is_drawn or (is_drawn and not (len(playing) in (2, 4) and field >= set(playing)))
            ):
                yield _("event %(event)s does not fit the draw.") % {"event": event}
        yield from self._problems_with_arrivals()
        if any(each.kind in ("bye", "rest", "absent") and each.player not in field for each in self.rulings):
            yield _("a bye or an absence belongs to someone who is not in the field.")

    def _problems_with_arrivals(self) -> Iterator[str]:
        seeds = {each.player: seed for seed, each in enumerate(self.field)}
        givers, takers = (
            sorted((each.at, seeds.get(each.player, -1)) for each in self.rulings if each.kind == kind)
            for kind in ("replaced", "stand_in")
        )
        # A stand-in is always listed later, so nobody can end up standing in for themselves.
        is_paired = len(givers) == len(takers) == len(dict(takers)) == len({seed for _at, seed in takers})
        if not (is_paired and all(a[0] == b[0] and 0 <= a[1] < b[1] for a, b in zip(givers, takers, strict=True))):
            yield _("its stand-ins do not fit those whose places they took.")
        arrivals = [each for each in self.rulings if each.kind in ("late", "stand_in")]
        latest = max((each.round for each in self.fixtures), default=0)
        if len(arrivals) > len(seeds) or any(each.number > latest or each.player not in seeds for each in arrivals):
            yield _("a late entry does not fit the draw.")


class OutcomeType(Struct, forbid_unknown_fields=True):
    name: Text
    counts: bool = True
    multiplier: float = 1
    winner_points: int | float = 3
    loser_points: int | float = 0
    stops_early: bool | None = None
    """An older file does not say."""
    archived: bool = False
    is_usual: bool = False

    def __post_init__(self) -> None:
        if self.stops_early is None:
            self.stops_early = seems_to_stop_early(self.name)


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
    options: dict[Text, Option]
    settings: dict[Text, Value]
    tiers: tuple[Tier, ...]
    finished_at: Moment | None
    paused_at: Moment | None = None
    outcomes: Annotated[list[OutcomeType], Meta(min_length=1, max_length=MAX_OUTCOMES)]
    players: list[Player]
    tournament: Tournament | None = None
    stages: Annotated[list[Stage], Meta(max_length=100)] | UnsetType = UNSET
    counts_for_a_ladder: bool | UnsetType = UNSET
    """The ladder is not named: it may be private, and a copy that counted for it would count each match again."""
    extras: dict[str, Any] | UnsetType = UNSET
    """What other features keep, each under its own name. They check it when they restore it."""
    events: Annotated[list[Event], Meta(max_length=MAX_ROWS)]


def is_json(data: bytes) -> bool:
    return bool(OPENING.match(data))


def read_archive(data: bytes) -> Archive:
    if len(data) > MAX_BYTES:
        raise Refused(
            _("The file is larger than %(limit)s MB, which is the limit.") % {"limit": MAX_BYTES // 1_000_000}
        )
    data = data.removeprefix("\N{BYTE ORDER MARK}".encode())
    try:
        label = msgspec.json.decode(data, type=Label)
        if label.format != FORMAT:
            raise Refused(_("This JSON file is not an export of a Ladderhouse competition."))
        if not 1 <= label.version <= VERSION:
            raise Refused(
                _("This export has format version %(theirs)s, and this site reads versions 1 to %(ours)s.")
                % {"theirs": label.version, "ours": VERSION}
            )
        archive = msgspec.json.decode(data, type=Archive)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise Refused(_("The export is damaged: %(problem)s") % {"problem": printable(str(error))}) from None
    for problem in _problems(archive):
        raise Refused(_("The export is damaged: %(problem)s") % {"problem": problem})
    if archive.version == 1:
        _spell_out_first_rules(archive)
    return archive


def take_fingerprints(archive: Archive) -> list[int]:
    """A reversed match and its reversal share their content, so that they are known or new together."""
    keys = [fingerprint_key(player.name) for player in archive.players]
    outcomes = [fingerprint_key(outcome.name) for outcome in archive.outcomes]
    taker = Fingerprints()
    fingerprints: list[int] = []
    for event in archive.events:
        if event.reverses is not None:
            fingerprints.append(taker.take(f"reversal of {fingerprints[event.reverses]}"))
            continue
        sides = [([keys[each] for each in side.players], side.place, side.score) for side in event.sides]
        statistics = sorted((keys[player], tuple(each)) for player, each in (event.statistics or {}).items())
        outcome = None if event.outcome is None else outcomes[event.outcome]
        content = (event.at.astimezone(UTC), event.status, sides, outcome, statistics, event.amount)
        fingerprints.append(taker.take(msgspec.json.encode(content).decode()))
    return fingerprints


def with_distinct_names(archive: Archive) -> Archive:
    """An earlier release took names that differ only in width, or invisibly, for different players. They stay so."""
    names = distinct_names([player.name for player in archive.players])
    listed = {fingerprint_key(member): member for player in archive.players for member in player.roster}
    members = dict(zip(listed, distinct_names(list(listed.values())), strict=True))
    players = [
        replace(player, name=name, roster=tuple(members[fingerprint_key(each)] for each in player.roster))
        for player, name in zip(archive.players, names, strict=True)
    ]
    return replace(archive, players=players)


def _spell_out_first_rules(archive: Archive) -> None:
    """Version 1 had no limit on decay, and counted a forfeiter's score. Its seasons keep their numbers."""
    if archive.options.get("system") == "arena":
        archive.settings.setdefault("decay_season_limit", NO_LIMIT)
    if archive.tournament and archive.finished_at:
        archive.tournament.counts_forfeit_scores = True


def _problems(archive: Archive) -> Iterator[str]:
    for named in (archive.players, archive.outcomes):
        if len({fingerprint_key(each.name) for each in named}) < len(named):
            yield _("it lists one name twice.")
    if not all(tier.name.isprintable() and abs(tier.threshold) < 2**31 for tier in archive.tiers):
        yield _("a tier has an impossible name or threshold.")
    awaiting_reversal: set[int] = set()
    for index, event in enumerate(archive.events):
        try:
            if index and event.at < archive.events[index - 1].at:
                raise Refused(_("It is earlier than the event before it."))
            _check_event(archive, event, awaiting_reversal)
            _check_report(event)
        except Refused as refusal:
            yield _("event %(index)s: %(why)s") % {"index": index, "why": refusal}
        if event.status == "reversed":
            awaiting_reversal.add(index)
    if awaiting_reversal:
        yield _("event %(index)s is reversed, but no reversal follows it.") % {"index": min(awaiting_reversal)}
    yield from _tournament_problems(archive)
    if archive.finished_at and any(event.status in ("reported", "disputed") for event in archive.events):
        yield _("the season is finished, but has unsettled results.")


def _tournament_problems(archive: Archive) -> Iterator[str]:
    if archive.tournament:
        matches = [
            players_of(each.sides) if each.kind == "match" and each.status != "void" else None
            for each in archive.events
        ]
        yield from archive.tournament.problems(len(archive.players), matches)


def _check_report(event: Event) -> None:
    if event.report and (event.kind != "match" or not set(event.report.agreeing) <= set(range(len(event.sides)))):
        raise Refused(_("Only a match is reported, and only its own sides can agree with it."))


def _check_event(archive: Archive, event: Event, awaiting_reversal: set[int]) -> None:
    players = players_of(event.sides)
    if not players or min(players) < 0 or max(players) >= len(archive.players):
        raise Refused(_("It needs players from the list of players."))
    if abs(event.day.toordinal() - event.at.toordinal()) > 2:
        raise Refused(_("Its day does not fit its time."))
    is_freeze = event.kind in ("freeze", "suspension")
    filled = (event.outcome is not None, event.amount is not None, event.reverses is not None)
    if filled != (event.kind == "match", is_freeze or event.kind == "adjustment", event.kind == "reversal"):
        raise Refused(_("A match has an outcome, an adjustment or a freeze an amount, and a reversal a match."))
    if is_freeze and not 0 <= (event.amount or 0) <= date.max.toordinal():
        raise Refused(_("A freeze's amount is the number of the day on which it ends."))
    check_statistics(event.sides, event.statistics or {})
    if event.outcome is not None:
        check_sides(event.sides)
        if not 0 <= event.outcome < len(archive.outcomes):
            raise Refused(_("Its outcome is not in the list of outcome types."))
    elif event.reverses is not None:
        reversed_match = archive.events[event.reverses] if event.reverses in awaiting_reversal else None
        if reversed_match is None or event.status != "final" or event.sides != reversed_match.sides:
            raise Refused(_("It does not follow a reversed match of the same sides."))
        awaiting_reversal.remove(event.reverses)
    elif event.status not in ("final", "void") or event.sides != (Side((players[0],), place=1),):
        raise Refused(_("Any event but a match or a reversal is final or void, and has one player."))
