"""A voided match returns to the place that it had in the programme. Give each the status that it gets back."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from league.core.models import Competition, Event
from league.core.services.fixtures import delete_scheduled
from league.infra.batches import batches
from league.tournaments.models import Fixture, FormerFixture
from league.tournaments.queries.games import Game, Place, former_places
from league.tournaments.queries.state import Tournament
from league.tournaments.services.upkeep import claim_bookings
from league.tournaments.services.validation import caps_so_far, check_in_knockout, require_free_play, require_room
from ratings.errors import Refused


def check_restorable(competition: Competition, matches: Sequence[Event]) -> None:
    if not competition.is_tournament:
        return
    tournament = Tournament(competition)
    if not tournament.is_drawn:
        _check_free_play(competition, matches)
        return
    places, holders = former_places(matches, tournament.games), {game.place: game for game in tournament.games}
    claimed: dict[Place, int] = {}
    for match in matches:
        if (place := places.get(match.pk)) is None or not (place in holders or place.node in tournament.nodes):
            raise _refusal(match, _("It has no place in the draw. Enter its result for a fixture instead."))
        if place in holders and not holders[place].is_scheduled:
            why = _("Its fixture has another result, in match %(id)s. Void that first.")
            raise _refusal(match, why % {"id": holders[place].id})
        if place in claimed:
            raise _refusal(match, _("Match %(id)s is for the same fixture. Choose one.") % {"id": claimed[place]})
        claimed[place] = match.pk
    if tournament.is_knockout:
        _check_bracket(Tournament(competition, events=matches), matches)


def give_fixtures_back(competition: Competition, matches: Sequence[Event]) -> None:
    """They replace the matches that were scheduled in their stead. Needs the lock, and `check_restorable`."""
    if not competition.is_tournament:
        return
    tournament = Tournament(competition)
    if tournament.is_drawn:
        _take_places(competition, matches, tournament.games)
    for batch in batches(matches):
        former = FormerFixture.objects.filter(event__in=batch)
        if not tournament.is_drawn:
            Fixture.objects.bulk_create(
                Fixture(competition=competition, event_id=each.pk, starts_at=each.starts_at, court=each.court)
                for each in former
            )
        former.delete()


def _take_places(competition: Competition, matches: Sequence[Event], games: Sequence[Game]) -> None:
    places, holders = former_places(matches, games), {game.place: game.id for game in games}
    timings = claim_bookings(competition, [place.node for place in places.values() if place.node])
    for pk, place in places.items():
        if place in holders:
            Fixture.objects.filter(event=holders[place]).update(event=pk)
        else:
            competition.fixtures.create(event_id=pk, node=place.node, **timings.get(place.node, {}))
    delete_scheduled([holders[place] for place in places.values() if place in holders])


def _check_free_play(competition: Competition, matches: Sequence[Event]) -> None:
    players = {pk for match in matches for pk in match.player_ids}
    require_free_play(competition)
    require_room(competition, len(matches), players)
    caps = caps_so_far(competition, list(players))
    for match in matches:
        try:
            if not match.is_scheduled:
                caps.add(match.sides)
        except Refused as refusal:
            raise _refusal(match, str(refusal)) from None


def _check_bracket(after: Tournament, matches: Sequence[Event]) -> None:
    games, lapsed = {game.id: game for game in after.games}, {game.id for game in after.knockout.lapsed}
    for match in matches:
        try:
            if match.pk in lapsed:
                raise Refused(_("With the earlier results as they are now, its entrants do not meet in that round."))
            if not match.is_scheduled:
                check_in_knockout(after, games[match.pk].node, match.sides, match.outcome_id or 0)
        except Refused as refusal:
            raise _refusal(match, str(refusal)) from None


def _refusal(match: Event, why: str) -> Refused:
    return Refused(_("Match %(id)s cannot be restored. %(why)s") % {"id": match.pk, "why": why})
