"""Playing out the rest of a league. Its own rules add up the points, break the ties and pair the rounds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, zip_longest
from math import inf
from typing import NamedTuple

from league.core.rules.results import Outcome
from league.forecasts.rules.chances import Dice, Pairing
from league.forecasts.rules.simulation import Aim, Goal, Run
from league.tournaments.rules.formats import Round
from league.tournaments.rules.formats.seeding import qualifying_order
from league.tournaments.rules.tables import LeagueSettings, Record, Result, Row, Totals, build_tables
from league.tournaments.rules.tables.record import Circles
from ratings.events import DRAW, LOSS, WIN, Score, Side, duel_result, players_of

LATEST_SCORELINES = 200
# Pairing a larger field by the format's own rules takes too long to repeat thousands of times.
LARGEST_FIELD_PAIRED_IN_FULL = 16

WORK_OF_A_MATCH, WORK_OF_A_ROW, WORK_OF_A_LOOK_UP, WORK_OF_A_PAIR = 4, 25, 12, 4

Kind = tuple[Outcome, Score]
"""What totals are kept apart by."""
Index = Mapping[int, Iterable[int]]
"""For each entrant, the numbers of their matches."""


class Scoreline(NamedTuple):
    """How a match between anyone might end, and what that adds to each side's totals."""

    result: Result
    shares: Sequence[tuple[Kind, Sequence[Score]]]

    def between(self, pairing: Pairing) -> Result:
        first, second = self.result.sides
        return Result(None, (Side(pairing.first, *first[1:]), Side(pairing.second, *second[1:])), self.result.outcome)


