"""A week, a season, and one player's season, put together from what the worker has stored."""

from collections.abc import Iterable
from datetime import date, timedelta
from itertools import groupby
from typing import NamedTuple

from django.db.models import OuterRef, QuerySet
from django.utils import timezone

from league.core.models import Competition, Player
from league.core.queries.calendar import EARLIEST_DAY, end_of, start_of
from league.core.queries.competitions import cached_by_revision
from league.core.queries.kinds import kind_of
from league.core.queries.links import shown_sources
from league.core.queries.permissions import takes_part
from league.core.queries.profiles import Profile, profile
from league.core.queries.rows import Row
from league.core.queries.standings import Standings, standings_of
from league.stories.models import Chronicle, Week
from league.stories.queries.awards import Honour, awards_in, best_first, greatest_upsets, honours
from league.stories.rules import LEADERS, Summary, monday_of

MOST_AWARDS = 30


class Figures(NamedTuple):
    matches: int
    players: int
    first_day: date
    last_day: date
    boards: dict[str, list[tuple[Player, int]]]

    @classmethod
    def of(cls, summary: Summary) -> "Figures":
        named = Player.objects.in_bulk({pk for board in summary.boards.values() for pk, _figure in board})
        boards = {
            name: [(named[pk], figure) for pk, figure in board if pk in named] for name, board in summary.boards.items()
        }
        days = date.fromordinal(summary.first_day), date.fromordinal(summary.last_day)
        return cls(summary.matches, summary.players, *days, boards)


class WeekRecap(NamedTuple):
    competition: Competition
    monday: date
    figures: Figures | None
    """`None` if it had no result."""
    awards: list[Honour]

    @property
    def sunday(self) -> date:
        return self.monday + timedelta(days=6)


class SeasonRecap(NamedTuple):
    figures: Figures | None
    leaders: list[Row]
    champions: list[Player]
    upsets: list[Honour]


class PlayerRecap(NamedTuple):
    row: Row
    profile: Profile
    awards: list[Honour]


def week_of(day: date) -> date:
    return date.fromordinal(monday_of(day.toordinal()))


def has_week(monday: date) -> bool:
    """Whether the week has begun, and is one that a match could be dated in."""
    return week_of(EARLIEST_DAY) <= monday <= timezone.localdate()


def entrants_of(competition: Competition) -> QuerySet[Player]:
    return Player.objects.filter(takes_part(competition=competition, player=OuterRef("pk")))


def week_recap(competition: Competition, monday: date, visible: QuerySet[Competition]) -> WeekRecap:
    week = Week.objects.filter(competition=competition, monday=monday).first()
    awards = awards_in(competition, visible).filter(at__range=(start_of(monday), end_of(monday + timedelta(days=6))))
    found = best_first(honours(awards, [competition], MOST_AWARDS))
    return WeekRecap(competition, monday, Figures.of(week.summary) if week else None, found)


def season_recap(competition: Competition, visible: QuerySet[Competition]) -> SeasonRecap:
    summary = Chronicle.objects.filter(competition=competition).values_list("summary", flat=True).first()
    if not (summary and summary.matches):
        return SeasonRecap(None, [], [], [])
    leaders = cached_by_revision(competition, lambda: _leaders(competition), "recap leaders")
    upsets = greatest_upsets(awards_in(competition, visible), competition, LEADERS)
    return SeasonRecap(Figures.of(summary), leaders, _champions(competition, leaders), upsets)


def player_recap(competition: Competition, player: Player, visible: QuerySet[Competition]) -> PlayerRecap | None:
    """`None` unless they have a result there."""
    row = standings_of(competition).of([player.pk]).get(player.pk)
    if not (row and row.state.played):
        return None
    theirs = awards_in(competition, visible).filter(player=player)
    found = best_first([*honours(theirs, [competition], MOST_AWARDS), *greatest_upsets(theirs, competition, 1)])
    best_of_each_kind = [next(group) for _kind, group in groupby(found, lambda each: each.kind)]
    return PlayerRecap(row, profile(player, competition, shown_sources(competition, visible)), best_of_each_kind)


def champions_of(competition: Competition) -> list[Player]:
    return _champions(competition, _leaders(competition))


def _leaders(competition: Competition) -> list[Row]:
    if competition.is_rated:
        return [row for row in Standings(competition).top(LEADERS) if row.rank]
    return kind_of(competition).leaders(competition, LEADERS)


def _champions(competition: Competition, leaders: Iterable[Row]) -> list[Player]:
    """Nobody is champion for winning one of several groups, or a league that leads to play-offs."""
    firsts = [row for row in leaders if row.rank == 1 and row.state.won and not getattr(row, "still_in", False)]
    has_groups = len({getattr(row, "group", "") for row in firsts}) > 1
    if not competition.is_finished or has_groups:
        return []
    leads_on = not competition.is_rated and kind_of(competition).leads_to_play_offs(competition)
    return [] if leads_on else [row.player for row in firsts]
