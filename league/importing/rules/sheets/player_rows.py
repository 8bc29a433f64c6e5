"""Turn a table with a row for each player into one with a row for each match."""

from dataclasses import dataclass, field
from itertools import zip_longest

from league.core.rules.names import LINE_UP_SEPARATOR, name_key
from league.importing.rules.sheets.errors import BadRows, printable
from league.importing.rules.sheets.grid import Row
from league.importing.rules.sheets.headings import names_a_decider
from league.importing.rules.sheets.sheet import Reason, Winner
from league.importing.rules.sheets.table import DerivedTable, Table
from league.importing.rules.sheets.vocabulary import NO, VERDICTS, YES, plain
from league.infra.text import guard_formula, unguard_formula
from ratings.translation import gettext as _

OF_THE_ROWS_SIDE = VERDICTS | dict.fromkeys(YES, "a") | dict.fromkeys(NO, "b")


@dataclass(slots=True)
class Side:
    players: list[str] = field(default_factory=list)
    score: str = ""
    verdict: str = ""
    extras: tuple[str, ...] = ()


@dataclass(slots=True)
class Match:
    row: int
    number: str
    when: tuple[str, ...]
    outcome: str = ""
    sides: dict[str, Side] = field(default_factory=dict)


def group_players(table: Table, errors: BadRows) -> Table:
    def heading(name: str) -> str:
        return table.headings[table.fields[name][0]] if name in table.fields else name

    rows: list[Row] = []
    extras = _possible_deciders(table)
    for match in _gather(table, extras, errors):
        if len(match.sides) != 2:
            message = _("A match needs two sides, and this has %(count)s: %(sides)s.")
            message %= {"count": len(match.sides), "sides": printable(", ".join(match.sides))}
            errors.add(match.row, heading("match"), match.number, message)
            continue
        a, b = match.sides.values()
        line_ups = [guard_formula(f" {LINE_UP_SEPARATOR} ".join(side.players)) for side in (a, b)]
        winner = _winner(match, a.verdict, b.verdict)
        deciders = [_decider(match, *texts) for texts in zip(a.extras, b.extras, strict=True)]
        rows.append((match.row, [*line_ups, a.score, b.score, winner, match.outcome, *match.when, *deciders]))

    sources = {
        "side_a": "player",
        "side_b": "player",
        "score_a": "team_score",
        "score_b": "team_score",
        "winner": "winner",
        "outcome": "outcome",
    }
    header = [heading(source) for source in sources.values()]
    fields = {name: [index] for index, (name, source) in enumerate(sources.items()) if source in table.fields}
    if when := table.fields.get("played_at"):
        fields["played_at"] = [len(header) + position for position in range(len(when))]
        header += [table.headings[index] for index in when]
    if mapped := table.fields.get("decider"):
        fields["decider"] = [len(header) + extras.index(index) for index in mapped]
    return DerivedTable(header + [table.headings[index] for index in extras], rows, fields=fields)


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
        if missing := next(
            (name for name in ("match", "team", "player") if name in table.fields and not cell(name)), ""
        ):
            complain(missing, _("This cannot be empty."))
            continue
        when = tuple(cells[index].strip() for index in table.fields.get("played_at", ()))
        if any(when) or number not in latest:
            latest[number] = matches.setdefault((number, when), Match(row, number, when))
        match = latest[number]
        if row != match.row:
            table.joined_rows.append(row)
        side = match.sides.setdefault(name_key(cell("team") or player), Side())
        side.players += [
            unguard_formula(cells[index].strip()) for index in table.fields["player"] if cells[index].strip()
        ]
        if score and side.score and score.removesuffix(".0") != side.score.removesuffix(".0"):
            complain("team_score", _("A teammate's row gives the side's score as %(score)s.") % {"score": side.score})
        side.score = side.score or score
        side.verdict = side.verdict or cell("winner")
        own = [cells[index].strip() for index in extras]
        side.extras = tuple(earlier or text for earlier, text in zip_longest(side.extras, own, fillvalue=""))
        match.outcome = match.outcome or cell("outcome")
    return list(matches.values())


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
    return next((claim if claim is Winner.DRAW else f"side {claim}" for claim in claims), "")