@dataclass(frozen=True)
class RestOfLeague:
    settings: LeagueSettings
    record: Record
    """Its `look_up` is never called."""
    outcomes: Sequence[Outcome]
    played: Sequence[Result]
    """Those that the record has summed, oldest first."""
    fixtures: Sequence[Pairing]
    is_closed: bool = True
    """Whether nothing can be played but the fixtures and the rounds that are left."""
    play_off_places: int = 0
    rounds: Sequence[Round] = ()
    """So far, in a league that is drawn round by round."""
    rounds_left: int = 0

    @property
    def aims(self) -> list[Aim]:
        groups = self.record.groups
        contending = {
            Goal.TITLE: groups[:1] if self.settings.format.has_ranked_groups else groups,
            Goal.PROMOTION: [group for group, places in zip(groups, self.promoted, strict=True) if places],
            Goal.PLAY_OFFS: groups if self.play_off_places else [],
        }
        return [(goal, who) for goal in Goal for group in contending[goal] for who in group]

    @cached_property
    def promoted(self) -> list[int]:
        return self.settings.format.count_promoted([len(group) for group in self.record.groups])

    def play(self, dice: Dice) -> Run:
        season = _Season(self)
        season.play(self.fixtures, dice)
        for _number in range(self.rounds_left):
            season.play_next_round(dice)

        # Those whom nothing separates draw lots, within a group and between groups.
        chance = dice.random.random
        tables = [sorted(table, key=lambda row: (row.rank or inf, chance())) for table in season.tables(self.settings)]
        achieved = [(Goal.TITLE, table[0].entrant) for table in tables if table[0].rank]
        for number, table in enumerate(tables):
            going_up = _contenders(table)[: self.promoted[number]]
            achieved += [(Goal.PROMOTION, row.entrant) for row in going_up]
        if self.play_off_places:
            through = qualifying_order(dice.random.sample(tables, len(tables)))[: self.play_off_places]
            achieved += [(Goal.PLAY_OFFS, who) for who, _position in through]
        return Run(achieved, season.work, {row.entrant: row.points for table in tables for row in table})

    def settled(self) -> dict[Aim, bool]:
        tables = _Season(self).tables(self.settings)
        found = {(goal, who): False for who in self.record.withdrawals for goal in (Goal.PROMOTION, Goal.PLAY_OFFS)}
        found |= {(Goal.TITLE, who): False for who in self.record.annulled}
        if not self.is_closed:
            return found
        # The play-offs take whole positions, such as every runner-up, and then the best from the next position.
        taken = list(accumulate(sum(map(bool, rows)) for rows in zip_longest(*map(_contenders, tables))))
        safe = sum(count <= self.play_off_places for count in taken)
        possible = safe + (self.play_off_places not in (0, *taken))
        for number, table in enumerate(tables):
            reach, promoted = self._reach(table), self.promoted[number]
            contenders = {row.entrant: reach[row.entrant] for row in _contenders(table)}
            found |= _settled(Goal.TITLE, reach, 1, 1)
            found |= _settled(Goal.PROMOTION, contenders, promoted, promoted)
            found |= _settled(Goal.PLAY_OFFS, contenders, safe, possible)
        return found

    def _reach(self, table: Sequence[Row]) -> dict[int, tuple[float, float]]:
        """The worst and the best that each entrant can end with, as figures in which higher is better."""
        rows = [row for row in table if row.entrant not in self.record.annulled]
        left = {row.entrant: self._matches_left[row.entrant] + self.rounds_left * (not row.withdrawn) for row in rows}
        if not any(left.values()):
            return {row.entrant: (-row.rank, -row.rank) if row.rank else (-inf, -inf) for row in rows}
        if self.settings.ranks_per_match:
            return dict.fromkeys(left, (-inf, inf))
        least, most = self.settings.points(self.record.scoring).range(self.outcomes)
        if self.rounds_left and not isinstance(bye := self.settings.bye_points, str):
            least, most = min(least, bye), max(most, bye)
        # A fixture that is never played earns nothing.
        gains = min(0, least), max(0, most)

        def after(row: Row, gain: float) -> float:
            return round(row.points + left[row.entrant] * gain, 3) if left[row.entrant] else row.points

        return {row.entrant: (after(row, gains[0]), after(row, gains[1])) for row in rows}

    @cached_property
    def _matches_left(self) -> Counter[int]:
        return Counter(who for each in self.fixtures for who in (*each.first, *each.second))

    @cached_property
    def scorelines(self) -> dict[float, list[Scoreline]]:
        """By the first side's result. Tie-breaks and bonus points need scores, so the league's own are borrowed."""
        usual = [each for each in self.played if len(each.sides) == 2 and not each.is_forfeit][-LATEST_SCORELINES:]
        found: dict[float, list[Scoreline]] = {WIN: [], DRAW: [], LOSS: []}
        for result in usual:
            for first, second in (result.sides, result.sides[::-1]):
                found[duel_result(first, second)].append(self._scoreline(first, second, result.outcome))
        outcome = max(self.outcomes, key=lambda each: each.counts)
        return {
            verdict: found[verdict] or [self._scoreline(Side((), first), Side((), second), outcome)]
            for verdict, first, second in ((WIN, 1, 2), (DRAW, 1, 1), (LOSS, 2, 1))
        }

    def _scoreline(self, first: Side, second: Side, outcome: Outcome) -> Scoreline:
        result = Result(None, (first._replace(players=(0,)), second._replace(players=(1,))), outcome)
        totals = Totals(self.settings.points(self.record.scoring)).add([result])
        return Scoreline(result, [((outcome, worth), counts) for _side, outcome, worth, counts in totals])

    @cached_property
    def index_of_played(self) -> Index:
        index = defaultdict(list)
        for number, result in enumerate(self.played):
            for who in players_of(result.sides):
                index[who].append(number)
        return index


