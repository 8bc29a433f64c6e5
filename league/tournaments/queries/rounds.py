"""A tournament's programme, round by round."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from league.core.labels import stock_name
from league.core.models import Competition, Event, Player
from league.core.rules.notation import write_line
from league.core.rules.results import is_double_forfeit, verdicts
from league.features import Hook
from league.tournaments.models import Fixture, Ruling
from league.tournaments.queries.games import Game
from league.tournaments.queries.placings import group_name, group_title
from league.tournaments.queries.state import Tournament
from league.tournaments.rules.fixtures import format_of, is_drawn_by_round
from league.tournaments.rules.formats import KnockoutSettings, Node, Section, Slot, Status, Tie
from league.tournaments.rules.formats.bracket_shape import round_numbers
from league.tournaments.rules.tables import LeagueSettings
from ratings.events import DRAW, LOSS, WIN


class Contender(NamedTuple):
    players: list[Player]
    won: bool
    source: str = ""
    """Where they will come from, if it is not known who they are."""

    @property
    def name(self) -> str:
        return " + ".join(player.name for player in self.players) or self.source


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
    number: int | None
    """In a knockout."""
    scoreline: str
    """Empty if it has no score."""

    @property
    def key(self) -> int | str:
        """What its date is stored under. In a knockout that is its node, which stays when its match is replaced."""
        return self.game.node or self.game.id

    @property
    def starts_at(self) -> datetime | None:
        return self.game.starts_at

    @property
    def court(self) -> str:
        return self.game.court

    @property
    def round_starts_at(self) -> datetime | None:
        return self.game.round_starts_at

    @property
    def is_unconfirmed(self) -> bool:
        return self.game.status in Event.UNSETTLED

    @property
    def score(self) -> str:
        """The score as it is shown between the two names."""
        if self.game.is_scheduled and not (self.home.won or self.away.won):
            return pgettext("versus", "v")
        if self.scoreline:
            return self.scoreline
        return _awarded(self.home, self.away) if self.game.is_scheduled else _in_letters(verdicts(self.game.sides))


class Placeholder(NamedTuple):
    """A knockout's tie that has no match, listed like one: its entrants are not known yet, or it is a walkover."""

    key: str
    home: Contender
    away: Contender
    round: str
    note: str
    is_open: bool
    number: int
    starts_at: datetime | None
    round_starts_at: datetime | None
    court: str
    scoreline: str = ""

    @property
    def score(self) -> str:
        return pgettext("versus", "v") if self.is_open else _awarded(self.home, self.away)


Entry = Engagement | Placeholder


class FixtureExtra(NamedTuple):
    """A value that a feature's `fixture` and `fixture_notes` slots find under `name`."""

    name: str
    value: object
    version: object
    """Lists of fixtures are cached until this or the competition's revision changes."""


@Hook
def fixture_extras(competition: Competition) -> FixtureExtra:  # type: ignore[empty-body]
    """What other features add to a list of fixtures."""


@dataclass
class Stage:
    tournament: Tournament
    number: int
    title: str
    games: list[Game]
    byes: Sequence[Player] = ()
    placeholders: list[Placeholder] = field(default_factory=list)
    is_for_third_place: bool = False

    @cached_property
    def unfinished(self) -> list[Game]:
        """Waiting to be played, or to be confirmed."""
        return [game for game in self.games if not (self.tournament.counts(game) or self.tournament.is_forfeited(game))]

    @property
    def is_over(self) -> bool:
        return not (self.unfinished or any(each.is_open for each in self.placeholders))

    @cached_property
    def engagements(self) -> list[Engagement]:
        return [_engagement(self.tournament, game) for game in _in_order(self.tournament, self.games)]

    @cached_property
    def entries(self) -> list[Entry]:
        found: list[Entry] = [*self.engagements, *self.placeholders]
        return sorted(found, key=lambda each: (_soonest(each.starts_at), each.number or 0))

    @property
    def walkovers(self) -> list[Placeholder]:
        return [each for each in self.placeholders if not each.is_open]

    @cached_property
    def absent(self) -> list[Player]:
        marked = self.tournament.rulings_of(Ruling.Kind.ABSENT)
        return [self.tournament.players[each.player_id] for each in marked if each.number == self.number]

    @cached_property
    def resting(self) -> list[Player]:
        """Whoever has no court at a club night, or no fixture while their group has. It needs everyone's games."""
        if is_drawn_by_round(self.tournament.ruleset):
            rests = self.tournament.rulings_of(Ruling.Kind.REST)
            return [self.tournament.players[each.player_id] for each in rests if each.number == self.number]
        if not format_of(self.tournament.ruleset).shows_rounds or not any(game.round for game in self.games):
            return []
        entrants, playing = self.tournament.field, {pk for game in self.games for pk in game.player_ids}
        groups, gone = {entrants[pk] for pk in playing}, self.tournament.withdrawals
        idle = (pk for pk, group in entrants.items() if group in groups and pk not in playing and pk not in gone)
        return [self.tournament.players[pk] for pk in idle]


