"""Turn a table with a row for each player into tables with a row for each match."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise, zip_longest
from operator import attrgetter

from league.core.rules.names import LINE_UP_SEPARATOR, name_key
from league.importing.rules.sheets.draft import ROWS_TO_SHOW_A_HABIT, share
from league.importing.rules.sheets.errors import BadCell, BadRows, printable
from league.importing.rules.sheets.grid import Row
from league.importing.rules.sheets.headings import names_a_decider
from league.importing.rules.sheets.scores import (
    RETIRED,
    WALKED_OVER,
    looks_like_number,
    read_number,
    read_numbers,
    read_place,
)
from league.importing.rules.sheets.sheet import Reason, Winner
from league.importing.rules.sheets.table import SURVEYED_ROWS, DerivedTable, Table
from league.importing.rules.sheets.vocabulary import NO, VERDICTS, YES, plain
from league.infra.text import guard_formula, unguard_formula
from ratings.events import MAX_SIDES, exact
from ratings.translation import gettext as _

RARE = 0.1
HABIT = 0.4

Key = tuple[str, tuple[str, ...]]
"""A match's number and date."""


@dataclass(slots=True)
class Side:
    players: list[str] = field(default_factory=list)
    score: str = ""
    place: str = ""
    verdict: str = ""
    extras: tuple[str, ...] = ()


@dataclass(slots=True)
class Match:
    row: int
    number: str
    when: tuple[str, ...]
    outcome: str = ""
    is_spoilt: bool = False
    sides: dict[str, Side] = field(default_factory=dict)


def group_players(table: Table, errors: BadRows, notes: list[str]) -> list[Table]:
    """A table of the matches between two sides, and one of the others if there are any."""
    extras = _possible_deciders(table)
    if adds_up := _has_personal_scores(table):
        notes.append(_("Teammates' scores were added up."))
    gathered = _gather(table, extras, errors, adds_up=adds_up)
    table.passed_over.update(
        {each.row: Reason.SPOILT for each in gathered if each.is_spoilt and each.row not in errors.rows}
    )
    matches = [each for each in gathered if not each.is_spoilt]
    many = [each for each in matches if 2 < len(each.sides) <= MAX_SIDES]
    # Among matches of two sides, a rare one with more has a mistyped number.
    if len(many) < len(matches) * RARE and not (table.scoring.many_sides or "place" in table.fields):
        many = []
    for match in matches:
        if len(match.sides) != 2 and not (many and 2 < len(match.sides) <= MAX_SIDES):
            message = (
                _("A match needs from 2 to %(limit)s sides, and this has %(count)s: %(sides)s.")
                if many
                else _("A match needs two sides, and this has %(count)s: %(sides)s.")
            )
            message %= {"count": len(match.sides), "limit": MAX_SIDES, "sides": printable(", ".join(match.sides))}
            errors.add(
                match.row, _heading(table, "match" if "match" in table.fields else "played_at"), match.number, message
            )
    duels = _duels(table, [each for each in matches if len(each.sides) == 2], extras)
    return [duels, _free_for_alls(table, many)] if many else [duels]


def _heading(table: Table, name: str) -> str:
    return table.headings[table.fields[name][0]] if name in table.fields else name


def _line_up(side: Side) -> str:
    return guard_formula(f" {LINE_UP_SEPARATOR} ".join(side.players))


def _free_for_alls(table: Table, matches: list[Match]) -> Table:
    width, rows = max(len(each.sides) for each in matches), []
    for match in matches:
        sides = [*match.sides.values(), *[Side()] * (width - len(match.sides))]
        winners = [_line_up(side) for label, side in match.sides.items() if _claims_the_win(label, side)]
        cells = [*map(_line_up, sides), *(each.score for each in sides), *(each.place for each in sides)]
        said = "+".join(winners) or next((each.verdict for each in sides if each.verdict), "")
        rows.append((match.row, [*cells, said, match.outcome, *match.when]))
    sources = [*["player"] * width, *["team_score"] * width, *["place"] * width, "winner", "outcome"]
    header = [_heading(table, each) for each in sources] + [
        table.headings[i] for i in table.fields.get("played_at", ())
    ]
    sources += ["played_at"] * (len(header) - len(sources))
    renamed = {"player": "entrants", "team_score": "entrant_scores"}
    fields = {
        renamed.get(name, name): [index for index, each in enumerate(sources) if each == name]
        for name in table.fields.keys() & sources
    }
    return DerivedTable(header, rows, fields=fields, scoring=table.scoring)


