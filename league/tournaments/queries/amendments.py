"""What a ruling, or a change to a published draw, would do."""

from functools import cached_property
from typing import NamedTuple

from league.core.models import Player
from league.core.queries.moves import compare_tables
from league.core.queries.previews import Change, PlayerMove, Preview
from league.tournaments.queries.games import Game
from league.tournaments.queries.placings import Placings
from league.tournaments.queries.state import Tournament
from league.tournaments.rules.fixtures import is_drawn_by_round
from league.tournaments.rules.formats.bracket_shape import round_numbers


class NewPairing(NamedTuple):
    round: int
    sides: list[list[Player]]
    is_repeat: bool
    """In a Swiss, whether they have met before."""


class Consequences:
    """Unlike `who_would_move`, it can show a newcomer who is not on the roster yet."""

    def __init__(self, change: Change) -> None:
        self.before, self.after = Tournament(change.competition), Tournament.after(change)

    @cached_property
    def preview(self) -> Preview:
        largest, total = compare_tables(Placings(self.before), Placings(self.after))
        players = self.before.players | self.after.players
        moves = [PlayerMove(players[each.latest.player], *each, each.points, each.places) for each in largest]
        return Preview(moves, left_out=total - len(moves), undone=[game.id for game in self.after.undone])

    @cached_property
    def added(self) -> list[NewPairing]:
        return _only_in(self.after, self.before)

    @cached_property
    def dropped(self) -> list[NewPairing]:
        return _only_in(self.before, self.after)

    @property
    def lists(self) -> list[tuple[bool, list[NewPairing]]]:
        """Those of `added` and `dropped` that are not empty, each after whether it is `added`."""
        return [(is_added, found) for is_added, found in ((True, self.added), (False, self.dropped)) if found]

    @property
    def newcomers(self) -> list[Player]:
        """Those who are not on the roster yet."""
        return [player for pk, player in self.after.players.items() if pk < 0]

    @cached_property
    def byes(self) -> list[Player]:
        """Those who would get a bye that they do not have now."""
        old = {(each.player_id, each.number) for each in self.before.byes}
        return [
            self.after.players[each.player_id] for each in self.after.byes if (each.player_id, each.number) not in old
        ]


def _only_in(one: Tournament, other: Tournament) -> list[NewPairing]:
    """The matches that are to be played in one, but not in the other."""
    shared = {(game.round, *game.player_ids) for game in _to_be_played(other)}
    games = one.games if is_drawn_by_round(one.ruleset) else []
    first_met = {frozenset(game.player_ids): game.round for game in reversed(games) if len(game.player_ids) == 2}
    return [
        NewPairing(
            game.round,
            [[one.players[pk] for pk in side.players] for side in game.sides],
            first_met.get(frozenset(game.player_ids), game.round) < game.round,
        )
        for game in sorted(_to_be_played(one), key=lambda game: game.round)
        if (game.round, *game.player_ids) not in shared
    ]


def _to_be_played(tournament: Tournament) -> list[Game]:
    if numbers := round_numbers(tournament.nodes):
        return [Game.planned(tie.entrants, numbers[tie.node.id]) for tie in tournament.knockout.bracket.ready]
    return [game for game in tournament.games if game.is_scheduled and not tournament.is_forfeited(game)]
