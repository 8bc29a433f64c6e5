"""A box league's newcomers, its next period, and moving entrants between its boxes."""

from collections.abc import Mapping, Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from league.core import hooks
from league.core.models import Competition, Player
from league.core.services import audit
from league.core.services.locks import locked
from league.core.services.seasons import next_season, require_no_successor
from league.core.services.validation import check_entrants
from league.tournaments.models import BoxPlace, Ruling, SeedingLadder
from league.tournaments.queries.boxes import BoxDrift, NextBoxes, box_drift_of, newcomers_of
from league.tournaments.queries.games import Game
from league.tournaments.queries.state import Amendment, Tournament
from league.tournaments.rules.formats import MAX_ENTRANTS
from league.tournaments.rules.formats.boxes import Boxes, box_of, has_boxes, number_of, rearranged
from league.tournaments.rules.formats.round_robin import check_size
from league.tournaments.rules.tables import LeagueSettings
from league.tournaments.services.amendments import amend, drawn_tournament, facts_of, fixtures_against
from league.tournaments.services.draws import Draw, publish_draw
from league.tournaments.services.field import inherit_field, set_field
from ratings.errors import Refused


def is_in_boxes(competition: Competition) -> bool:
    return has_boxes(competition.ruleset) and Tournament(competition).is_drawn


def require_boxes(competition: Competition) -> None:
    if not is_in_boxes(competition):
        raise Refused(_("That is only for a box league whose draw has been published."))


def add_newcomers(competition: Competition, players: Sequence[Player], actor: audit.Actor) -> None:
    """They start in the next period, so this one may have finished."""
    with locked(competition) as competition:
        require_boxes(competition)
        require_no_successor(competition)
        check_entrants(competition, [each.pk for each in players], {each.pk: each for each in players})
        tournament = Tournament(competition)
        present = {*tournament.field, *newcomers_of(tournament)}
        joining = [each for each in dict.fromkeys(players) if each.pk not in present]
        if len(present) + len(joining) > MAX_ENTRANTS:
            raise Refused(_("There can be at most %(limit)s entrants.") % {"limit": f"{MAX_ENTRANTS:,}"})
        for player in joining:
            ruling = competition.rulings.create(player=player, kind=Ruling.Kind.NEWCOMER)
            audit.log(actor, "ruling.made", competition, after=facts_of(ruling))
        hooks.entrants_changed(competition, actor)


def start_period(successor: Competition, last: Competition, actor: audit.Actor) -> None:
    """Enter and draw a season that has just opened. After any other format, it only inherits the field."""
    if not (has_boxes(successor.ruleset) and successor.ruleset.is_same_kind(last.ruleset) and is_in_boxes(last)):
        inherit_field(successor, last, actor)
        return
    settings = LeagueSettings.of(successor.ruleset)
    plan = NextBoxes(last, settings.box_size)
    due = box_of(plan.boxes)
    set_field(successor, list(due), actor)
    for seeding in SeedingLadder.objects.filter(competition=last):
        SeedingLadder.objects.create(competition=successor, ladder=seeding.ladder)
    if len(due) < 2:
        return
    with locked(successor) as successor:
        groups = Boxes(settings).schedule(plan.boxes)
        draw = Draw(successor.pk, successor.revision, plan.boxes, [list(each.rounds) for each in groups])
        publish_draw(successor, draw, actor)
        for pk, place in plan.places.items():
            place.competition, place.box = successor, due.get(pk)
        BoxPlace.objects.bulk_create(plan.places.values())


@transaction.atomic
def next_period(
    last: Competition, slug: str, options: Mapping[str, str], wanted: Mapping[int, int | None], actor: audit.Actor
) -> Competition:
    """Start the next period with the boxes that were shown, as the organiser has adjusted them."""
    successor = next_season(last, slug, options, actor)
    if Tournament(successor).is_drawn:
        move_entrants(successor, wanted, actor)
    return successor


def propose_moves(competition: Competition, changes: Mapping[int, int | None]) -> Amendment:
    """Put entrants in other boxes, or with `None` in none. Fixtures between those who stay keep their dates."""
    require_boxes(competition)
    tournament = drawn_tournament(competition)
    movers = {pk: box for pk, box in changes.items() if tournament.field.get(pk) != box}
    players = tournament.players | Player.objects.in_bulk(movers)
    check_entrants(competition, [pk for pk in movers if pk not in tournament.field], players)
    for game in tournament.games:
        for pk in () if game.is_scheduled else movers.keys() & game.player_ids:
            raise Refused(_("%(name)s has a result in this period, so cannot be moved.") % {"name": players[pk]})
    for pk in movers.keys() & {*tournament.stand_ins, *tournament.stand_ins.values()}:
        raise Refused(_("%(name)s is part of a replacement. Take that back first.") % {"name": players[pk]})
    boxes = rearranged(tournament.groups, movers)
    games: list[Game] = [game for game in tournament.games if movers.keys().isdisjoint(game.player_ids)]
    check_size(LeagueSettings.of(tournament.ruleset).legs * sum(len(box) * (len(box) - 1) // 2 for box in boxes))
    for box in boxes:
        settled = [pk for pk in box if pk not in movers and pk not in tournament.stand_ins]
        for pk in (pk for pk in box if pk in movers):
            games += fixtures_against(tournament, games, pk, settled)
            settled.append(pk)
    field = box_of(boxes)
    rulings = [each for each in tournament.rulings if each.player_id in field or each.player_id not in movers]
    return Amendment(competition, rulings=rulings, field=field, games=games, moved={}, players=players)


def move_entrants(competition: Competition, changes: Mapping[int, int | None], actor: audit.Actor) -> None:
    with locked(competition) as competition:
        amendment, before = propose_moves(competition, changes), Tournament(competition).field
        if moved := [pk for pk in changes if before.get(pk) != changes[pk]]:
            amend(amendment, actor)
        for pk in moved:
            was, now = ({"player": pk, "box": number_of(each.get(pk))} for each in (before, amendment.field))
            audit.log(actor, "boxes.moved", competition, before=was, after=now)


def settle_drift(period: Competition, seen: str, actor: audit.Actor, *, follows: bool) -> None:
    """Follow the last period's results, or keep the boxes. Either way, only a further change is reported again."""
    with locked(period) as period:
        drift = box_drift_of(period)
        if drift is None or fingerprint(drift) != seen:
            raise Refused(_("A result changed while you were looking, so nothing has been saved. Look again."))
        if follows:
            move_entrants(period, drift.changes, actor)
        places = list(BoxPlace.objects.filter(competition=period))
        for place in places:
            place.box = drift.due.get(place.player_id)
        BoxPlace.objects.bulk_update(places, ["box"])


def fingerprint(drift: BoxDrift) -> str:
    return repr(drift.changes)
