"""A championship's tables."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from league.models import Ruling
from league.queries.tournaments.state import Tournament
from league.rules.formats import Round
from league.rules.tables import Record, Row, build_tables


def record_of(tournament: Tournament) -> Record:
    deductions: Counter[int] = Counter()
    for each in tournament.rulings_of(Ruling.Kind.DEDUCTION):
        deductions[each.player_id] += each.number
    drawings = groupby(tournament.rulings_of(Ruling.Kind.LOT), lambda lot: lot.at)
    left_behind = tournament.games_of(tournament.withdrawals)
    return Record(
        results=tournament.results.unsummed,
        summed=tournament.results.summed,
        look_up=tournament.results.look_up,
        groups=tournament.groups,
        unplayed=[game.pairing for game in left_behind if not tournament.counts(game) and len(game.player_ids) == 2],
        byes=[each.player_id for each in tournament.rulings_of(Ruling.Kind.BYE)],
        walkover=tournament.ruleset.outcomes[0],
        deductions=deductions,
        withdrawals=tournament.withdrawals,
        lots=[[lot.player_id for lot in sorted(lots, key=lambda lot: lot.number)] for _at, lots in drawings],
    )


def tables_of(tournament: Tournament) -> list[list[Row]]:
    return build_tables(record_of(tournament), tournament.ruleset.championship)


def unsplit_ties(tables: Sequence[Sequence[Row]]) -> list[list[int]]:
    """Each set of entrants who share a place."""
    runs = (list(run) for table in tables for _rank, run in groupby(table, lambda row: row.rank))
    return [[row.entrant for row in run] for run in runs if run[0].level]


def drawn_rounds(tournament: Tournament) -> list[Round]:
    """A Swiss so far."""
    byes = {each.number: each.player_id for each in tournament.rulings_of(Ruling.Kind.BYE)}
    pairings: dict[int, list[tuple[int, int]]] = {}
    for game in tournament.games:
        pairings.setdefault(game.round, []).append(game.pairing)
    return [Round(pairings[number], byes.get(number)) for number in sorted(pairings)]