def _claims_the_win(label: str, side: Side) -> bool:
    is_named = name_key(side.verdict) in (label, *map(name_key, side.players))
    return is_named or own_result(side.verdict) == Winner.A


def _duels(table: Table, matches: list[Match], extras: list[int]) -> Table:
    rows: list[Row] = []
    for match in matches:
        a, b = match.sides.values()
        winner = _winner(match, a.verdict, b.verdict)
        if (first := read_place(a.place)) and (second := read_place(b.place)):
            winner = _as_written(Winner.by_places(first, second))
        deciders = [_decider(match, *texts) for texts in zip(a.extras, b.extras, strict=True)]
        rows.append(
            (match.row, [_line_up(a), _line_up(b), a.score, b.score, winner, match.outcome, *match.when, *deciders])
        )

    sources = {
        "side_a": "player",
        "side_b": "player",
        "score_a": "team_score",
        "score_b": "team_score",
        "winner": "place" if "place" in table.fields else "winner",
        "outcome": "outcome",
    }
    header = [_heading(table, source) for source in sources.values()]
    fields = {name: [index] for index, (name, source) in enumerate(sources.items()) if source in table.fields}
    if when := table.fields.get("played_at"):
        fields["played_at"] = [len(header) + position for position in range(len(when))]
        header += [table.headings[index] for index in when]
    if mapped := table.fields.get("decider"):
        fields["decider"] = [len(header) + extras.index(index) for index in mapped]
    return DerivedTable(
        header + [table.headings[index] for index in extras], rows, fields=fields, scoring=table.scoring
    )


def _possible_deciders(table: Table) -> list[int]:
    """The columns without another use that some rows leave empty."""
    used = {index for columns in table.fields.values() for index in columns}
    return [*table.fields.get("decider", ())] + [
        index
        for index, heading in enumerate(table.header)
        if index not in used
        and (names_a_decider(heading) or any(cells[index].strip() in ("", "0", "-") for cells in table.first_rows))
    ]


def own_result(text: str) -> str | None:
    """How a row's own side did, as in W, yes or Win (13-10)."""
    word = plain(text.partition("(")[0])
    return VERDICTS.get(word) or ("a" if word in YES else "b" if word in NO else None)


def players_a_game(names: list[str]) -> int:
    """Rows that share a day or a number are several games only if the same people played each. Otherwise 0."""
    cast = set(names)
    return len(cast) * all({*names[start : start + len(cast)]} == cast for start in range(0, len(names), len(cast)))


def is_written_once(numbers: list[str]) -> bool:
    """Whether only the first row of each match has its number."""
    return share(not each for each in numbers) >= HABIT and not any(a and a == b for a, b in pairwise(numbers))


def _numbered(table: Table) -> Iterator[tuple[int, list[str], Key]]:
    """Each row with what tells its match from the others. Numbering may start afresh each day."""
    column, dates = table.fields.get("match", ()), table.fields.get("played_at", ())
    # Only a match's first row need carry the date, and its number too if that is the sheet's habit.
    is_once = bool(column) and is_written_once([cells[column[0]].strip() for cells in table.first_rows])
    days: dict[str, tuple[str, ...]] = {}
    number = ""
    for row, cells in table:
        when = tuple(cells[index].strip() for index in dates)
        written = cells[column[0]].strip() if column else ""
        if written or not is_once or (any(when) and when != days.get(number)):
            number = written or "–" * is_once
        if any(when) or number not in days:
            days[number] = when
        yield row, cells, (number, days[number])


def _has_personal_scores(table: Table) -> bool:
    """Whether teammates mostly have different scores, which then add up to their side's."""
    if not {"team", "team_score"} <= table.fields.keys():
        return False
    team, score = table.fields["team"][0], table.fields["team_score"][0]
    scores: defaultdict[tuple[Key, str], set[str]] = defaultdict(set)
    for _row, cells, key in islice(_numbered(table), SURVEYED_ROWS):
        scores[key, name_key(cells[team])] |= {cells[score].strip()} - {""}
    return len(scores) > ROWS_TO_SHOW_A_HABIT and share(len(each) > 1 for each in scores.values()) >= HABIT


