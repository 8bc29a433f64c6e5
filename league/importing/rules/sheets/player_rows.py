"""Turn a table with a row for each player into tables with a row for each match."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import zip_longest

from league.core.rules.names import LINE_UP_SEPARATOR, name_key
from league.importing.rules.sheets.errors import BadCell, BadRows, printable
from league.importing.rules.sheets.grid import Row
from league.importing.rules.sheets.headings import names_a_decider
from league.importing.rules.sheets.scores import RETIRED, WALKED_OVER, read_numbers, read_place
from league.importing.rules.sheets.sheet import Reason, Winner
from league.importing.rules.sheets.table import DerivedTable, Table
from league.importing.rules.sheets.vocabulary import NO, VERDICTS, YES, plain
from league.infra.text import guard_formula, unguard_formula
from ratings.events import MAX_SIDES
from ratings.translation import gettext as _

OF_THE_ROWS_SIDE = VERDICTS | dict.fromkeys(YES, "a") | dict.fromkeys(NO, "b")
RARE = 0.1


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


def group_players(table: Table, errors: BadRows) -> list[Table]:
    """A table of the matches between two sides, and one of the others if there are any."""
    extras = _possible_deciders(table)
    gathered = _gather(table, extras, errors)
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
    return is_named or OF_THE_ROWS_SIDE.get(plain(side.verdict)) == Winner.A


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


def _gather(table: Table, extras: list[int], errors: BadRows) -> list[Match]:
    def cell(name: str) -> str:
        return cells[table.fields[name][0]].strip() if name in table.fields else ""

    def complain(name: str, message: str) -> None:
        errors.add(row, table.headings[table.fields[name][0]], cell(name), message)

    # Numbering may start afresh each day, and only a match's first row need carry the date.
    matches: dict[tuple[str, tuple[str, ...]], Match] = {}
    latest: dict[str, Match] = {}
    for row, cells in table:
        number, player, score = cell("match"), cell("player"), cell("team_score")
        if not (player or score):
            table.passed_over[row] = Reason.REMARK
            continue
        if "match" in table.fields and not number:
            complain("match", _("This cannot be empty."))
            continue
        when = tuple(cells[index].strip() for index in table.fields.get("played_at", ()))
        if any(when) or number not in latest:
            latest[number] = matches.setdefault((number, when), Match(row, number, when))
        match = latest[number]
        if row != match.row:
            table.joined_rows.append(row)
        label = name_key(cell("team") or player)
        if problem := _fault_in(cell, table, match.sides.get(label)):
            complain(*problem)
            match.is_spoilt = True
            continue
        side = match.sides.setdefault(label, Side())
        side.players += [
            unguard_formula(cells[index].strip()) for index in table.fields["player"] if cells[index].strip()
        ]
        side.place = side.place or cell("place")
        side.score = side.score or score
        side.verdict = side.verdict or cell("winner")
        own = [cells[index].strip() for index in extras]
        side.extras = tuple(earlier or text for earlier, text in zip_longest(side.extras, own, fillvalue=""))
        match.outcome = match.outcome or cell("outcome")
    return list(matches.values())


def _fault_in(cell: Callable[[str], str], table: Table, side: Side | None) -> tuple[str, str] | None:
    """The field of a player's row that is wrong, and why. `side` is what earlier rows have said of their side."""
    if missing := next((name for name in ("team", "player") if name in table.fields and not cell(name)), ""):
        return missing, _("This cannot be empty.")
    if cell("place") and not read_place(cell("place")):
        return "place", _("This is not a place. Write it like 2.")
    if side and "team" not in table.fields:
        return "player", _("This player already has a row in this match. Give each match a number of its own.")
    score = cell("team_score")
    if side and score and side.score and score.removesuffix(".0") != side.score.removesuffix(".0"):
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
        word = plain(text)
        if name_key(text) in labels:
            claims.add(labels[name_key(text)])
        elif verdict := OF_THE_ROWS_SIDE.get(word):
            claims.add(Winner(verdict) if labels[label] is Winner.A else Winner(verdict).opposite)
        elif word:
            return text
    if len(claims) > 1:
        return " / ".join(verdicts)
    return next(map(_as_written, claims), "")


def _as_written(winner: Winner) -> str:
    return winner if winner is Winner.DRAW else f"side {winner}"
