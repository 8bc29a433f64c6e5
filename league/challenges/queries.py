"""A challenge ladder's list: as it is stored, as its history gives it, and as a change would leave it."""

import heapq
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from league.challenges.models import Challenge, ListChange, Rung
from league.challenges.rules import (
    MOVES_KEPT,
    ChallengeSettings,
    Happening,
    Ladder,
    Move,
    Notice,
    Record,
    Result,
    Shift,
    holiday_left,
)
from league.challenges.wording import move_in_words
from league.core.models import Competition, Event, Match, Player
from league.core.queries.history import ids_of
from league.core.queries.previews import Change
from league.core.queries.roster import plain_search, players_by_id
from league.core.queries.rows import Row
from league.core.rules.ruleset import Ruleset
from league.infra.batches import without_collecting
from league.infra.db.prepared import prepared
from league.infra.db.reads import CHUNK_SIZE
from ratings.events import Side
from ratings.state import State

COLUMNS = ("rank", "name", "played", "won", "drawn", "lost", "away_until", "last_move")
START = ListChange.Kind.START


@dataclass(frozen=True)
class ChangeToList(Change):
    list_changes: Sequence[ListChange] = ()
    """All that there would be, in the order of their ids."""


def is_challenge_ladder(competition: Competition) -> bool:
    return competition.mode == Competition.Mode.CHALLENGE


def settings_of(competition: Competition) -> ChallengeSettings:
    return ChallengeSettings.of(competition.ruleset)


def list_changes_of(competition: Competition) -> list[ListChange]:
    return list(competition.list_changes.order_by("pk"))


def record_of(rung: Rung) -> Record:
    return Record(rung.rank, rung.played, rung.won, rung.drawn, rung.away_until, deque(rung.moves, MOVES_KEPT))


def stored_ladder(competition: Competition) -> Ladder:
    return _ladder_of(competition, competition.rungs.all())


def stored_places(competition: Competition, search: str) -> "Places":
    rungs = rungs_in(competition.pk)
    return Places(_ladder_of(competition, rungs), search, players=[rung.player for rung in rungs])


@prepared
def rungs_in(competition: int) -> QuerySet[Rung]:
    return Rung.objects.filter(competition=competition).select_related("player")


def _ladder_of(competition: Competition, rungs: Iterable[Rung]) -> Ladder:
    return Ladder(settings_of(competition), {rung.player_id: record_of(rung) for rung in rungs})


def stored_shifts(competition: Competition) -> dict[int, Shift]:
    return {pk: Shift(*places) for pk, *places in competition.shifts.values_list("pk", *Shift._fields)}


def notice_of(change: ListChange) -> Notice:
    return Notice(change.at, change.kind, change.player_id, change.place, change.until)


def result_of(ruleset: Ruleset, at: datetime, pk: int, sides: Sequence[Side], outcome: int | None) -> Result:
    first, second = sides
    is_forfeit = ruleset.outcome(outcome or 0).is_forfeit
    return Result(at, pk, (first.players[0], second.players[0]), (first.place, second.place), is_forfeit)


@without_collecting()
def replayed_ladder(change: Change, *, until: datetime | None = None, provisional: bool = False) -> Ladder:
    """Work the list out from the beginning, with the change applied. At one moment, results come first."""
    competition, ruleset = change.competition, change.ruleset or change.competition.ruleset
    statuses = [Event.Status.FINAL, *[Event.Status.REPORTED] * provisional]
    matches = Match.objects.filter(competition=competition, status__in=statuses).order_by("at", "pk")
    replaced = {event.pk for event in change.events}
    rows = matches.values_list("at", "pk", "sides", "outcome").iterator(CHUNK_SIZE)
    stored = (result_of(ruleset, *row) for row in rows if row[1] not in replaced)
    results = heapq.merge(stored, sorted(_proposed_results(change, ruleset)))
    notices = list(_notices(change))
    later = sorted((each for each in notices if each.kind != START), key=attrgetter("at"))
    history: Iterable[Happening] = heapq.merge(results, later, key=attrgetter("at"))
    ladder = Ladder(ChallengeSettings.of(ruleset)).follow(each for each in notices if each.kind == START)
    return ladder.follow(each for each in history if until is None or each.at <= until)


def ladder_after(change: Change) -> Ladder:
    if only_adds_a_result(change):
        return stored_ladder(change.competition).follow(_proposed_results(change, change.competition.ruleset))
    return replayed_ladder(change)


def only_adds_a_result(change: Change) -> bool:
    """A new result that nothing follows, which is the usual case, does not need the history."""
    return change.subject is not None and len(change.events) == 1 and is_next(change.competition, change.subject)


def is_next(competition: Competition, match: Event) -> bool:
    """Whether the stored list leaves this match out, and holds nothing that comes after it."""
    others = competition.events.filter(at__gte=match.at, status=Event.Status.FINAL).exclude(pk=match.pk)
    return not (
        competition.shifts.filter(pk=match.pk or 0).exists()
        or (others.exclude(at=match.at, pk__lt=match.pk) if match.pk else others.exclude(at=match.at)).exists()
        or competition.list_changes.filter(at__gte=match.at).exclude(kind=START).exists()
    )


def _proposed_results(change: Change, ruleset: Ruleset) -> Iterator[Result]:
    for pk, event in zip(ids_of(change.events), change.events, strict=True):
        if event.is_final_match:
            yield result_of(ruleset, event.at, pk, event.sides, event.outcome_id)


