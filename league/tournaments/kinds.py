"""Leagues and knockouts, as the core reads them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from league.core.models import Competition, Event
from league.core.queries.kinds import Kind
from league.core.queries.previews import Change
from league.core.queries.rows import Row
from league.infra.batches import batches
from league.infra.db.prepared import prepared
from league.tournaments.forms.settings import BestOfField, PlacePointsField, TiebreaksField
from league.tournaments.models import Entrant, FinalPlace, Fixture, FormerFixture, PlayOff
from league.tournaments.queries.games import games_in
from league.tournaments.queries.placings import COLUMNS, PER_MATCH, Placings, tournament_differences
from league.tournaments.queries.qualifiers import has_other_stage
from league.tournaments.queries.results import counting_forfeit_scores, totals_in
from league.tournaments.queries.rounds import FixtureName, fixture_names, stage_number
from league.tournaments.queries.state import Tournament, entrants_in, players_in, rulings_in
from league.tournaments.rules.fixtures import format_of
from league.tournaments.rules.formats.bracket_shape import round_numbers
from league.tournaments.rules.tables.settings import ranks_per_match

LEADERS_OF_A_GROUP = 3


class Tournaments(Kind):
    modes = (Competition.Mode.LEAGUE, Competition.Mode.KNOCKOUT)
    form_fields = {"tiebreaks": TiebreaksField, "best_of": BestOfField, "place_points": PlacePointsField}

    def columns(self, competition: Competition) -> tuple[str, ...]:
        return (*COLUMNS, PER_MATCH) if ranks_per_match(competition.rules) else COLUMNS

    def standings(
        self, competition: Competition, search: str = "", *, until: datetime | None = None, provisional: bool = False
    ) -> Placings:
        # Nobody advances in a knockout on a result that has not been confirmed.
        with_reported = provisional and competition.mode == Competition.Mode.LEAGUE
        return Placings(Tournament(competition, until=until, provisional=with_reported), search)

    def standings_queries(self, competition: Competition) -> Iterable[prepared[[int], Any]]:
        yield from (entrants_in, rulings_in, players_in, games_in)
        if competition.mode == Competition.Mode.LEAGUE:
            yield from (totals_in, counting_forfeit_scores) if competition.is_finished else (totals_in,)

    def standings_after(self, change: Change) -> tuple[Placings, list[int]]:
        after = Tournament.after(change)
        return Placings(after), [game.id for game in after.undone]

    def leaders(self, competition: Competition, count: int) -> list[Row]:
        groups = self.standings(competition).groups
        groups = groups[:1] if format_of(competition.ruleset).has_ranked_groups else groups
        return [row for group in groups for row in group[: LEADERS_OF_A_GROUP if len(groups) > 1 else count]]

    def differences(self, competition: Competition) -> Iterator[str]:
        return tournament_differences(competition)

    def entrants(self) -> QuerySet[Entrant]:
        return Entrant.objects.all()

    def final_places(self) -> QuerySet[FinalPlace]:
        return FinalPlace.objects.all()

    def other_stages(self, competitions: Collection[int]) -> Iterator[QuerySet[PlayOff, Any]]:
        yield PlayOff.objects.filter(source__in=competitions).values("bracket")
        yield PlayOff.objects.filter(bracket__in=competitions).values("source")

    def leads_to_play_offs(self, competition: Competition) -> bool:
        has_places = bool(competition.ruleset.settings.get("play_off_places"))
        return competition.mode == Competition.Mode.LEAGUE and (has_places or has_other_stage(competition))

    def fixture_name(self, competition: Competition, match: Event) -> FixtureName | None:
        return fixture_names(competition, [match]).get(match.pk)

    def rounds_of(self, competition: Competition, matches: Sequence[Event]) -> dict[int, int]:
        tournament = Tournament(competition)
        numbers = round_numbers(tournament.nodes) if tournament.is_knockout else {}
        places = (place for batch in batches([match.pk for match in matches]) for place in _places(batch))
        return {pk: number for pk, round, node in places if (number := numbers.get(node, round))}

    def next_season_page(self, competition: Competition) -> str:
        has_next = format_of(competition.ruleset).runs_in_periods and Tournament(competition).is_drawn
        return "next_period" if has_next else ""

    def first_page(self, competition: Competition) -> str:
        return format_of(competition.ruleset).admin_page or ("field" if competition.ruleset.needs_a_draw else "change")

    def page_listing(self, match: Event) -> tuple[str, dict[str, object]] | None:
        """The page that lists the match. A knockout opens at its current round, which has any matches to play again."""
        fixture = Fixture.objects.filter(event=match.pk).first()
        if fixture and fixture.node:
            return "results", {}
        page = format_of(match.competition.ruleset).admin_page or "results"
        return (
            (page, {"round": stage_number(Tournament(match.competition), fixture.round, match.player_ids)})
            if fixture and fixture.round
            else None
        )


KINDS = (Tournaments(),)


@prepared
def _places(matches: Collection[int]) -> QuerySet[Any, Any]:
    current, former = (
        model.objects.filter(event__in=matches).order_by().values_list("event", "round", "node")
        for model in (Fixture, FormerFixture)
    )
    return current.union(former, all=True)
