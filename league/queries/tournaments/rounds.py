"""A tournament's programme, round by round."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from league.models import Event, Player, Ruling
from league.queries.tournaments.games import Game
from league.queries.tournaments.placings import group_name
from league.queries.tournaments.state import Tournament
from league.rules.formats import Node, Section
from league.rules.unrated import is_double_forfeit, verdicts
from ratings.events import DRAW, LOSS, WIN


class Contender(NamedTuple):
    players: list[Player]
    score: int | None
    won: bool

    @property
    def name(self) -> str:
        return " + ".join(player.name for player in self.players)


class Engagement(NamedTuple):
    """A fixture as a page lists it."""

    game: Game
    home: Contender
    away: Contender
    group: str
    round: str
    note: str
    best_of: int
    is_open: bool
    """Whether it is waiting to be played."""

    @property
    def is_unconfirmed(self) -> bool:
        return self.game.status in Event.UNSETTLED

    @property
    def score(self) -> str:
        """As it stands between the two names."""
        if self.game.is_scheduled and not (self.home.won or self.away.won):
            return pgettext("versus", "v")
        if self.home.score is not None:
            return f"{self.home.score}–{self.away.score}"
        letters = {WIN: pgettext("won", "W"), DRAW: pgettext("drew", "D"), LOSS: pgettext("lost", "L")}
        awarded = [WIN if each.won else LOSS for each in (self.home, self.away)]
        return "–".join(letters[each] for each in (awarded if self.game.is_scheduled else verdicts(self.game.sides)))


@dataclass
class Stage:
    tournament: Tournament
    number: int
    title: str
    games: list[Game]
    byes: Sequence[Player] = ()

    @cached_property
    def unfinished(self) -> list[Game]:
        """Waiting to be played, or to be confirmed."""
        return [game for game in self.games if not (self.tournament.counts(game) or self.tournament.is_forfeited(game))]

    @cached_property
    def engagements(self) -> list[Engagement]:
        return [_engagement(self.tournament, game) for game in _in_order(self.tournament, self.games)]


def stages(tournament: Tournament, player: int | None = None) -> list[Stage]:
    """Those that have fixtures so far: everyone's, or one entrant's."""
    nodes = tournament.nodes
    rounds = {key: number for number, key in enumerate(dict.fromkeys(_round_of(each) for each in nodes.values()), 1)}
    found = {
        each.number: Stage(tournament, each.number, round_name(each.number), [], [tournament.players[each.player_id]])
        for each in tournament.rulings_of(Ruling.Kind.BYE)
        if player in (None, each.player_id)
    }
    for game in tournament.games if player is None else tournament.games_of([player]):
        number = rounds[_round_of(nodes[game.node])] if game.node else game.round
        if number not in found:
            found[number] = Stage(tournament, number, _title_of(tournament, game), [])
        found[number].games.append(game)
    return sorted(found.values(), key=lambda stage: stage.number)


def with_all_that_is_ready(found: list[Stage]) -> list[Stage]:
    """A bracket's rounds overlap. Where they do, a first stage gathers their waiting matches."""
    running = [stage for stage in found if stage.unfinished]
    if len(running) < 2 or not running[0].tournament.is_bracket:
        return found
    games = [game for stage in running for game in stage.unfinished]
    return [Stage(running[0].tournament, 0, _("Ready to play"), games), *found]


def current_stage(found: list[Stage]) -> Stage | None:
    """The first with something left to play, or else the last."""
    return next((stage for stage in found if stage.unfinished), found[-1] if found else None)


def stage_numbered(found: list[Stage], wanted: str | None) -> Stage | None:
    return next((stage for stage in found if str(stage.number) == wanted), None) or current_stage(found)


def round_name(number: int) -> str:
    return _("Round %(number)s") % {"number": number} if number else _("Fixtures")


def round_title(node: Node, tournament: Tournament) -> str:
    number = {"number": node.round}
    if node.section == Section.LOSERS:
        return _("Losers' final") if node.rounds_to_final == 1 else _("Losers' round %(number)s") % number
    if node.section != Section.WINNERS:
        return {Section.THIRD_PLACE: _("Third place"), Section.FINAL: _("Grand final")}.get(node.section, _("Decider"))
    if tournament.ruleset.bracket.elimination == "double":
        names = {1: _("Winners' final"), 2: _("Winners' semi-finals")}
        return names.get(node.rounds_to_final, _("Winners' round %(number)s") % number)
    return {0: _("Final"), 1: _("Semi-finals"), 2: _("Quarter-finals")}.get(
        node.rounds_to_final, round_name(node.round)
    )


def _round_of(node: Node) -> tuple[Section, int]:
    return node.section, node.round


def _title_of(tournament: Tournament, game: Game) -> str:
    return round_title(tournament.nodes[game.node], tournament) if game.node else round_name(game.round)


def _in_order(tournament: Tournament, games: Sequence[Game]) -> list[Game]:
    def position(game: Game) -> tuple[float, int]:
        within = tournament.nodes[game.node].number if game.node else tournament.field.get(game.pairing[0]) or 0
        return game.starts_at.timestamp() if game.starts_at else float("inf"), within

    return sorted(games, key=position)


def _engagement(tournament: Tournament, game: Game) -> Engagement:
    winners = [verdict == WIN for verdict in verdicts(game.sides)]
    if tournament.is_forfeited(game) and tournament.annulled.isdisjoint(game.player_ids):
        winners = [tournament.withdrawals.keys().isdisjoint(side.players) for side in game.sides]
    home, away = (
        Contender([tournament.players[pk] for pk in side.players], side.score, won)
        for side, won in zip(game.sides, winners, strict=True)
    )
    group = group_name(tournament.field.get(game.pairing[0]) or 0, len(tournament.groups))
    is_open = game.is_scheduled and not tournament.is_forfeited(game)
    best_of = tournament.nodes[game.node].best_of if game.node else 1
    return Engagement(game, home, away, group, _title_of(tournament, game), _note(tournament, game), best_of, is_open)


def _note(tournament: Tournament, game: Game) -> str:
    if not tournament.annulled.isdisjoint(game.player_ids):
        return _("Annulled")
    if tournament.is_forfeited(game):
        return _("Forfeited by withdrawal")
    if not (game.is_scheduled or tournament.counts(game)):
        return _("Unconfirmed")
    if is_double_forfeit(game.sides):
        return _("Double forfeit")
    return tournament.ruleset.unusual_outcome(game.outcome_id)