def stages(tournament: Tournament, player: int | None = None, *, undated: bool = False) -> list[Stage]:
    """Everyone's so far, or one entrant's. A knockout's later ties are in them once they have a date, or `undated`."""
    nodes = tournament.nodes
    rounds = round_numbers(nodes)
    found = {
        each.number: Stage(tournament, each.number, round_name(each.number), [], [tournament.players[each.player_id]])
        for each in tournament.byes
        if player in (None, each.player_id)
    }

    def stage_of(node: Node | None, round: int = 0) -> Stage:
        number = rounds[node.id] if node else round
        if number not in found:
            found[number] = Stage(
                tournament, number, round_title(node, tournament) if node else stage_name(tournament, round), []
            )
            found[number].is_for_third_place = bool(node and node.section == Section.THIRD_PLACE)
        return found[number]

    for game in tournament.games if player is None else tournament.games_of([player]):
        stage_of(nodes.get(game.node), stage_number(tournament, game.round, game.player_ids)).games.append(game)
    for tie in tournament.knockout.bracket.ties.values() if nodes else ():
        if tie.status in (Status.WAITING, Status.WALKOVER) and (player is None or player in tie.entrants):
            each = _placeholder(tournament, tie)
            if undated or each.starts_at or not each.is_open:
                stage_of(tie.node).placeholders.append(each)
    return sorted(found.values(), key=lambda stage: stage.number)


def with_rests(tournament: Tournament, player: int) -> list[Stage]:
    """One entrant's stages, and an empty one for each round in which they rest or are absent."""
    found = {stage.number: stage for stage in stages(tournament, player)}
    sat_out = tournament.rulings_of(Ruling.Kind.REST, Ruling.Kind.ABSENT)
    for number in (each.number for each in sat_out if each.player_id == player):
        found.setdefault(number, Stage(tournament, number, round_name(number), []))
    if tournament.is_drawn and not (tournament.is_knockout or is_drawn_by_round(tournament.ruleset)):
        size = len(tournament.groups[tournament.field[player] or 0])
        rounds = LeagueSettings.of(tournament.ruleset).format.count_rounds(size)
        for number in range(1, rounds + 1) if size % 2 else ():
            found.setdefault(number, Stage(tournament, number, round_name(number), []))
    return [found[number] for number in sorted(found)]


def with_all_that_is_ready(found: list[Stage]) -> list[Stage]:
    """A knockout's rounds overlap. Where they do, a first stage gathers their waiting matches."""
    running = [stage for stage in found if stage.unfinished]
    if len(running) < 2 or not running[0].tournament.is_knockout:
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


def stage_number(tournament: Tournament, round: int, players: Sequence[int]) -> int:
    """Matches that are played in any order are listed by group, and not by round."""
    is_group = round and not format_of(tournament.ruleset).shows_rounds
    return (tournament.field.get(players[0]) or 0) + 1 if is_group else round


def stage_name(tournament: Tournament, number: int) -> str:
    is_group = number and not format_of(tournament.ruleset).shows_rounds
    return group_title(str(number), tournament.ruleset) if is_group else round_name(number)


def round_title(node: Node, tournament: Tournament) -> str:
    number = {"number": node.round}
    if node.section == Section.LOSERS:
        return _("Losers' final") if node.rounds_to_final == 1 else _("Losers' round %(number)s") % number
    if node.section != Section.WINNERS:
        return {Section.THIRD_PLACE: _("Third place"), Section.FINAL: _("Grand final")}.get(node.section, _("Decider"))
    if KnockoutSettings.of(tournament.ruleset).elimination == "double":
        names = {1: _("Winners' final"), 2: _("Winners' semi-finals")}
        return names.get(node.rounds_to_final, _("Winners' round %(number)s") % number)
    return {0: pgettext("last round of a knockout", "Final"), 1: _("Semi-finals"), 2: _("Quarter-finals")}.get(
        node.rounds_to_final, round_name(node.round)
    )


def pairing_of(entry: Entry) -> str:
    return f"{entry.home.name} – {entry.away.name}"


def source_of(slot: Slot) -> str:
    """The text for a slot that has no entrant yet, such as "Winner of 3"."""
    source = _("Winner of %(number)s") if slot.source.kind == "winner" else _("Loser of %(number)s")
    return source % {"number": slot.source.number} if slot.pending else "–"


