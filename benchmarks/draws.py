"""Times the pure part of large draws: python -m benchmarks.draws"""

from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from time import process_time

from league.rules.formats import (
    Bracket,
    BracketSettings,
    Decision,
    Round,
    count_swiss_rounds,
    draw_round_robin,
    lay_out,
    pair_swiss_round,
    seed_from_tables,
)
from league.rules.ruleset import Outcome
from league.rules.tables import ChampionshipSettings, Record, Result, build_tables
from ratings.events import Side, places_from_scores

WIN = Outcome(1, "Win")


@contextmanager
def timed(label: str) -> Iterator[None]:
    start = process_time()
    yield
    print(f"{label:<58}{(process_time() - start) * 1000:8.0f} ms of CPU")


def play(drawn: Round, random: Random) -> Iterator[Result]:
    for pairing in drawn.pairings:
        scores = [random.randrange(5), random.randrange(5)]
        sides = zip(pairing, places_from_scores(scores), scores, strict=True)
        yield Result(None, [Side((entrant,), place, score) for entrant, place, score in sides], WIN)


def time_swiss(size: int, random: Random) -> None:
    settings = ChampionshipSettings(fixtures="swiss", tiebreaks="buchholz,head_to_head")
    rounds: list[Round] = []
    results: list[Result] = []
    for number in range(1, count_swiss_rounds(size, settings) + 1):
        byes = [each.idle for each in rounds if each.idle is not None]
        with timed(f"Swiss of {size}, round {number}: table and pairing"):
            [table] = build_tables(Record(results, [range(size)], byes=byes), settings)
            rounds.append(pair_swiss_round(table, rounds))
        results += play(rounds[-1], random)


def time_groups_and_bracket(size: int, random: Random) -> None:
    settings = ChampionshipSettings(fixtures="round_robin", groups=size // 8)
    with timed(f"{size} in groups of 8: draw"):
        groups = draw_round_robin(range(size), settings)
    results = [result for group in groups for each in group.rounds for result in play(each, random)]
    with timed(f"{size} in groups of 8: tables"):
        tables = build_tables(Record(results, [group.entrants for group in groups]), settings)
    with timed(f"{size} seeded from those groups"):
        seeds = seed_from_tables(tables)

    with timed(f"Double elimination of {size}: draw and layout"):
        bracket = Bracket(seeds, BracketSettings(elimination="double"))
        lay_out(bracket)
    decisions: dict[str, Decision] = {}
    while ready := bracket.ready:
        decisions |= {tie.node.id: Decision(frozenset(tie.entrants), random.choice(tie.entrants)) for tie in ready}
        bracket = Bracket(seeds, bracket.settings, decisions)
    with timed(f"Double elimination of {size}, played out: state and layout"):
        lay_out(Bracket(seeds, bracket.settings, decisions))
    with timed(f"Double elimination of {size}: what a correction undoes"):
        bracket.undone_by("W1-1", None)


if __name__ == "__main__":
    time_swiss(500, Random(1))
    time_groups_and_bracket(1024, Random(1))
