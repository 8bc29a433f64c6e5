"""Events as pages list them: with their players, and what each gained."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.core.labels import stock_name
from league.core.models import Competition, Event, Match, Participant, Player
from league.core.queries.calendar import end_of, start_of
from league.core.queries.history import earlier_than, newest_first
from league.core.queries.links import NO_SOURCES, Sources, event_numbered, shown_results
from league.core.queries.roster import players_by_id
from league.core.rules.names import isolated
from league.core.rules.notation import DNF, write_decider, write_line, write_score, write_sets
from league.core.rules.results import is_double_forfeit, verdicts
from league.core.rules.scores import ANY_SPORT, has_scores, sets_of, tiebreaks_of
from league.core.rules.sports import Scoring
from ratings.events import WIN, Details, Score, Side, players_of
from ratings.state import Cause, Entry

PLAYED = [status for status in Event.Status if status not in (Event.Status.SCHEDULED, Event.Status.REMOVED)]

UNSHOWN_KINDS = (Event.Kind.QUEUE_DAY, *Event.FREEZES)
"""A day in a queue is shown only where it explains decay, and a freeze where it cost a gain."""


class Lineup(NamedTuple):
    players: list[Player]
    place: int
    score: Score | None
    details: Details | None
    result: float
    changes: list[int]
    """The least and the most that any of them gained, or the one figure if those are the same."""

    @property
    def won(self) -> bool:
        return self.result == WIN


class SetScore(NamedTuple):
    """One side's figures in one set."""

    games: int
    tiebreak: int | None
    won: bool


@dataclass(frozen=True)
class Listed:
    event: Event
    competition: Competition
    sides: list[Lineup]
    entries: Sequence[Entry]
    changes: Mapping[int, int]
    """What the event itself gave each player, without any decay or blend that came with it."""
    ladder: Competition | None = None
    """Whose `entries` and `changes` these are, if the match is listed in a ladder that it counts for."""

    @property
    def listed_in(self) -> Competition:
        return self.ladder or self.competition

    @property
    def is_match(self) -> bool:
        return self.event.kind == Event.Kind.MATCH

    @property
    def unusual_outcome(self) -> str:
        return stock_name(self.competition.ruleset.unusual_outcome(self.event.outcome_id))

    @property
    def in_order(self) -> list[Lineup]:
        """Two sides stay as they were entered, as the first may be at home. More are put in finishing order."""
        return sorted(self.sides, key=lambda side: side.place) if len(self.sides) > 2 else self.sides

    @property
    def scoreline(self) -> str:
        return write_line(self.in_order, self.competition.ruleset.scoring)

    @property
    def has_scores(self) -> bool:
        return has_scores(self.sides)

    @property
    def decider(self) -> str:
        return write_decider(self.sides)

    @property
    def details_in_words(self) -> str:
        """What the sides' scores leave out: the sets, extra time and penalties."""
        return " ".join(filter(None, (write_sets(self.sides), self.decider)))

    @property
    def scoreboard(self) -> list[tuple[Lineup, list[SetScore]]]:
        """Each side with its sets, or nothing if the match has none."""
        if len(self.sides) != 2 or not sets_of(*self.sides):
            return []
        return [(side, _set_scores(side, other)) for side, other in (self.sides, self.sides[::-1])]


class Slice(NamedTuple):
    items: list[Listed]
    older: int | None
    """The event to continue from, if there are more."""


def listed(competition: Competition, events: QuerySet, sources: Sources = NO_SOURCES) -> list[Listed]:
    """A link to a match of one of `sources` is listed as that match. Of any other, only its day and points are left."""
    return listed_in(competition, list(events.select_related("ledger")), sources)


def listed_in(competition: Competition, found: Sequence[Event], sources: Sources = NO_SOURCES) -> list[Listed]:
    """The same for events that have been read, with their ledger rows."""
    for event in found:
        event.competition = competition
    shown = [event.origin for event in found if event.source in sources]
    matches = Match.objects.in_bulk(shown) if shown else {}
    return [_through(each, matches, sources) if each.event.origin else each for each in listed_across(found)]


def _through(link: Listed, matches: Mapping[int, Match], sources: Sources) -> Listed:
    event = link.event
    if match := matches.get(event.origin or 0):
        match.competition, match.status = sources[match.competition_id], event.status
        return replace(link, event=match, competition=match.competition, ladder=link.competition)
    bare = Event(
        pk=event.pk, kind=event.kind, status=event.status, at=start_of(event.played_on), day=event.day, sides=()
    )
    return replace(link, event=bare, sides=[])


def listed_across(events: Sequence[Event]) -> list[Listed]:
    """List events from several competitions. They must have been loaded with their competitions and ledger rows."""
    players = players_by_id({player for event in events for player in players_of(event.sides)})
    return [_listed(event.competition, event, players) for event in events]


def results_of(competition: Competition, statuses: Collection[str], sources: Sources) -> QuerySet[Event]:
    return newest_first(competition.events.filter(shown_results(sources), status__in=statuses), competition)


