"""What a tournament adds to the pages of a player and of a match."""

from functools import partial
from typing import Any

from django.template.loader import render_to_string

from league.models import Competition, Event, Fixture, Player
from league.queries.remembering import remembered
from league.queries.tournaments.placings import Placings
from league.queries.tournaments.rounds import round_name, round_title, stages
from league.queries.tournaments.state import Tournament
from league.rules.unrated import is_double_forfeit, verdicts
from league.web.wording.tournaments import split_in_words

MOST_UPCOMING = 5


def entrant_summary(competition: Competition, player: Player) -> str:
    return remembered(competition, partial(_entrant_summary, competition, player), "entrant", player.pk)


def match_in_context(competition: Competition, match: Event) -> dict[str, Any]:
    fixture, tournament = Fixture.objects.filter(event=match).first(), Tournament(competition)
    context: dict[str, Any] = {"fixture": fixture, "is_double_forfeit": is_double_forfeit(match.sides)}
    if fixture and fixture.node:
        node = tournament.nodes[fixture.node]
        context |= {"round": round_title(node, tournament), "node": node}
    elif fixture and fixture.round:
        context["round"] = round_name(fixture.round)
    if match.status == Event.Status.SCHEDULED:
        context["withdrawn"] = Player.objects.filter(pk__in=tournament.withdrawals.keys() & match.player_ids)
    if match.is_final_match and not tournament.is_bracket:
        outcome, draw = competition.ruleset.outcome(match.outcome_id or 0), competition.ruleset.championship.draw_points
        context["is_annulled"] = not tournament.annulled.isdisjoint(match.player_ids)
        context["points"] = [outcome.points(verdict, draw) for verdict in verdicts(match.sides)]
    return context


def _entrant_summary(competition: Competition, player: Player) -> str:
    tournament = Tournament(competition)
    row = next((row for row in Placings(tournament) if row.player == player), None)
    own = stages(tournament, player.pk)
    context = {
        "competition": competition,
        "player": player,
        "row": row,
        "split": row and split_in_words(row.line),
        "upcoming": [(stage, each) for stage in own for each in stage.entries if each.is_open][:MOST_UPCOMING],
    }
    return render_to_string("league/tournament/entrant.html", context)
