"""Running a club night: people come and go, rounds start, and guests are retired at the end."""

from collections.abc import Collection, Sequence

from league.core.models import Competition, Player
from league.core.queries.roster import players_named
from league.core.rules.names import name_key
from league.core.services.audit import Actor
from league.core.services.entrants import enter, leave
from league.core.services.locks import locked
from league.core.services.players import find_or_create_players, require_usable, save_player
from league.core.services.seasons import finish_competition
from league.tournaments.models import Ruling
from league.tournaments.queries.nights import Night, possible_guests
from league.tournaments.services.draws import Draw, publish_draw, take_back_draw
from league.tournaments.services.rulings import absence, make_rulings, take_back_ruling


def come_and_go(
    competition: Competition, coming: Collection[int], going: Collection[int], names: Sequence[str], actor: Actor
) -> list[str]:
    """Change who is in the next round. Those named are coming too. Returns the names that were new to the roster."""
    with locked(competition) as competition:
        require_usable(actor, names, teams=False)
        known = players_named(names, teams=False)
        players = find_or_create_players(names)
        arrivals = [*Player.objects.filter(pk__in=coming), *(players[name_key(name)] for name in names)]
        enter(competition, arrivals, actor)
        night, leavers = Night(competition), [*Player.objects.filter(pk__in=going)]
        if night.tournament.is_drawn:
            _set_absent(night, night.absent_from(night.next_round).union(going) - {each.pk for each in arrivals}, actor)
        else:
            # Someone who never came should not be in the table.
            leave(competition, [each for each in leavers if each not in arrivals], actor)
            _set_absent(night, night.absent_from(1) - {each.pk for each in arrivals}, actor)
    return [name for name in names if name_key(name) not in known]


def start_round(competition: Competition, draw: Draw, actor: Actor) -> None:
    """Whoever misses this round is taken to have left, until the organiser says that they are back."""
    with locked(competition) as competition:
        publish_draw(competition, draw, actor)
        night = Night(competition)
        _set_absent(night, night.absent_from(draw.first_round) | night.absent_from(night.next_round), actor)


def take_back_round(competition: Competition, number: int, actor: Actor) -> None:
    """It is drawn again among those who are here now."""
    with locked(competition) as competition:
        night = Night(competition)
        absent = night.absent_from(night.next_round)
        _set_absent(night, set(), actor)
        take_back_draw(competition, number, actor)
        _set_absent(Night(competition), absent, actor)


def finish_night(competition: Competition, guests: Collection[int], actor: Actor) -> None:
    """A retired player keeps their results, so their partners' ratings stay right, but takes no rank in a ladder."""
    with locked(competition) as competition:
        finish_competition(competition, actor)
        for guest in possible_guests(competition).filter(pk__in=guests):
            guest.retired = True
            save_player(guest, actor)


def _set_absent(night: Night, absent: set[int], actor: Actor) -> None:
    """From the next round."""
    tournament, number = night.tournament, night.next_round
    for ruling in tournament.rulings_of(Ruling.Kind.ABSENT):
        if ruling.number == number and ruling.player_id not in absent:
            take_back_ruling(ruling, actor)
    if newly := absent - night.absent_from(number) - tournament.withdrawals.keys():
        rulings = [ruling for pk in sorted(newly) for ruling in absence(tournament.players[pk], number)]
        make_rulings(tournament.competition, rulings, actor)
