"""A chess tournament as a Tournament Report File, in the columns of FIDE's TRF16.

The site knows no FIDE ids, ratings, titles or federations, so those columns are blank.
"""

from collections.abc import Iterator, Mapping, Sequence

from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Competition
from league.core.rules.names import without_accents
from league.infra.db.reads import snapshot
from league.tournaments.queries.placings import Placings
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.tables import Turn, cards_of
from league.tournaments.rules.fixtures import format_of, is_drawn_by_round
from ratings.errors import Refused
from ratings.events import DRAW, LOSS, WIN

NAME_WIDTH = 33
# More rounds could give more points than their four columns hold.
MOST_ROUNDS = 99
RESULTS: Mapping[str, Mapping[float | None, str]] = {
    "match": {WIN: "1", DRAW: "=", LOSS: "0", None: " "},
    "forfeit": {WIN: "+", DRAW: "D", LOSS: "-", None: " "},
    "bye": {WIN: "U", DRAW: "H", LOSS: "Z"},
    "missed": {WIN: "F", DRAW: "H", LOSS: "Z"},
    "none": {None: "Z"},
}


def can_export_trf(tournament: Tournament) -> bool:
    ruleset = tournament.ruleset
    is_league = ruleset.mode == Competition.Mode.LEAGUE
    return is_league and tournament.is_drawn and not (ruleset.rates_teams or format_of(ruleset).changes_partners)


@snapshot()
def trf_export(competition: Competition) -> str:
    tournament = Tournament(competition)
    if not can_export_trf(tournament):
        raise Refused(_("A TRF file is for a Swiss or a round robin between players, once its draw is published."))
    if tournament.latest_round > MOST_ROUNDS:
        raise Refused(_("A TRF file can hold up to %(limit)s rounds.") % {"limit": MOST_ROUNDS})
    numbers = {pk: number for number, pk in enumerate(tournament.field, 1)}
    rows = sorted(Placings(tournament), key=lambda row: row.rank or len(numbers) + 1)
    # The format has no shared places.
    ranks = {row.player.pk: rank for rank, row in enumerate(rows, 1)}
    players = (
        _player(numbers[pk], tournament.players[pk].name, ranks[pk], turns, numbers)
        for pk, turns in cards_of(tournament, numbers).items()
    )
    return "".join(f"{line}\r\n" for line in (*_heading(tournament), *players))


def _heading(tournament: Tournament) -> Iterator[str]:
    competition = tournament.competition
    days = [timezone.localdate(game.at) for game in tournament.games if not game.is_scheduled]
    first, last = competition.starts_on or min(days, default=None), competition.ends_on or max(days, default=None)
    yield f"012 {without_accents(competition.name)}"
    yield from (f"{code} {day:%Y/%m/%d}" for code, day in (("042", first), ("052", last)) if day)
    yield f"062 {len(tournament.field)}"
    yield "092 Individual: " + ("Swiss-System" if is_drawn_by_round(tournament.ruleset) else "Round-Robin")


def _player(number: int, name: str, rank: int, turns: Sequence[Turn], numbers: Mapping[int, int]) -> str:
    """Accents are dropped, because programs that count bytes would otherwise read the wrong columns."""
    points = sum(turn.verdict or 0 for turn in turns)
    line = f"001 {number:4}".ljust(14) + without_accents(name)[:NAME_WIDTH]
    return f"{line:80}{points:4.1f} {rank:4}" + "".join(_round(turn, numbers) for turn in turns)


def _round(turn: Turn, numbers: Mapping[int, int]) -> str:
    against = "0000 -" if turn.opponent is None else f"{numbers[turn.opponent]:4} {'w' if turn.is_first else 'b'}"
    return f"  {against} {RESULTS[turn.kind][turn.verdict]}"
