"""Two players' past together, and what their next match would be worth."""

from typing import NamedTuple

from league.core.models import Competition, Event, Participant
from league.core.queries.competitions import offered_outcomes
from league.core.queries.history import newest_first
from league.core.queries.links import NO_SOURCES, Sources, shown_results
from league.core.queries.profiles import Tally, tallies
from league.core.queries.results import Listed, history_of, listed_by_id
from league.core.queries.rows import Row
from ratings.events import Details, Match, Side
from ratings.replay import apply
from ratings.state import Cause, States
from ratings.systems import Margin

WINDOW = 1000
"""Meetings are looked for among this many of the latest events of whichever player has played less."""
MEETINGS_SHOWN = 10
MARGINS = (3, 2, 1)


class Rivalry(NamedTuple):
    against: Tally
    together: Tally
    meetings: list[Listed]
    limited_by: Row | None
    """The player whose history is longer than the window, if even the shorter of the two is."""


class Stake(NamedTuple):
    winner: Row | None
    margin: int | None
    changes: tuple[int, int]
    ends_comeback: bool


def rivalry(competition: Competition, first: Row, second: Row, sources: Sources = NO_SOURCES) -> Rivalry:
    lighter, other = sorted((first, second), key=lambda row: row.state.played)
    window = history_of(lighter.player.pk, competition).values("event_id")[:WINDOW]
    shared = Participant.objects.filter(player=other.player, event__in=window).values_list("event_id", flat=True)
    # Use a separate query, so that the database cannot choose to scan the other player's whole history.
    events = Event.objects.filter(shown_results(sources), pk__in=list(shared), status=Event.Status.FINAL)
    meetings = dict(newest_first(events, competition).values_list("pk", "sides"))
    partners, opponents = tallies(first.player.pk, meetings.values(), among={second.player.pk})
    return Rivalry(
        opponents[second.player.pk],
        partners[second.player.pk],
        listed_by_id(competition, list(meetings)[:MEETINGS_SHOWN], sources),
        lighter if lighter.state.played > WINDOW else None,
    )


def stakes(competition: Competition, first: Row, second: Row, day: int) -> list[Stake]:
    """Each way in which a one-against-one match on `day` could end, on neutral ground and with the usual outcome."""
    system, offered = competition.ruleset.engine, offered_outcomes(competition)
    if not (competition.is_open and offered):
        return []
    multiplier = competition.ruleset.multipliers[offered[0].id]
    a, b = first.player.pk, second.player.pk

    def stake(winner: Row | None, margin: int | None = None) -> Stake:
        lead = margin and (-margin if competition.ruleset.scoring.lowest_wins else margin)
        sides = [
            Side((row.player.pk,), 1 if winner in (row, None) else 2, margin and (lead if winner is row else 0))
            for row in (first, second)
        ]
        sides = [side._replace(details=Details(neutral=True)) for side in sides]
        states = States(system.base)
        states.update({a: first.state, b: second.state})
        entries = apply(system, Match(0, day, sides, multiplier), states)
        gained = [
            sum(each.change for each in entries if each.player == pk and each.cause != Cause.DECAY) for pk in (a, b)
        ]
        return Stake(winner, margin, (gained[0], gained[1]), any(each.cause == Cause.COMEBACK for each in entries))

    if isinstance(system, Margin):
        return [stake(first, each) for each in MARGINS] + [stake(second, each) for each in reversed(MARGINS)]
    return [stake(first), *([stake(None)] if system.allows_draws else []), stake(second)]
