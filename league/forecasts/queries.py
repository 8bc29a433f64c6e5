"""What a forecast is worked out from, and the stored one as pages and the API may show it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from django.utils import timezone

from league.core.models import Competition, Event
from league.core.queries.calendar import day_of
from league.core.queries.competitions import cached_by_revision
from league.core.queries.history import counted_events
from league.core.queries.links import ladder_of
from league.core.queries.states import current_states
from league.core.rules.results import is_double_forfeit
from league.core.rules.ruleset import Ruleset
from league.core.rules.sports import Scoring
from league.forecasts.models import Forecast, Outlook, Revisions
from league.forecasts.rules.chances import Pairing, Predictor, share_of_draws
from league.forecasts.rules.leagues import RestOfLeague
from league.forecasts.rules.simulation import Goal, Remainder, RestOfKnockout
from league.tournaments.queries.games import Game
from league.tournaments.queries.open_fixtures import has_rounds_to_draw, is_played_out
from league.tournaments.queries.placings import Placing, Placings
from league.tournaments.queries.qualifiers import other_stage
from league.tournaments.queries.results import final_matches, outcomes_of, results_in
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.tables import drawn_rounds, record_of
from league.tournaments.rules.fixtures import format_of
from league.tournaments.rules.tables import LeagueSettings
from ratings.events import Match
from ratings.replay import replay
from ratings.systems.base import Chances, home_of


def has_forecast(competition: Competition) -> bool:
    """Whether it is a league or knockout with something left to play."""

    def is_under_way() -> bool:
        return competition.fixtures.exists() and (not is_played_out(competition) or has_rounds_to_draw(competition))

    may_have = competition.is_open and competition.is_tournament
    # Without a set number of rounds, there is no end to look ahead to.
    may_have = may_have and not format_of(competition.ruleset).is_played_on_the_spot
    return may_have and cached_by_revision(competition, is_under_way, "has forecast")


def sources_of(competition: Competition) -> list[Competition]:
    """Where its ratings come from: its ladder or, without one, the results of the stage before it. It comes last.

    Chances give ratings away, so a public competition uses nothing that is private.
    """

    def usable(other: Competition | None) -> list[Competition]:
        is_alike = other and other.ruleset.entrants == competition.ruleset.entrants
        return [other] if other and is_alike and (other.is_public or not competition.is_public) else []

    def stage_before() -> Competition | None:
        qualifying = other_stage(competition) if competition.mode == Competition.Mode.KNOCKOUT else None
        return qualifying or competition.predecessor

    return [*(usable(ladder_of(competition)) or usable(stage_before())), competition]


def revisions_of(sources: list[Competition]) -> Revisions:
    return tuple((each.pk, each.revision) for each in sources)


class Situation:
    """A league or knockout as the simulation takes it. Read it within one snapshot."""

    def __init__(self, competition: Competition) -> None:
        self.sources = sources_of(competition)
        self.tournament = Tournament(competition)

    @cached_property
    def waiting(self) -> list[tuple[Game, Pairing]]:
        """The fixtures without a final result."""
        tournament = self.tournament
        games = (game for game in tournament.games if not (tournament.counts(game) or tournament.is_forfeited(game)))
        return [(game, self._pairing(game)) for game in games if len(game.sides) == 2]

    def _pairing(self, game: Game) -> Pairing:
        node, (first, second) = self.tournament.nodes.get(game.node), game.sides
        return Pairing(first.players, second.players, home_of(game.sides), node.best_of if node else 1)

    def predictor(self) -> Predictor:
        source, tournament = self.sources[0], self.tournament
        if source.is_rated:
            rules, states = source.ruleset, current_states(source, tournament.players)
        else:
            rules = replace(Ruleset.choose("skill"), scoring=tournament.ruleset.scoring)
            events = (event for each in self.sources for event in counted_events(each))
            played = (each for each in events if isinstance(each, Match) and not is_double_forfeit(each.sides))
            states = replay(rules.engine, played)
        predictor = Predictor(rules.engine, states, day_of(timezone.now()))
        if tournament.is_knockout:
            # Ratings from a knockout's own results come from series, most of them as long as the first round's.
            first_round = next(iter(tournament.nodes.values())).best_of if len(self.sources) == 1 else 1
            return replace(predictor, usual_best_of=rules.scoring.best_of or first_round)
        return replace(predictor, draws=self._share_of_draws(predictor))

    def _share_of_draws(self, predictor: Predictor) -> float:
        """Among the entrants' results. A ladder that has no draws says nothing of a league's."""
        tournament, scoring = self.tournament, self.tournament.ruleset.scoring
        records = [predictor.states[pk] for pk in tournament.players]
        if not predictor.system.allows_draws:
            records = [row.state for row in Placings(tournament)]
        drawn, played = sum(each.drawn for each in records), sum(each.played for each in records)
        return share_of_draws(drawn, played, are_usual=scoring.draws and scoring.sport != Scoring.sport)

    def remainder(self) -> Remainder:
        tournament, competition = self.tournament, self.tournament.competition
        if tournament.is_knockout:
            return RestOfKnockout(tournament.knockout.bracket, {game.node: pairing for game, pairing in self.waiting})
        settings, play_offs = LeagueSettings.of(tournament.ruleset), other_stage(competition)
        outcomes = outcomes_of(tournament.ruleset)
        is_by_round = settings.format.is_drawn_by_round and tournament.is_drawn
        rounds = drawn_rounds(tournament) if is_by_round else []
        return RestOfLeague(
            settings,
            record_of(tournament),
            outcomes=tournament.ruleset.outcomes,
            played=list(results_in(final_matches(competition).order_by("at", "pk"), outcomes)),
            fixtures=[pairing for _game, pairing in self.waiting],
            is_closed=tournament.is_drawn,
            play_off_places=play_offs.entrants.count() if play_offs else settings.play_off_places,
            rounds=rounds,
            rounds_left=max(0, settings.format.count_rounds(len(tournament.seeds)) - len(rounds)) if is_by_round else 0,
        )


class Prospect(NamedTuple):
    row: Placing
    points: float | None
    chances: dict[Goal, float]


@dataclass(frozen=True)
class Published:
    """The stored forecast, if there is one that may be shown."""

    competition: Competition
    sources: list[Competition]
    forecast: Forecast | None

    @classmethod
    def of(cls, competition: Competition) -> "Published":
        if not has_forecast(competition):
            return cls(competition, [competition], None)
        forecast = Forecast.objects.filter(competition=competition).defer("outlook").first()
        return cls(competition, sources_of(competition), forecast)

    @property
    def version(self) -> object:
        """It changes whenever anything that is shown does, and is known without reading the outlook."""
        stored = self.forecast and (self.forecast.attempt, self.forecast.state)
        return stored, revisions_of(self.sources)

    @cached_property
    def outlook(self) -> Outlook | None:
        """One from other sources is withheld, because those may have become private."""
        outlook: Outlook | None = self.forecast.outlook if self.forecast else None
        is_theirs = outlook and [pk for pk, _revision in outlook.revisions] == [each.pk for each in self.sources]
        return outlook if is_theirs else None

    @property
    def is_out_of_date(self) -> bool:
        is_behind = bool(self.outlook and self.outlook.revisions != revisions_of(self.sources))
        return is_behind or self.sources[0].recalculating

    @property
    def has_failed(self) -> bool:
        return bool(self.forecast and self.forecast.has_failed)

    @property
    def source(self) -> Competition | None:
        """The ladder, or the earlier stage."""
        return self.sources[0] if len(self.sources) > 1 else None

    def chances(self, match: Game | Event) -> Chances | None:
        """The first side's, while the match is still to be played."""
        if match.status != Event.Status.SCHEDULED or not self.outlook:
            return None
        players, chances = self.outlook.fixtures.get(match.id, ((), None))
        return chances if list(players) == list(match.player_ids) else None

    def prospects(self) -> list[list[Prospect]]:
        """For each group, in the order of the table. A knockout has its favourites first."""
        if not (self.outlook and (odds := self.outlook.odds).runs):
            return []
        tournament = Tournament(self.competition)

        def prospect(row: Placing) -> Prospect:
            pk = row.player.pk
            return Prospect(
                row, odds.points.get(pk), {goal: each[pk] for goal, each in odds.chances.items() if pk in each}
            )

        known = {*odds.points, *odds.chances[Goal.TITLE]}
        groups = [[prospect(row) for row in rows if row.player.pk in known] for rows in Placings(tournament).groups]
        if tournament.is_knockout:
            groups[0].sort(key=lambda each: -each.chances[Goal.TITLE])
        return [group for group in groups if group]
