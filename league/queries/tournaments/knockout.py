"""A drawn bracket, held against its stored matches."""

from collections.abc import Callable, Sequence

from league.models import Event
from league.queries.tournaments.games import Game
from league.rules.formats import Bracket, BracketSettings, Decision, Status


class Knockout:
    def __init__(
        self,
        seeds: Sequence[int],
        settings: BracketSettings,
        games: Sequence[Game],
        counts: Callable[[Game], bool],
        withdrawn: Sequence[int],
    ) -> None:
        decisions = {game.node: _decision(game) for game in games if counts(game)}
        reported = {game.node: game.player_ids for game in games if game.status in Event.UNSETTLED}
        self.bracket = Bracket(seeds, settings, decisions, withdrawn, reported)
        self.lapsed = [game for game in games if not self._has_its_place(game)]
        """Matches between entrants who no longer meet there."""
        self.undone = [game for game in self.lapsed if not game.is_scheduled]
        """Those of them that have a result, confirmed or not."""

    def _has_its_place(self, game: Game) -> bool:
        tie = self.bracket.ties.get(game.node)
        return bool(tie and (tie.has_result or tie.status == Status.READY) and {*tie.entrants} == {*game.player_ids})


def _decision(game: Game) -> Decision:
    winner = next((side.players[0] for side in game.sides if side.place == 1), None)
    return Decision(frozenset(game.player_ids), winner)
