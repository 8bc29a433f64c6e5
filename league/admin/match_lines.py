"""A match in one line of words."""

from collections.abc import Sequence
from typing import NamedTuple

from league.models import Competition, Match, Player
from league.queries.result_words import result_in_words


class MatchLine(NamedTuple):
    match: Match
    result: str
    outcome: str
    """Empty for the usual one."""


def match_lines(competition: Competition, matches: Sequence[Match]) -> list[MatchLine]:
    players = Player.objects.in_bulk({pk for match in matches for pk in match.player_ids})
    return [
        MatchLine(
            each,
            result_in_words(each.sides, players, scheduled=each.status == Match.Status.SCHEDULED),
            competition.ruleset.unusual_outcome(each.outcome_id),
        )
        for each in matches
    ]
