"""A tournament stores few numbers, so there is little to check: what it does store must follow from its matches."""

from collections.abc import Iterator

from league.models import Competition, LedgerRow, Player
from league.queries.tournaments.placings import Placings
from league.queries.tournaments.results import BareOutcomes, final_matches, recounted_totals, stored_totals
from league.queries.tournaments.state import Tournament


def tournament_differences(competition: Competition) -> Iterator[str]:
    tournament = Tournament(competition)
    if competition.standings.exists() or LedgerRow.objects.filter(event__competition=competition).exists():
        yield "It has ratings, which it should not."
    if (played := final_matches(competition).count()) != competition.match_count:
        yield f"It has {played} matches, but shows {competition.match_count}."
    if not tournament.is_bracket:
        stored, due = (
            {(player, outcome.id, *counts) for player, outcome, counts in totals}
            for totals in (stored_totals(competition, BareOutcomes()), recounted_totals(competition))
        )
        for player in Player.objects.in_bulk({line[0] for line in stored ^ due}).values():
            yield f"{player}: the stored totals do not follow from the matches."
    for game in tournament.knockout.lapsed if tournament.nodes else ():
        yield f"Match {game.id} is between entrants who do not meet there."
    if competition.is_finished:
        archived = dict(competition.final_places.values_list("player_id", "rank"))
        for row in Placings(tournament):
            if (place := archived.get(row.player.pk)) != row.rank:
                yield f"{row.player}: the archive has place {place}, but the results give {row.rank}."
