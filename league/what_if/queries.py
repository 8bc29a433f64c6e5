"""Trying other rules on a season's history. Nothing is written."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import msgspec
from django.utils.translation import gettext as _

from league.core.models import Competition, Event
from league.core.queries.history import COLUMNS, from_row, in_order, particulars_of
from league.core.queries.moves import positions_of
from league.core.queries.rows import table_of
from league.core.queries.states import starting_ratings
from league.core.rules.accuracy import verdict_on
from league.core.rules.previews import Move, Position, moves_between
from league.core.rules.ruleset import Ruleset, own_settings
from league.infra.batches import Progress, portion, without_collecting
from league.infra.db.reads import raw_chunks, snapshot
from league.what_if.models import Findings, Table
from ratings import events as engine
from ratings.errors import Refused
from ratings.evaluation import Comparison, Trial, compare
from ratings.search import search
from ratings.state import States

TOP = 10
MOST_MOVES = 25
HELD_OUT = 0.2
FEWEST_MATCHES = 10
FINALISTS = 3


class Season:
    """One reading of a season, kept compressed (about 20 bytes a match) so that it can be folded again and again."""

    def __init__(self, competition: Competition) -> None:
        self._chunks: list[bytes] = []
        self.competition = competition
        self.split = 0
        """How many events come before the last fifth of the matches, which a search never sees."""
        with snapshot():
            competition.refresh_from_db()
            self.rules: Ruleset = competition.next_rules
            self._starts = starting_ratings(competition)
            earlier = competition.match_count - round(competition.match_count * HELD_OUT)
            for rows in raw_chunks(in_order(competition).filter(status__in=Event.COUNTED).values_list(*COLUMNS)):
                self._chunks.append(zlib.compress(msgspec.msgpack.encode(rows), level=1))
                for kind, status, *_rest in map(particulars_of, rows):
                    self.split += earlier > 0
                    earlier -= kind in Event.RESULTS and status == Event.Status.FINAL

    def events(self, progress: Progress | None = None) -> Iterator[engine.Event]:
        multipliers = self.rules.multipliers
        for done, chunk in enumerate(self._chunks):
            if progress:
                progress(done / len(self._chunks))
            for row in msgspec.msgpack.decode(zlib.decompress(chunk)):
                yield from_row(row, multipliers)

    def under(self, choice: Ruleset) -> Ruleset:
        """The season's rules, with another system or other settings."""
        return replace(self.rules, system=choice.system, settings=choice.settings)

    def trial(self, ruleset: Ruleset) -> Trial:
        """In another system, starting ratings keep their distance from the base."""
        system, starts = ruleset.engine, self._starts
        if ruleset.system != self.rules.system:
            offset = system.base - self.rules.engine.base
            starts = {pk: min(max(1, rating + offset), system.highest_rating) for pk, rating in starts.items()}
        differing = {name for name, value in ruleset.settings.items() if value != self.rules.settings.get(name)}
        # The season has accepted all of its results, and no searched setting decides which are allowed.
        allows_the_same = ruleset.system == self.rules.system and differing <= set(system.searched_settings)
        return Trial(system, States(system.base, starts), skips_checks=allows_the_same)


class Tuning(NamedTuple):
    rulesets: list[Ruleset]
    """In the order of the scorecards: the current rules, then each system's best and its defaults."""
    best: list[Ruleset]
    defaults: list[Ruleset]
    earlier: Comparison
    later: Comparison
    tried: int


@without_collecting()
def findings(season: Season, choices: Sequence[Ruleset], progress: Progress | None = None) -> Findings:
    rulesets = _distinct([season.rules, *map(season.under, choices)])
    trials = [season.trial(ruleset) for ruleset in rulesets]
    comparison = compare(trials, season.events(progress), season.split)
    tables = [
        positions_of(table_of(season.competition, trial.states, ruleset=ruleset))
        for ruleset, trial in zip(rulesets, trials, strict=True)
    ]
    summaries = [_summary(ruleset, tables[0], table) for ruleset, table in zip(rulesets, tables, strict=True)]
    return Findings(summaries, comparison, season.competition.revision, verdict_on(season.rules, season.events()))


def ranked_settings(season: Season, start: Ruleset, progress: Progress) -> list[Ruleset]:
    """Variations on `start`, best first, judged without a look at the last fifth of the matches."""
    losses = search(season.trial(start), season.events(), season.split, progress)
    return [start.with_settings({name: each.values()[name] for name in own_settings(type(each))}) for each in losses]


@without_collecting()
def tune(season: Season, systems: Sequence[str], progress: Progress) -> Tuning:
    if season.competition.match_count < FEWEST_MATCHES:
        raise Refused(_("It takes at least %(count)s matches to compare settings.") % {"count": FEWEST_MATCHES})
    rulesets, defaults, tried, steps = [season.rules], [], 0, len(systems) + 1
    for step, name in enumerate(systems):
        stock = season.under(Ruleset.choose(name))
        start = season.rules if name == season.rules.system else stock
        ranking = ranked_settings(season, start, portion(progress, step, steps))
        if not ranking:
            raise Refused(_("The %(name)s system can rate none of the earlier matches.") % {"name": name})
        # Only of what is searched: the other defaults might forbid some of this season's results.
        defaults.append(start.with_settings({each: stock.settings[each] for each in stock.engine.searched_settings}))
        rulesets += [*ranking[:FINALISTS], defaults[-1]]
        tried += len(ranking)
    rulesets = _distinct(rulesets)
    trials = [season.trial(ruleset) for ruleset in rulesets]
    events = season.events(portion(progress, len(systems), steps))
    earlier = compare(trials, islice(events, season.split))
    # In a long season the search saw only a stretch, so the full replay has the last word.
    ranked = sorted(zip(rulesets, earlier.cards, strict=True), key=lambda pair: pair[1].own.total_log_loss)
    best = [next(ruleset for ruleset, _card in ranked if ruleset.system == name) for name in systems]
    return Tuning(rulesets, best, defaults, earlier, compare(trials, events), tried)


def _distinct(rulesets: Sequence[Ruleset]) -> list[Ruleset]:
    return list({ruleset.engine: ruleset for ruleset in rulesets}.values())


def _summary(ruleset: Ruleset, current: list[Position], table: list[Position]) -> Table:
    moves = moves_between(current, table)
    largest = set(sorted(moves, key=_size, reverse=True)[:MOST_MOVES])
    return Table(ruleset, table[:TOP], [move for move in moves if move in largest], len(moves))


def _size(move: Move) -> tuple[float, int]:
    """How large a move is. Places outrank points, as systems' scales differ, and places near the top count for more."""
    old, new = move
    if not (old and new):
        return 0, 0
    return max(old.rank / new.rank, new.rank / old.rank) if old.rank and new.rank else 1, abs(new.rating - old.rating)