def latest_events(competition: Competition, sources: Sources) -> QuerySet[Event]:
    """The latest results, including unconfirmed ones. Without those, the TV view would be a day behind."""
    return results_of(competition, [Event.Status.FINAL, Event.Status.REPORTED], sources)


def latest_results(competition: Competition, count: int, sources: Sources = NO_SOURCES) -> list[Listed]:
    return listed(competition, latest_events(competition, sources)[:count], sources)


def history_of(player: int, competition: Competition) -> QuerySet[Participant]:
    return newest_first(Participant.objects.filter(player=player, competition=competition), competition)


def shown_history_of(player: int, competition: Competition) -> QuerySet[Participant]:
    return history_of(player, competition).exclude(event__kind__in=UNSHOWN_KINDS)


def history_slice(
    competition: Competition,
    size: int,
    player: Player | None = None,
    before: int | None = None,
    until: date | None = None,
    sources: Sources = NO_SOURCES,
) -> Slice:
    """The competition's matches or all of one player's events, newest first, from just before the event `before`."""
    index: QuerySet
    if player:
        index, key = shown_history_of(player.pk, competition).filter(event__status__in=PLAYED), "event_id"
        if hidden := competition.linked_counts.keys() - sources.keys():
            index = index.exclude(event__source__in=hidden, event__status=Event.Status.VOID)
    else:
        index, key = results_of(competition, PLAYED, sources), "id"
    ids = older(index, competition, before, until, sources).values_list(key, flat=True)
    return slice_of(competition, list(ids[: size + 1]), size, sources)


def slice_of(competition: Competition, ids: Sequence[int], size: int, sources: Sources) -> Slice:
    items = listed_by_id(competition, ids[:size], sources)
    return Slice(items, items[-1].event.pk if len(ids) > size else None)


def older(
    index: QuerySet, competition: Competition, before: int | None, until: date | None, sources: Sources
) -> QuerySet:
    if before and (last := event_numbered(competition, before, sources)):
        return earlier_than(index, last)
    return index.filter(at__lte=end_of(until)) if until else index


def listed_by_id(competition: Competition, ids: Iterable[int], sources: Sources = NO_SOURCES) -> list[Listed]:
    return listed(competition, newest_first(Event.objects.filter(pk__in=ids), competition), sources)


def _listed(competition: Competition, event: Event, players: Mapping[int, Player]) -> Listed:
    return as_listed(
        competition, event, players, event.ledger.entries if event.counts and hasattr(event, "ledger") else []
    )


def as_listed(
    competition: Competition, event: Event, players: Mapping[int, Player], entries: Sequence[Entry]
) -> Listed:
    changes = {entry.player: entry.change for entry in entries if entry.cause not in (Cause.DECAY, Cause.COMEBACK)}
    sides = []
    for side, result in zip(event.sides, verdicts(event.sides), strict=True):
        gains = [changes[player] for player in side.players if player in changes]
        span = sorted({min(gains), max(gains)}, key=abs) if gains else []
        sides.append(
            Lineup([players[each] for each in side.players], side.place, side.score, side.details, result, span)
        )
    return Listed(event, competition, sides, entries, changes)


def _set_scores(side: Lineup, other: Lineup) -> list[SetScore]:
    sets = zip(sets_of(side, other), tiebreaks_of(side, other), strict=True)
    return [SetScore(own, points, own > theirs) for (own, theirs), (points, _their_points) in sets]


def result_in_words(
    sides: Sequence[Side],
    players: Mapping[int, Player],
    scoring: Scoring = ANY_SPORT,
    *,
    scheduled: bool = False,
    dress: Callable[[str], str] = isolated,
) -> str:
    """`Ada beat Bob 10–4`, or `1. Ada (10), 2. Bob (4), 3. Cy (1)`. Every name goes through `dress`."""
    ordered = sorted(sides, key=lambda side: side.place)
    names = [" + ".join(dress(name_of(pk, players)) for pk in side.players) for side in ordered]
    if len(sides) != 2:
        scores = [f" ({write_score(side.score, scoring) or DNF})" if has_scores(sides) else "" for side in ordered]
        return ", ".join(
            f"{side.place}. {name}{score}" for side, name, score in zip(ordered, names, scores, strict=True)
        )
    first, second = ordered
    if scheduled:
        words = _("%(first)s v %(second)s")
    elif is_double_forfeit(sides):
        words = _("%(first)s and %(second)s both forfeited")
    elif first.place == second.place:
        # Translators: the plural is for a first side of several players.
        words = ngettext("%(first)s drew with %(second)s", "%(first)s drew with %(second)s", len(first.players))
    else:
        # Translators: the plural is for a first side of several players.
        words = ngettext("%(first)s beat %(second)s", "%(first)s beat %(second)s", len(first.players))
    return " ".join(filter(None, [words % {"first": names[0], "second": names[1]}, write_line(ordered, scoring)]))


def name_of(pk: int, players: Mapping[int, Player]) -> str:
    return players[pk].name if pk in players else _("Player %(id)s") % {"id": pk}