class _Season:
    """One way in which the league might go on."""

    def __init__(self, league: RestOfLeague) -> None:
        self.league, self.work = league, 0
        self.rounds, self.byes = list(league.rounds), list(league.record.byes)
        self.matches: list[tuple[Pairing, Scoreline]] = []
        self.index: defaultdict[int, list[int]] = defaultdict(list)
        self.shares: defaultdict[tuple[int, Kind], list[Sequence[Score]]] = defaultdict(list)
        self.shares.update(((who, (outcome, worth)), [counts]) for who, outcome, worth, counts in league.record.summed)

    def play(self, pairings: Sequence[Pairing], dice: Dice) -> None:
        scorelines, chance = self.league.scorelines, dice.random.random
        for number, (pairing, verdict) in enumerate(zip(pairings, dice.play(pairings), strict=True), len(self.matches)):
            choices = scorelines[verdict]
            scoreline = choices[int(chance() * len(choices))]
            self.matches.append((pairing, scoreline))
            first, second = scoreline.shares
            for side, (kind, counts) in (pairing.first, first), (pairing.second, second):
                for who in side:
                    self.shares[who, kind].append(counts)
                    self.index[who].append(number)
        self.work += WORK_OF_A_MATCH * len(pairings)

    def play_next_round(self, dice: Dice) -> None:
        settings, record = self.league.settings, self.league.record
        [field] = record.groups
        if (size := len(field) - len(record.withdrawals)) < 2:
            return
        if size <= LARGEST_FIELD_PAIRED_IN_FULL:
            [table] = self.tables(settings)
            [(_entrants, [drawn])] = settings.format.draw(field, table, self.rounds)
            self.work += WORK_OF_A_PAIR * size**2
        else:
            [table] = self.tables(replace(settings, tiebreaks=""))
            drawn = _pair_quickly(table, self.rounds)
        self.rounds.append(drawn)
        self.byes += [] if drawn.idle is None else [drawn.idle]
        self.play([Pairing((home,), (away,)) for home, away in drawn.pairings], dice)

    def tables(self, settings: LeagueSettings) -> list[list[Row]]:
        summed = [(who, *kind, list(map(sum, zip(*each, strict=True)))) for (who, kind), each in self.shares.items()]
        record = replace(self.league.record, summed=summed, look_up=self._look_up, byes=self.byes)
        self.work += WORK_OF_A_ROW * (4 + max(len(summed), sum(map(len, record.groups))))
        return build_tables(record, settings)

    def _look_up(self, circles: Circles, least: int) -> list[Result]:
        found = [self.league.played[number] for number in _among(self.league.index_of_played, circles, least)]
        for number in _among(self.index, circles, least):
            pairing, scoreline = self.matches[number]
            found.append(scoreline.between(pairing))
        self.work += WORK_OF_A_LOOK_UP * len(found)
        return found


def _among(index: Index, circles: Circles, least: int) -> list[int]:
    """The matches in which at least so many of one circle played."""
    found = set()
    for circle in circles:
        present: Counter[int] = Counter()
        for who in circle:
            present.update(index.get(who, ()))
        found |= {number for number, count in present.items() if count >= least}
    return sorted(found)


def _pair_quickly(table: Sequence[Row], earlier: Sequence[Round]) -> Round:
    """Much as a Swiss would: the top half of those on equal points meet the bottom half, and nobody meets twice."""
    rows = [row for row in table if not row.withdrawn]
    met = {pair for each in earlier for home, away in each.pairings for pair in ((home, away), (away, home))}
    idle = None
    if len(rows) % 2:
        rows.remove(resting := min(reversed(rows), key=lambda row: row.byes))
        idle = resting.entrant
    waiting: list[int] = []
    for points in dict.fromkeys(row.points for row in rows):
        level = [row.entrant for row in rows if row.points == points]
        half = (len(level) + 1) // 2
        waiting += [who for pair in zip_longest(level[:half], level[half:]) for who in pair if who is not None]
    pairings: list[tuple[int, int]] = []
    while waiting:
        who = waiting.pop(0)
        waiting.remove(opponent := next((each for each in waiting if (who, each) not in met), waiting[0]))
        pairings.append((who, opponent) if (len(pairings) + len(earlier)) % 2 else (opponent, who))
    return Round(pairings, idle)


def _contenders(table: Sequence[Row]) -> list[Row]:
    return [row for row in table if not row.withdrawn]


def _settled(
    goal: Goal, reach: Mapping[int, tuple[float, float]], safe: int, possible: int
) -> Iterator[tuple[Aim, bool]]:
    """Who must finish within the first `safe` places, and who cannot finish within the first `possible`."""
    for who, (worst, best) in reach.items():
        others = [each for other, each in reach.items() if other != who]
        if sum(their_worst > best for their_worst, _best in others) >= possible:
            yield (goal, who), False
        elif sum(their_best >= worst for _worst, their_best in others) < safe:
            yield (goal, who), True
