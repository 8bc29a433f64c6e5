"""Bringing a tournament's fixtures, and a league's totals, into line with its results.

`reconcile` ends every write, under the lock. So no route, whether admin, report, API, import or merge, can leave a
knockout with a result between entrants who no longer meet: the whole write is refused instead.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import ngettext

from league.core.models import Competition, Event
from league.core.services.fixtures import LineUps, delete_scheduled, schedule_matches, scheduled_match
from league.infra.batches import batches
from league.infra.db import writes
from league.infra.db.prepared import prepared
from league.tournaments.models import Booking, Fixture, FormerFixture, PlayOff, Total
from league.tournaments.queries.games import Game
from league.tournaments.queries.results import final_results, outcomes_of, recounted_totals, stored_totals
from league.tournaments.queries.state import Tournament
from league.tournaments.rules.tables import Totals
from league.tournaments.rules.tables.totals import FIGURES
from ratings.errors import Refused
from ratings.events import Side, players_of

MOST_NAMED = 10
# Few enough that their players fit into one query.
MATCHES_AT_ONCE = 2000


class UndoesLaterMatches(Refused):
    pass


def reconcile(competition: Competition) -> None:
    if competition.is_rated or not competition.is_open:
        return
    if gone := dict(_gone(competition.pk)):
        _schedule_again(competition, gone)
        competition.events.filter(Event.pending(Event.Status.REMOVED)).delete()
    if competition.mode == Competition.Mode.KNOCKOUT and (tournament := Tournament(competition)).is_drawn:
        _follow_bracket(tournament)


def add_fixtures(competition: Competition, planned: Sequence[tuple[Fixture, LineUps]]) -> Sequence[int]:
    """Schedule a match for each unsaved fixture, and return the matches' ids. Needs the lock."""
    if not planned:
        return []
    now, outcome = timezone.now(), competition.ruleset.outcomes[0].id
    matches = [scheduled_match(competition, line_ups, each.starts_at or now, outcome) for each, line_ups in planned]
    schedule_matches(competition, matches)
    for match, (fixture, _line_ups) in zip(matches, planned, strict=True):
        fixture.competition, fixture.event_id = competition, match.pk
    Fixture.objects.bulk_create(fixture for fixture, _line_ups in planned)
    return [match.pk for match in matches]


def claim_bookings(competition: Competition, nodes: Collection[str]) -> dict[str, dict[str, Any]]:
    """Delete the bookings of ties that are about to get a fixture, and return their timings for the fixtures."""
    bookings = competition.bookings.filter(node__in=nodes)
    if timings := {each.node: each.timing for each in bookings}:
        bookings.delete()
    return timings


@prepared
def _gone(competition: int) -> QuerySet[Event, Any]:
    # Read apart: joined to the fixtures, they can tempt PostgreSQL to walk every event on the site.
    gone = Event.objects.filter(Event.pending(Event.Status.VOID, Event.Status.REMOVED), competition=competition)
    return gone.values_list("pk", "sides")


def _schedule_again(competition: Competition, sides: Mapping[int, Sequence[Side]]) -> None:
    """Give a drawn fixture a new match if its own was voided or removed. A fixture from a spreadsheet is deleted."""
    for batch in batches(list(sides)):
        orphans = Fixture.objects.filter(event__in=batch).order_by("pk")
        planned = [
            (
                Fixture(round=old.round, node=old.node, **old.timing),
                [each.players for each in sides[old.event_id]],
            )
            for old in orphans
            if old.round or old.node
        ]
        FormerFixture.objects.bulk_create(
            FormerFixture(
                event_id=old.event_id, round=old.round, node=old.node, starts_at=old.starts_at, court=old.court
            )
            for old in orphans
        )
        orphans.delete()
        add_fixtures(competition, planned)


def _follow_bracket(tournament: Tournament) -> None:
    if tournament.undone:
        raise _refusal(tournament, tournament.undone)
    competition, lapsed = tournament.competition, {game.node: game.id for game in tournament.knockout.lapsed}
    Booking.objects.bulk_create(
        Booking(competition=competition, node=old.node, **old.timing)
        for old in competition.fixtures.filter(node__in=lapsed).exclude(starts_at=None, round_starts_at=None)
    )
    delete_scheduled(list(lapsed.values()))
    taken = {game.node for game in tournament.games} - lapsed.keys()
    due = {tie.node.id: tie.entrants for tie in tournament.knockout.bracket.ready if tie.node.id not in taken}
    timings = claim_bookings(competition, due)
    add_fixtures(
        competition,
        [(Fixture(node=node, **timings.get(node, {})), [[pk] for pk in entrants]) for node, entrants in due.items()],
    )


def _refusal(tournament: Tournament, undone: Sequence[Game]) -> UndoesLaterMatches:
    names = [
        f"{' – '.join(tournament.players[pk].name for pk in game.pairing)} ({game.id})" for game in undone[:MOST_NAMED]
    ]
    message = ngettext(
        "That would undo %(count)s later match: %(matches)s. Void it first, or make this change in the admin.",
        "That would undo %(count)s later matches: %(matches)s. Void them first, or make this change in the admin.",
        len(undone),
    )
    listed = ", ".join(names + ["…"] * (len(undone) > MOST_NAMED))
    return UndoesLaterMatches(message % {"count": len(undone), "matches": listed})


def refresh_other_stages(competition: Competition) -> None:
    """Call outside the competition's lock, so that no writer holds both."""
    linked = PlayOff.objects.filter(Q(bracket=competition) | Q(source=competition)).values_list("bracket", "source")
    if others := {pk for pair in linked for pk in pair} - {competition.pk}:
        Competition.objects.filter(pk__in=others).update(revision=F("revision") + 1)


def subtract_from_totals(competition: Competition, ids: Sequence[int]) -> None:
    """Call before stored events change or go."""
    _change_totals(competition, ids, -1)


def add_to_totals(competition: Competition, ids: Sequence[int]) -> None:
    """Call once events have been stored or changed."""
    _change_totals(competition, ids, 1)


def recount_totals(competition: Competition) -> None:
    if competition.mode == Competition.Mode.LEAGUE:
        competition.totals.all().delete()
        _insert_totals(competition, recounted_totals(competition, competition.ruleset))


def _change_totals(competition: Competition, ids: Sequence[int], times: int) -> None:
    if competition.mode != Competition.Mode.LEAGUE:
        return
    outcomes = outcomes_of(competition.ruleset)
    for batch in batches(ids, MATCHES_AT_ONCE):
        if results := final_results(batch, outcomes):
            players = {pk for result in results for pk in players_of(result.sides)}
            totals = stored_totals(competition, outcomes, players).add(results, times)
            competition.totals.filter(player__in=players).delete()
            _insert_totals(competition, totals)


def _insert_totals(competition: Competition, totals: Totals) -> None:
    rows = [(competition.pk, player, outcome.id, worth, *counts) for player, outcome, worth, counts in totals]
    writes.insert(Total, ("competition", "player", "outcome", "worth", *FIGURES), rows)
