"""A league's tables, and each entrant's results round by round, as on a chess tournament's wall chart."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from league.core.rules.results import is_double_forfeit, verdicts
from league.tournaments.models import Ruling
from league.tournaments.queries.games import Game
from league.tournaments.queries.state import Tournament
from league.tournaments.rules.formats import Round
from league.tournaments.rules.tables import LeagueSettings, Record, Row, build_tables
from ratings.events import DRAW, LOSS, WIN

VERDICTS: dict[str, float] = {Ruling.Worth.NOTHING: LOSS, Ruling.Worth.DRAW: DRAW, Ruling.Worth.WIN: WIN}


def record_of(tournament: Tournament) -> Record:
    deductions: Counter[int] = Counter()
    for each in tournament.rulings_of(Ruling.Kind.DEDUCTION):
        deductions[each.player_id] += each.number
    drawings = groupby(tournament.rulings_of(Ruling.Kind.LOT), lambda lot: lot.at)
    left_behind = tournament.games_of({*tournament.withdrawals, *(pk for pk, _round in tournament.missed)})
    return Record(
        results=tournament.results.unsummed,
        summed=tournament.results.summed,
        look_up=tournament.results.look_up,
        groups=tournament.groups,
        no_shows=[
            (game.pairing, away)
            for game in left_behind
            if (away := tournament.forfeiters(game)) and len(game.player_ids) == 2
        ],
        missed=[
            (pk, VERDICTS[why.worth])
            for (pk, number), why in tournament.missed.items()
            if number <= tournament.latest_round
        ],
        byes=[each.player_id for each in tournament.byes],
        walkover=tournament.ruleset.outcomes[0],
        deductions=deductions,
        withdrawals=tournament.withdrawals,
        lots=[[lot.player_id for lot in sorted(lots, key=lambda lot: lot.number)] for _at, lots in drawings],
        scoring=tournament.ruleset.scoring,
    )


def tables_of(tournament: Tournament) -> list[list[Row]]:
    return build_tables(record_of(tournament), LeagueSettings.of(tournament.ruleset))


def unsplit_ties(tables: Sequence[Sequence[Row]]) -> list[list[int]]:
    """Each set of entrants who share a place."""
    runs = (list(run) for table in tables for _rank, run in groupby(table, lambda row: row.rank))
    return [[row.entrant for row in run] for run in runs if run[0].level]


def drawn_rounds(tournament: Tournament) -> list[Round]:
    """A Swiss so far."""
    byes = {each.number: each.player_id for each in tournament.byes}
    gifts = [key for key, why in tournament.missed.items() if why.worth == Ruling.Worth.WIN]
    rounds: dict[int, list[Game]] = {}
    for game in tournament.games:
        rounds.setdefault(game.round, []).append(game)
    return [
        Round(
            [game.pairing for game in games],
            byes.get(number),
            won_by_forfeit=[
                *(pk for game in games for pk in _winners_by_forfeit(tournament, game)),
                *(pk for pk, missed in gifts if missed == number),
            ],
            forfeited=[game.pairing for game in games if is_unplayed(tournament, game)],
        )
        for number, games in sorted(rounds.items())
    ]


def is_unplayed(tournament: Tournament, game: Game) -> bool:
    """Whether it was forfeited in any way."""
    if game.is_scheduled:
        return tournament.is_forfeited(game)
    return tournament.ruleset.outcome(game.outcome_id or 0).is_forfeit or is_double_forfeit(game.sides)


def _winners_by_forfeit(tournament: Tournament, game: Game) -> list[int]:
    if not tournament.annulled.isdisjoint(game.player_ids):
        return []
    if tournament.is_forfeited(game):
        return [pk for pk in game.pairing if pk not in tournament.forfeiters(game)]
    is_forfeit = tournament.ruleset.outcome(game.outcome_id or 0).is_forfeit
    return [pk for pk, verdict in zip(game.pairing, verdicts(game.sides), strict=True) if is_forfeit and verdict == WIN]


class Turn(NamedTuple):
    """What one entrant did in one round."""

    kind: Literal["match", "forfeit", "bye", "missed", "none"]
    verdict: float | None = None
    """`WIN`, `DRAW` or `LOSS`, or for a round without an opponent whichever it is worth. `None` until it counts."""
    opponent: int | None = None
    is_first: bool = False
    """At home, or with White."""
    match: int | None = None


def cards_of(tournament: Tournament, players: Collection[int]) -> dict[int, list[Turn]]:
    """A turn for every round so far, in a drawn league whose matches have one entrant on each side."""
    turns = {key: Turn("missed", VERDICTS[why.worth]) for key, why in tournament.missed.items()}
    turns |= {(each.player_id, each.number): Turn("bye", _worth_of_a_bye(tournament)) for each in tournament.byes}
    for game in tournament.games_of(players) if len(players) == 1 else tournament.games:
        kind: Literal["match", "forfeit"] = "forfeit" if is_unplayed(tournament, game) else "match"
        (home, away), (first, second) = game.pairing, _verdicts(tournament, game)
        turns[home, game.round] = Turn(kind, first, away, True, game.id)
        turns[away, game.round] = Turn(kind, second, home, False, game.id)
    rounds = range(1, tournament.latest_round + 1)
    return {pk: [turns.get((pk, number), Turn("none")) for number in rounds] for pk in players}


def _verdicts(tournament: Tournament, game: Game) -> list[float | None]:
    if away := tournament.forfeiters(game):
        return [LOSS if pk in away else WIN for pk in game.pairing]
    return [*verdicts(game.sides)] if tournament.counts(game) else [None, None]


def _worth_of_a_bye(tournament: Tournament) -> float:
    settings = LeagueSettings.of(tournament.ruleset)
    if isinstance(settings.bye_points, str) or settings.bye_points > settings.draw_points:
        return WIN
    return DRAW if settings.bye_points else LOSS
