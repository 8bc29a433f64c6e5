"""A tournament stores few numbers, so there is little to check: what it does store must follow from its matches."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from league.models import Competition, LedgerRow, Player
from league.queries.tournaments.placings import Placings
from league.queries.tournaments.results import BareOutcomes, final_matches, recounted_totals, stored_totals
from league.queries.tournaments.state import Tournament


def tournament_differences(competition: Competition) -> Iterator[str]:
    tournament = Tournament(competition)
    if competition.standings.exists() or LedgerRow.objects.filter(event__competition=competition).exists():
        yield _("It has ratings, which it should not.")
    if (played := final_matches(competition).count()) != competition.match_count:
        yield _("It has %(played)s matches, but shows %(shown)s.") % {
            "played": played,
            "shown": competition.match_count,
        }
    if not tournament.is_bracket:
        stored, due = (
            {(player, outcome.id, *counts) for player, outcome, counts in totals}
            for totals in (stored_totals(competition, BareOutcomes()), recounted_totals(competition))
        )
        for player in Player.objects.in_bulk({line[0] for line in stored ^ due}).values():
            yield _("%(name)s: the stored totals do not follow from the matches.") % {"name": player}
    for game in tournament.knockout.lapsed if tournament.nodes else ():
        yield _("Match %(id)s is between entrants who do not meet there.") % {"id": game.id}
    if competition.is_finished:
        archived = dict(competition.final_places.values_list("player_id", "rank"))
        for row in Placings(tournament):
            if (place := archived.get(row.player.pk)) != row.rank:
                facts = {"name": row.player, "archived": place, "due": row.rank}
                yield _("%(name)s: the archive has place %(archived)s, but the results give %(due)s.") % facts
