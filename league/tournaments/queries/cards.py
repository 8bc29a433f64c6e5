"""Each entrant's rounds, one by one, as a chess tournament's wall chart has them."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from league.core.rules.results import verdicts
from league.tournaments.queries.games import Game
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.tables import VERDICTS, is_unplayed
from league.tournaments.rules.tables import LeagueSettings
from ratings.events import DRAW, LOSS, WIN


class Turn(NamedTuple):
    """What one entrant did in one round."""

    kind: Literal["match", "forfeit", "bye", "missed", "none"]
    verdict: float | None = None
    """`WIN`, `DRAW` or `LOSS`, or for a round without an opponent whichever it is worth. `None` until it counts."""
    opponent: int | None = None
    is_first: bool = False
    """At home, or with White."""
    match: int | None = None


def cards_of(tournament: Tournament, players: Collection[int]) -> dict[int, list[Turn]]:
    """A turn for every round so far, in a drawn league whose matches have one entrant on each side."""
    turns = {key: Turn("missed", VERDICTS[why.worth]) for key, why in tournament.missed.items()}
    turns |= {(each.player_id, each.number): Turn("bye", _worth_of_a_bye(tournament)) for each in tournament.byes}
    for game in tournament.games_of(players) if len(players) == 1 else tournament.games:
        kind: Literal["match", "forfeit"] = "forfeit" if is_unplayed(tournament, game) else "match"
        (home, away), (first, second) = game.pairing, _verdicts(tournament, game)
        turns[home, game.round] = Turn(kind, first, away, True, game.id)
        turns[away, game.round] = Turn(kind, second, home, False, game.id)
    rounds = range(1, tournament.latest_round + 1)
    return {pk: [turns.get((pk, number), Turn("none")) for number in rounds] for pk in players}


def _verdicts(tournament: Tournament, game: Game) -> list[float | None]:
    if away := tournament.forfeiters(game):
        return [LOSS if pk in away else WIN for pk in game.pairing]
    return [*verdicts(game.sides)] if tournament.counts(game) else [None, None]


def _worth_of_a_bye(tournament: Tournament) -> float:
    settings = LeagueSettings.of(tournament.ruleset)
    if isinstance(settings.bye_points, str) or settings.bye_points > settings.draw_points:
        return WIN
    return DRAW if settings.bye_points else LOSS
