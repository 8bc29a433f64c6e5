"""A league's settings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from league.core.rules.kinds import KindSettings, ListSetting, PointsSetting, split_list
from league.core.rules.ruleset import Ruleset
from league.core.rules.sports import Scoring
from league.tournaments.rules.fixtures import FixtureFormat, fixture_formats, format_named
from league.tournaments.rules.tables.points import Points
from league.tournaments.rules.tables.tiebreaks import TIEBREAKS
from ratings.events import MAX_SIDES, Score, exact
from ratings.settings import Setting, setting

MAX_POINTS = 1000


@dataclass(frozen=True)
class LeagueSettings(KindSettings):
    name = "championship"
    implied_by = ("fixtures",)
    left_to_the_format = ("promoted",)

    fixtures: str = "free_play"
    draw_points: Score = 1
    tiebreaks: str = "score_difference,score_for,head_to_head"
    box_size: int = setting(5, 3, 20)
    legs: int = setting(1, 1, 4)
    groups: int = setting(1, 1, 128)
    swiss_rounds: int = setting(0, 0, 100)
    """0 plays enough rounds to leave at most one entrant who has won them all."""
    bye_points: Score | str = ""
    """For this and the close points, empty means as for any other win or loss."""
    courts: int = setting(0, 0, 50)
    """At a club night. 0 is as many as the players can fill."""
    match_points: int = setting(24, 0, 200)
    """At a club night, what both sides' points add up to. 0 if matches are played against the clock."""
    max_matches: int = setting(0, 0, 100_000)
    """For this and the other caps, 0 is no limit."""
    max_with_partner: int = setting(0, 0, 100_000)
    max_against_opponent: int = setting(0, 0, 100_000)
    promoted: int = setting(0, 0, 1024)
    """From each group. Ask the format, which may send up fewer from some."""
    play_off_places: int = setting(0, 0, 1024)
    """In all. 0 leaves it until the play-offs are held."""
    close_win_points: Score | str = ""
    close_loss_points: Score | str = ""
    points_per_score: Score = 0
    place_points: str = ""
    max_sides: int = setting(2, 2, MAX_SIDES, advanced=True)
    best_results: int = setting(0, 0, 100_000, advanced=True)
    rank_by: str = setting("usual", choices=("usual", "points", "points_per_match"), advanced=True)
    min_matches: int = setting(0, 0, 100_000, advanced=True)

    @classmethod
    def settings(cls) -> dict[str, Setting]:
        item = Setting("Each of tiebreaks", str, None, choices=tuple(TIEBREAKS))
        place = PointsSetting("Each of place_points", float, None, 0, MAX_POINTS)

        def points(name: str, most: int = MAX_POINTS, *, advanced: bool = True) -> dict[str, Setting]:
            return {name: PointsSetting(name, float, getattr(cls, name), 0, most, advanced=advanced)}

        return super().settings() | {
            **points("draw_points", advanced=False),
            **points("bye_points", advanced=False),
            **points("close_win_points"),
            **points("close_loss_points"),
            **points("points_per_score", 10),
            "place_points": ListSetting("place_points", str, "", advanced=True, item=place, most=MAX_SIDES),
            "fixtures": Setting("fixtures", str, cls.fixtures, choices=tuple(fixture_formats())),
            "tiebreaks": ListSetting("tiebreaks", str, cls.tiebreaks, item=item),
        }

    @classmethod
    def configure(cls, values: Mapping[str, object]) -> Self:
        if values.get("promoted") not in (None, ""):
            return super().configure(values)
        configured = super().configure({**values, "promoted": 0})
        return replace(configured, promoted=configured.format.usually_promoted)

    @classmethod
    def only_when(cls) -> dict[str, tuple[str, ...]]:
        conditions: dict[str, tuple[str, ...]] = {}
        for each in fixture_formats().values():
            conditions |= {name: (*conditions.get(name, ["fixtures"]), each.name) for name in each.own_settings}
        by_result = (name for name, each in fixture_formats().items() if not each.scores_are_points)
        conditions["draw_points"] = ("fixtures", *by_result)
        return conditions | {"min_matches": ("rank_by", "points_per_match")}

    @property
    def format(self) -> FixtureFormat:
        return format_named(self.fixtures)(self)

    @property
    def needs_a_draw(self) -> bool:
        return self.format.has_draw

    @property
    def runs_in_periods(self) -> bool:
        return self.format.runs_in_periods

    @property
    def tiebreak_names(self) -> list[str]:
        return split_list(self.tiebreaks)

    @property
    def most_sides(self) -> int:
        """A draw makes fixtures for two."""
        return 2 if self.needs_a_draw else MAX_SIDES if self.place_points and self.max_sides == 2 else self.max_sides

    @property
    def ranks_per_match(self) -> bool:
        """That is usual at a club night, where some rest, come late or leave early."""
        return self.format.is_played_on_the_spot if self.rank_by == "usual" else self.rank_by == "points_per_match"

    def matches_for_a_rank(self, most_played: int) -> int:
        """One lucky match should not win a club night."""
        return self.min_matches if self.rank_by == "points_per_match" else (most_played + 1) // 2

    def scoring_from(self, usual: Scoring) -> Scoring:
        if not self.format.scores_are_points:
            return usual
        side_size = 2 if self.format.changes_partners else usual.side_size
        return Scoring(usual.sport, side_size=side_size, unit="point", total=self.match_points)

    def points(self, scoring: Scoring) -> Points:
        if self.format.scores_are_points:
            return Points(scoring, per_score=1, for_results=False)
        close_win, close_loss = (
            None if isinstance(each, str) else each for each in (self.close_win_points, self.close_loss_points)
        )
        places = tuple(exact(float(each)) for each in split_list(self.place_points))
        return Points(
            scoring, self.draw_points, close_win, close_loss, self.points_per_score, places, self.best_results
        )


def points_of(ruleset: Ruleset) -> Points:
    """A knockout has no points, but adds up its scores in the same way."""
    settings = ruleset.kind_settings
    return settings.points(ruleset.scoring) if isinstance(settings, LeagueSettings) else Points(ruleset.scoring)


def ranks_per_match(ruleset: Ruleset) -> bool:
    """For a league or a knockout."""
    return isinstance(ruleset.kind_settings, LeagueSettings) and ruleset.kind_settings.ranks_per_match
