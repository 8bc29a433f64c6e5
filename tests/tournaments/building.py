"""Shorthand for running leagues and knockouts through their services."""

from league.core.models import Match
from league.core.queries.standings import standings_of
from league.core.services.matches import Result, edit_match
from league.core.services.players import find_or_create_players
from league.tournaments.queries.state import Tournament
from league.tournaments.services.draws import propose_draw, publish_draw
from league.tournaments.services.field import set_field
from league.tournaments.services.fixtures import enter_results
from ratings.events import Side
from tests.support.factories import result, season


def entered(slug, names, **options):
    competition = season(slug, system=options.pop("mode"), **options)
    players = find_or_create_players(names, teams=competition.ruleset.rates_teams)
    set_field(competition, sorted(each.pk for each in players.values()), None)
    return competition


def draw(competition):
    publish_draw(competition, propose_draw(competition), None)
    return competition


def free_play(**options):
    return season("league", system="championship", **options)


def round_robin(names="ABCD", **options):
    return draw(entered("groups", names, mode="championship", fixtures="round_robin", **options))


def swiss(names="ABCD", **options):
    return draw(entered("swiss", names, mode="championship", fixtures="swiss", **options))


def bracket(names="ABCD", slug="cup", **options):
    return draw(entered(slug, names, mode="bracket", **options))


def waiting(competition):
    """The fixtures without a result, as `A-B`."""
    tournament = Tournament(competition)
    return [
        "-".join(tournament.players[pk].name for pk in game.pairing) for game in tournament.games if game.is_scheduled
    ]


def play_round(competition, choose=min):
    """Everything that is waiting, won 2–0 by whichever id `choose` picks."""
    tournament = Tournament(competition)
    results = {}
    for game in tournament.games:
        if game.is_scheduled and not tournament.is_forfeited(game):
            winner = choose(game.pairing)
            results[game.id] = Result([Side((pk,), *((1, 2) if pk == winner else (2, 0))) for pk in game.pairing])
    enter_results(competition, results, None)
    return len(results)


def play_out(competition, choose=min):
    while play_round(competition, choose):
        pass
    return competition


def at_node(competition, node):
    return Match.objects.get(competition=competition, fixture__node=node)


def correct(match, text, scores=None, **details):
    return edit_match(match, result(match.competition, text, scores, **details), None)


def table(competition):
    competition.refresh_from_db()
    return [(row.rank, row.player.name, row.rating) for row in standings_of(competition)]