def _gather(table: Table, extras: list[int], errors: BadRows, *, adds_up: bool) -> list[Match]:
    def cell(name: str) -> str:
        return cells[table.fields[name][0]].strip() if name in table.fields else ""

    def complain(name: str, message: str) -> None:
        errors.add(row, table.headings[table.fields[name][0]], cell(name), message)

    games: dict[Key, list[Match]] = {}
    for row, cells, key in _numbered(table):
        player, score = cell("player"), cell("team_score")
        if not (player or score):
            table.passed_over[row] = Reason.REMARK
            continue
        if "match" in table.fields and not key[0]:
            complain("match", _("This cannot be empty."))
            continue
        label, played = name_key(cell("team") or player), games.setdefault(key, [])
        if not played or (label in played[-1].sides and "team" not in table.fields):
            played.append(Match(row, *key))
        match = played[-1]
        if row != match.row:
            table.joined_rows.append(row)
        if problem := _fault_in(cell, table, match.sides.get(label), adds_up=adds_up):
            complain(*problem)
            match.is_spoilt = True
            continue
        side = match.sides.setdefault(label, Side())
        side.players += [
            unguard_formula(cells[index].strip()) for index in table.fields["player"] if cells[index].strip()
        ]
        side.place = side.place or cell("place")
        side.score = _sum(side.score, score) if adds_up else side.score or score
        side.verdict = side.verdict or cell("winner")
        own = [cells[index].strip() for index in extras]
        side.extras = tuple(earlier or text for earlier, text in zip_longest(side.extras, own, fillvalue=""))
        match.outcome = match.outcome or cell("outcome")
    for played in games.values():
        _check_same_players(table, played, errors)
    return sorted(chain.from_iterable(games.values()), key=attrgetter("row"))


def _check_same_players(table: Table, played: list[Match], errors: BadRows) -> None:
    """If others join in or drop out, nothing says where one game ends."""
    if odd := next((each for each in played[1:] if each.sides.keys() != played[0].sides.keys()), None):
        message = _("This player already has a row in this match. Give each match a number of its own.")
        if not any(each.is_spoilt for each in played):
            errors.add(odd.row, _heading(table, "player"), _line_up(next(iter(odd.sides.values()))), message)
        for each in played:
            each.is_spoilt = True


def _sum(*scores: str) -> str:
    return str(exact(sum(read_number(each) or 0 for each in scores if looks_like_number(each))))


def _fault_in(cell: Callable[[str], str], table: Table, side: Side | None, *, adds_up: bool) -> tuple[str, str] | None:
    """The field of a player's row that is wrong, and why. `side` is what earlier rows have said of their side."""
    if missing := next((name for name in ("team", "player") if name in table.fields and not cell(name)), ""):
        return missing, _("This cannot be empty.")
    if cell("place") and not read_place(cell("place")):
        return "place", _("This is not a place. Write it like 2.")
    score = cell("team_score")
    if side and score and side.score and not adds_up and score.removesuffix(".0") != side.score.removesuffix(".0"):
        return "team_score", _("A teammate's row gives the side's score as %(score)s.") % {"score": side.score}
    if side and cell("place") and side.place and read_place(cell("place")) != read_place(side.place):
        return "place", _("A teammate's row gives the side's place as %(place)s.") % {"place": side.place}
    try:
        if not (score.isdecimal() or WALKED_OVER.search(score) or RETIRED.search(score)):
            read_numbers([score], table.scoring)
    except BadCell as problem:
        return "team_score", str(problem)
    return None


def _decider(match: Match, a: str, b: str) -> str:
    return f"{a}-{b}" if a.isdigit() and b.isdigit() else _winner(match, a, b)


def _winner(match: Match, *verdicts: str) -> str:
    """Each row either names the winning side or says how its own side did."""
    labels = dict(zip(match.sides, (Winner.A, Winner.B), strict=True))
    claims = set()
    for label, text in zip(match.sides, verdicts, strict=True):
        if name_key(text) in labels:
            claims.add(labels[name_key(text)])
        elif verdict := own_result(text):
            claims.add(Winner(verdict) if labels[label] is Winner.A else Winner(verdict).opposite)
        elif plain(text):
            return text
    if len(claims) > 1:
        return " / ".join(verdicts)
    return next(map(_as_written, claims), "")


def _as_written(winner: Winner) -> str:
    return winner if winner is Winner.DRAW else f"side {winner}"