def tie_note(tie: Tie) -> str:
    if tie.node.section == Section.RESET and tie.status == Status.WAITING:
        return _("If needed")
    notes = {
        Status.WALKOVER: _("Walkover"),
        Status.DOUBLE_FORFEIT: _("Double forfeit"),
        Status.UNNEEDED: _("Not needed"),
    }
    return notes.get(tie.status, "")


def _title_of(tournament: Tournament, game: Game) -> str:
    if game.node:
        return round_title(tournament.nodes[game.node], tournament)
    return stage_name(tournament, stage_number(tournament, game.round, game.player_ids))


def _in_order(tournament: Tournament, games: Sequence[Game]) -> list[Game]:
    def position(game: Game) -> tuple[float, int, int, str]:
        within = tournament.nodes[game.node].number if game.node else tournament.field.get(game.pairing[0]) or 0
        return _soonest(game.starts_at), within, len(game.court), game.court

    return sorted(games, key=position)


def _soonest(starts_at: datetime | None) -> float:
    return starts_at.timestamp() if starts_at else float("inf")


def _in_letters(verdicts: Sequence[float]) -> str:
    letters = {WIN: pgettext("won", "W"), DRAW: pgettext("drew", "D"), LOSS: pgettext("lost", "L")}
    return "–".join(letters[each] for each in verdicts)


def _awarded(*sides: Contender) -> str:
    return _in_letters([WIN if each.won else LOSS for each in sides])


def _placeholder(tournament: Tournament, tie: Tie) -> Placeholder:
    home, away = (
        Contender([], False, source_of(slot))
        if slot.entrant is None
        else Contender([tournament.players[slot.entrant]], slot.entrant == tie.winner)
        for slot in tie.slots
    )
    node, booking = tie.node, tournament.bookings.get(tie.node.id)
    times = (booking.starts_at, booking.round_starts_at, booking.court) if booking else (None, None, "")
    return Placeholder(
        node.id, home, away, round_title(node, tournament), tie_note(tie), tie.is_open, node.number, *times
    )


def _engagement(tournament: Tournament, game: Game) -> Engagement:
    winners = [verdict == WIN for verdict in verdicts(game.sides)]
    is_awarded = tournament.is_forfeited(game) and not format_of(tournament.ruleset).scores_are_points
    if is_awarded and tournament.annulled.isdisjoint(game.player_ids):
        winners = [set(tournament.forfeiters(game)).isdisjoint(side.players) for side in game.sides]
    home, away = (
        Contender([tournament.players[pk] for pk in side.players], won)
        for side, won in zip(game.sides, winners, strict=True)
    )
    group = group_name(tournament.field.get(game.pairing[0]) or 0, len(tournament.groups), tournament.ruleset)
    group = group if format_of(tournament.ruleset).shows_rounds else ""
    is_open = game.is_scheduled and not tournament.is_forfeited(game)
    node, title, note = tournament.nodes.get(game.node), _title_of(tournament, game), _note(tournament, game)
    scoreline = write_line(game.sides, tournament.ruleset.scoring)
    best_of, number = (node.best_of, node.number) if node else (1, None)
    return Engagement(game, home, away, group, title, note, best_of, is_open, number, scoreline)


def _note(tournament: Tournament, game: Game) -> str:
    if not tournament.annulled.isdisjoint(game.player_ids):
        return _("Annulled")
    if away := tournament.forfeiters(game):
        if format_of(tournament.ruleset).scores_are_points:
            return _("Called off")
        return _("Forfeited by withdrawal") if tournament.withdrawals.keys() & away else _("Forfeited by absence")
    if not (game.is_scheduled or tournament.counts(game)):
        return _("Unconfirmed")
    if is_double_forfeit(game.sides):
        return _("Double forfeit")
    return stock_name(tournament.ruleset.unusual_outcome(game.outcome_id))


class FixtureName(NamedTuple):
    round: str
    starts_at: datetime | None


def fixture_names(competition: Competition, matches: Sequence[Event]) -> dict[int, FixtureName]:
    """By match, for those that have a place in a programme."""
    if not competition.is_tournament:
        return {}
    tournament, players = Tournament(competition), {match.pk: match.player_ids for match in matches}

    def round_of(fixture: Fixture) -> str:
        if fixture.node:
            return round_title(tournament.nodes[fixture.node], tournament)
        number = stage_number(tournament, fixture.round, players[fixture.event_id])
        return stage_name(tournament, number) if number else ""

    fixtures = Fixture.objects.filter(event__in=[match.pk for match in matches])
    return {each.event_id: FixtureName(round_of(each), each.starts_at) for each in fixtures}
