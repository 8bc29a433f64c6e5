"""Reading a competition's results in order, to find what is worth telling. Nothing here is about a loser."""

import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

import msgspec

from league.core.rules.results import verdicts
from ratings.events import WIN, Match, Side
from ratings.state import Cause, Entry, State, mean_rating
from ratings.systems.base import System, home_of

EDITION = 2
"""Raise it with any change to this module's results, and every competition is read again."""

UPSET_CHANCE = 0.2
"""The most that the winner of an upset can have had. Among four sides it is half of this, and so on."""
MATCHES_BEFORE_UPSET = 3
SETTLING_MATCHES = 5
"""A first win counts against someone who has played this many."""
STREAKS, STREAKS_THEN_EVERY = (5, 10, 15), 10
STREAK_WORTH_ENDING = 10
MILESTONES, MILESTONES_THEN_EVERY = (50, 100, 250, 500), 1000
MATCHES_TO_IMPROVE = 10
MATCHES_TO_GAIN_MOST = 2
LEADERS = 3


class Kind(StrEnum):
    """The most remarkable first."""

    CHAMPION = "champion"
    MOST_IMPROVED = "most_improved"
    UPSET = "upset"
    STREAK_ENDED = "streak_ended"
    STREAK = "streak"
    MILESTONE = "milestone"
    FIRST_WIN = "first_win"


class Earned(NamedTuple):
    kind: Kind
    player: int
    figure: int


class Record(msgspec.Struct, array_like=True, gc=False):
    """One player's season or week."""

    played: int = 0
    won: int = 0
    gained: int = 0
    streak: int = 0
    best_streak: int = 0
    wins: bytearray = msgspec.field(default_factory=bytearray)
    """A bit for each match, the first lowest."""
    last_win: int | None = None
    """Among the competition's own matches, which all of its readers may see."""

    def add(self, result: float, change: int) -> None:
        if not (bit := self.played % 8):
            self.wins.append(0)
        self.played += 1
        self.gained += change
        if result == WIN:
            self.wins[-1] |= 1 << bit
            self.won += 1
            self.streak += 1
            self.best_streak = max(self.best_streak, self.streak)
        else:
            self.streak = 0

    def improvement(self) -> int:
        """The share of wins in the second half less that in the first. Rating gained would just pick the champion."""
        if self.played < MATCHES_TO_IMPROVE:
            return 0
        first = self.played // 2
        won_later = (int.from_bytes(self.wins, "little") >> first).bit_count()
        return round(100 * (won_later / (self.played - first) - (self.won - won_later) / first))


Board = list[tuple[int, int]]
"""The leading players, each with their figure."""


class Summary(msgspec.Struct):
    matches: int
    players: int
    first_day: int
    last_day: int
    boards: dict[str, Board]


class Period(msgspec.Struct):
    """The season so far, or one week of it."""

    matches: int = 0
    first_day: int = 0
    last_day: int = 0
    records: dict[int, Record] = {}

    def count(self, day: int) -> None:
        self.matches += 1
        self.first_day, self.last_day = self.first_day or day, day

    def record_of(self, player: int) -> Record:
        return self.records.get(player) or self.records.setdefault(player, Record())

    def summary(self, **figures: Callable[[Record], int]) -> Summary:
        figures |= {"most_wins": lambda record: record.won, "most_played": lambda record: record.played}
        boards = {name: self._board(figure) for name, figure in figures.items()}
        return Summary(self.matches, len(self.records), self.first_day, self.last_day, boards)

    def _board(self, figure: Callable[[Record], int]) -> Board:
        best = heapq.nsmallest(LEADERS, ((-figure(record), player) for player, record in self.records.items()))
        return [(player, -negated) for negated, player in best if negated < 0]


class Story(msgspec.Struct):
    """All that is remembered between two results, so reading can carry on from a stored one."""

    season: Period = msgspec.field(default_factory=Period)
    week: Period = msgspec.field(default_factory=Period)
    monday: int = 0
    strengths: dict[int, State] = {}
    """Estimated from the results, in a competition that has no ratings."""

    def begin_week(self, monday: int) -> None:
        self.week, self.monday = Period(), monday

    def read(self, match: Match, entries: Sequence[Entry], system: System, *, is_own: bool) -> list[Earned]:
        """Move past a result. A walkover counts, as it does in the table, but nobody is praised for how it went."""
        results, earned = verdicts(match.sides), list[Earned]()
        if match.multiplier and WIN in results:
            earned += self._feats(match, match.sides[results.index(WIN)], entries, system)
        changes = {entry.player: entry.change for entry in entries if entry.cause == Cause.MATCH}
        self.season.count(match.day)
        self.week.count(match.day)
        for side, result in zip(match.sides, results, strict=True):
            for player in side.players:
                record, change = self.season.record_of(player), changes.get(player, 0)
                record.add(result, change)
                self.week.record_of(player).add(result, change)
                if result == WIN and is_own:
                    record.last_win = match.id
                if result == WIN and (record.streak in STREAKS or not record.streak % STREAKS_THEN_EVERY):
                    earned.append(Earned(Kind.STREAK, player, record.streak))
                if record.played in MILESTONES or not record.played % MILESTONES_THEN_EVERY:
                    earned.append(Earned(Kind.MILESTONE, player, record.played))
        return earned

    def season_summary(self) -> Summary:
        return self.season.summary(
            most_improved=Record.improvement,
            longest_streak=lambda record: record.best_streak if record.best_streak > 1 else 0,
        )

    def week_summary(self) -> Summary:
        return self.week.summary(most_gained=lambda each: each.gained if each.played >= MATCHES_TO_GAIN_MOST else 0)

    def _feats(self, match: Match, winner: Side, entries: Sequence[Entry], system: System) -> Iterator[Earned]:
        record_of = self.season.record_of
        beaten = [record_of(player) for side in match.sides if side is not winner for player in side.players]
        ended, chance = max([record.streak for record in beaten]), None
        if entries and all(record_of(player).played >= MATCHES_BEFORE_UPSET for player in winner.players):
            # A player's first entry is from before any decay, which the system takes off by itself.
            chance = upset_chance(system, match, winner, {entry.player: entry.before for entry in reversed(entries)})
        for player in winner.players:
            if chance:
                yield Earned(Kind.UPSET, player, chance)
            if ended >= STREAK_WORTH_ENDING:
                yield Earned(Kind.STREAK_ENDED, player, ended)
            # When a season is new, everybody's win is their first.
            if not record_of(player).won and any(record.played >= SETTLING_MATCHES for record in beaten):
                yield Earned(Kind.FIRST_WIN, player, 1)


def upset_chance(system: System, match: Match, winner: Side, before: Mapping[int, State]) -> int | None:
    """The winner's chance as a percentage, if it was small. Among many sides, the odds against each are added up."""
    own = [before[player] for player in winner.players]
    others = [[before[player] for player in side.players] for side in match.sides if side is not winner]
    if mean_rating(own) >= max(map(mean_rating, others)):
        return None
    home = home_of(match.sides) * (1 if winner is match.sides[0] else -1)
    expected = [system.chances(own, other, day=match.day, home=home).expected for other in others]
    chance = 1 / (1 + sum((1 - each) / each for each in expected)) if all(expected) else 0
    return max(1, round(100 * chance)) if chance <= UPSET_CHANCE * 2 / len(match.sides) else None


def monday_of(day: int) -> int:
    return day - (day - 1) % 7


def keeps_bookmark(number: int, latest: int) -> bool:
    """Bookmarks thin out with age, so there are few, and going back n results means reading about 3n at most."""
    return latest - number < 2 * (number & -number)
