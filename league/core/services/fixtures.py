"""Scheduled matches, which have sides but no result yet. Whatever writes one needs its competition's lock.

A scheduled match gets its result from `matches.edit_match` or `matches.forfeit_match`.
"""

from collections.abc import Mapping, Sequence
from copy import copy
from datetime import datetime
from typing import Literal

from django.utils.translation import gettext as _

from league.core import hooks
from league.core.models import Competition, Event, Match, Participant
from league.core.models.event import Transition
from league.core.queries.calendar import day_of, default_time
from league.core.queries.competitions import offered_outcomes
from league.core.queries.plans import planned_start
from league.core.services import audit, history, ledger
from league.infra.batches import batches
from league.infra.db import writes
from ratings.errors import Refused
from ratings.events import Side, Statistics

LineUps = Sequence[Sequence[int]]
Step = Literal["propose", "drop", "call_off"]


def scheduled_match(competition: Competition, line_ups: LineUps, at: datetime, outcome: int) -> Match:
    """It is unsaved: pass it to `schedule_matches`."""
    sides = tuple(Side(tuple(players), place=1) for players in line_ups)
    return Match(
        competition=competition, status=Event.Status.SCHEDULED, at=at, day=day_of(at), sides=sides, outcome_id=outcome
    )


def schedule_matches(competition: Competition, matches: Sequence[Match]) -> None:
    """Save new ones, which get their ids in this order, and changed ones. No rating depends on them."""
    changed = [match for match in matches if match.pk]
    Match.objects.bulk_create(match for match in matches if not match.pk)
    for match in changed:
        match.save()
    ledger.index(competition, matches, replacing=bool(changed))
    if competition.is_rated:
        history.resume_play(competition, matches)


def schedule_again(
    competition: Competition, reported: Match, at: datetime, sides: Sequence[Side], actor: audit.Actor
) -> None:
    """Take away a result that does not count yet. `at` and `sides` are as the match was scheduled."""
    match = copy(reported)
    match.move(Transition.WITHDRAW)
    match.at, match.day = at, day_of(at)
    # A merge may have replaced some of the players since.
    match.sides = tuple(old._replace(players=new.players) for old, new in zip(sides, reported.sides, strict=False))
    match.outcome_id = offered_outcomes(competition)[0].id
    match.statistics = keeping_known(reported.statistics, {}) or None
    schedule_matches(competition, [match])
    hooks.matches_changed(competition, Transition.WITHDRAW, [(reported, match)], actor)


def move_scheduled(ids: Sequence[int], at: datetime) -> None:
    move_each_scheduled(dict.fromkeys(ids, at))


def move_each_scheduled(times: Mapping[int, datetime]) -> None:
    stored = {at: (writes.adapt_time(at), day_of(at)) for at in set(times.values())}
    writes.update(Event, ("at", "day"), [(*stored[at], pk) for pk, at in times.items()])
    writes.update(Participant, ["at"], [(stored[at][0], pk) for pk, at in times.items()], by="event")


def delete_scheduled(ids: Sequence[int]) -> bool:
    """A match that nobody has played leaves no trace. Those with a result stay. Returns whether any was deleted."""
    unplayed = Event.objects.filter(status=Event.Status.SCHEDULED).only("pk")
    return sum(unplayed.filter(pk__in=batch).delete()[0] for batch in batches(ids)) > 0


def fixture_for(competition: Competition, sides: Sequence[Side]) -> Match | None:
    return next(filter(None, hooks.fixture_for(competition, sides)), None)


def time_played(fixture: Match) -> datetime:
    """A result that gives no time was played as scheduled, if that time has passed."""
    return min([default_time(fixture.competition, fixture), *filter(None, [planned_start(fixture)])])


def as_scheduled(scheduled: Sequence[Side], reported: Sequence[Side]) -> list[Side]:
    """The reported places and scores, on the scheduled line-ups in their order."""
    by_players = {frozenset(side.players): side for side in reported}
    if len(reported) != len(scheduled) or {*by_players} != {frozenset(side.players) for side in scheduled}:
        raise Refused(_("These are not the sides that this match was scheduled for."))
    return [by_players[frozenset(side.players)]._replace(players=side.players) for side in scheduled]


def keeping_known(known: Mapping[int, Statistics] | None, reported: Mapping[int, Statistics]) -> dict[int, Statistics]:
    """Keep what a scheduled match knew of parties and disconnections, unless the result says otherwise."""
    merged = dict(reported)
    for player, stored in (known or {}).items():
        given = reported.get(player, Statistics())
        party = stored.party if given.party is None else given.party
        merged[player] = given._replace(party=party, disconnected=given.disconnected or stored.disconnected)
    return {player: each for player, each in merged.items() if each != Statistics()}