def _notices(change: Change) -> Iterator[Notice]:
    labels = change.relabelled or {}
    # Undoing a merge hands back only what was the duplicate's.
    is_undoing = bool(labels) and Player.objects.filter(pk__in=labels.values(), alias_of__in=labels).exists()
    for each in change.list_changes if isinstance(change, ChangeToList) else list_changes_of(change.competition):
        taker = labels.get(each.player_id)
        is_taken = taker and (each.made_for == taker or not is_undoing)
        yield notice_of(each)._replace(player=taker if taker and is_taken else each.player_id)


def list_differences(competition: Competition) -> Iterator[str]:
    stored, replayed = stored_ladder(competition).records, replayed_ladder(Change(competition))
    wrong = [pk for pk in stored.keys() | replayed.records.keys() if stored.get(pk) != replayed.records.get(pk)]
    for player in Player.objects.filter(pk__in=wrong[:1]):
        yield _("The place or record of %(name)s does not follow from the history.") % {"name": player}
    for pk, _shift in sorted(stored_shifts(competition).items() ^ replayed.shifts.items()):
        yield _("The moves of match %(id)s do not follow from the history.") % {"id": pk}


@dataclass(slots=True, kw_only=True)
class Place(Row):
    """Its `rating` is always 0, and its `movement` is its latest move."""

    away_until: date | None
    last_move: str
    moved_at: datetime | None

    def facts(self) -> dict[str, Any]:
        state, away = self.state, self.away_until and self.away_until.isoformat()
        values = (self.rank, self.player.name, state.played, state.won, state.drawn, state.lost, away, self.last_move)
        return dict(zip(COLUMNS, values, strict=True))


class Places:
    """Those who are in the list, from the top."""

    def __init__(
        self, ladder: Ladder, search: str = "", at: datetime | None = None, players: Iterable[Player] = ()
    ) -> None:
        self._players, self._at = players_by_id(ladder.records, players), at or timezone.now()
        wanted = plain_search(search)
        # A preview may hold names that are not on the roster yet.
        found = [self._players[pk] for pk in ladder.order if pk in self._players]
        self._rows = [self._row(each, ladder.records[each.pk]) for each in found if wanted in each.plain_key]

    def count(self) -> int:
        return len(self._rows)

    def __getitem__(self, part: slice) -> list[Row]:
        return list(self._rows[part])

    def __iter__(self) -> Iterator[Place]:
        return iter(self._rows)

    def of(self, players: Iterable[int]) -> dict[int, Row]:
        wanted = set(players)
        return {row.player.pk: row for row in self._rows if row.player.pk in wanted}

    def _row(self, player: Player, record: Record) -> Place:
        state = State(0, 0, played=record.played, won=record.won, drawn=record.drawn)
        move = record.moves[-1] if record.moves else None
        return Place(
            *(player, state, 0, None, "", None, None),
            rank=record.place,
            movement=move and (move.gained or "new"),
            away_until=timezone.localdate(record.away_until) if record.is_away(self._at) else None,
            last_move=move_in_words(move, self._players) if move else "",
            moved_at=move and move.at,
        )


def moves_in(competition: Competition, match: Event) -> list[tuple[Player, Move, str]]:
    """How a final match moved its two players, the winner first."""
    if not (places := competition.shifts.filter(pk=match.pk).values_list(*Shift._fields).first()):
        return []
    result = result_of(competition.ruleset, match.at, match.pk, match.sides, match.outcome_id)
    players, moves = Player.objects.in_bulk(result.players), Shift(*places).moves(result)
    return [(players[pk], each, move_in_words(each, players)) for pk, each in sorted(moves, key=lambda m: -m[1].gained)]


def challenges_of(competition: Competition) -> QuerySet[Challenge]:
    return competition.challenges.select_related("challenger", "defender", "match")


def open_challenges(competition: Competition) -> QuerySet[Challenge]:
    """The one that is due first comes first."""
    return challenges_of(competition).filter(due_at__isnull=False).order_by("due_at", "pk")


def involving(players: Collection[int]) -> Q:
    return Q(challenger__in=players) | Q(defender__in=players)


def holiday_days_left(competition: Competition, player: int) -> int:
    taken: Any = competition.list_changes.filter(kind=ListChange.Kind.HOLIDAY, player=player).values_list("at", "until")
    return holiday_left(settings_of(competition), taken, timezone.now())


class Options(NamedTuple):
    """What one entrant can do just now."""

    place: Place
    challenge: Challenge | None
    opponents: list[Place]


class CurrentList:
    """The stored list and its open challenges, which cost the same at any length of history."""

    def __init__(self, competition: Competition) -> None:
        self.ladder = stored_ladder(competition)
        self.places = {row.player.pk: row for row in Places(self.ladder)}
        self.challenges = list(open_challenges(competition))
        self.busy = {pk: each for each in self.challenges for pk in each.player_ids}

    @property
    def lines(self) -> list[tuple[Place, Challenge | None]]:
        return [(row, self.busy.get(pk)) for pk, row in self.places.items()]

    def options_of(self, player: int) -> Options:
        opponents = self.ladder.opponents_for(player, self.busy, timezone.now())
        return Options(self.places[player], self.busy.get(player), [self.places[pk] for pk in opponents])
