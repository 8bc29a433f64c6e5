"""Read rows that have any number of sides."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import compress

from league.core.rules.names import LINE_UP_SEPARATOR, name_key
from league.core.rules.notation import is_non_finish
from league.core.rules.scores import places_of
from league.importing.rules.row_matching import Fingerprints
from league.importing.rules.sheets.draft import share
from league.importing.rules.sheets.errors import BadCell, BadRows
from league.importing.rules.sheets.fields import CACHED_VALUES, Cells, Fields, Misfit
from league.importing.rules.sheets.line_ups import IN_A_LIST, NOBODY, LineUp
from league.importing.rules.sheets.rows import Reader
from league.importing.rules.sheets.scores import is_blank, read_numbers, read_place
from league.importing.rules.sheets.sheet import Finish, Options, Reason, Result
from league.importing.rules.sheets.vocabulary import VERDICTS, WON_OR_LOST, plain
from ratings.events import MAX_SIDES, Score, places_from_scores
from ratings.translation import gettext as _


@lru_cache(CACHED_VALUES)
def _finishes(places: tuple[int, ...], scores: tuple[Score | None, ...]) -> tuple[Finish, ...]:
    return tuple(map(Finish, places, scores))


def _in_teams(names: list[str], results: list[str | None]) -> list[str]:
    """Several who won are one team, and those who lost are the other. Each stands where its first player did."""
    if results.count("a") < 2:
        return names
    teams = {
        results.index(result): LINE_UP_SEPARATOR.join(compress(names, (each == result for each in results)))
        for result in {*results} - {None}
    }
    return [teams.get(position, "") if results[position] else name for position, name in enumerate(names)]


class FreeForAllReader(Reader):
    def __init__(self, fields: Fields, options: Options, fingerprints: Fingerprints, errors: BadRows) -> None:
        super().__init__(fields, options, fingerprints, errors)
        self.results = self._results = list[Result]()
        given = self.table.fields
        self._is_ranked, self._is_headed = "ranking" in given, "points" in given
        self._names = list(given.get("ranking") or given.get("entrants") or given["points"])
        self._places = list(given.get("place", ()))
        self._scores = [
            index for index in given.get("points") or given.get("entrant_scores", ()) if index not in self._places
        ]
        self._winner = list(given.get("winner", ()))
        self._line_up = lru_cache(CACHED_VALUES)(fields.line_ups.read)
        self._number = lru_cache(CACHED_VALUES)(lambda cell: read_numbers([cell], self.table.scoring)[0])
        self._is_blank = cache(is_blank)

    @cached_property
    def _lists_losers(self) -> bool:
        rows = self.table.first_rows
        return (
            share(
                name_key(cells[self._winner[0]]) in map(name_key, IN_A_LIST.split(cells[self._names[0]]))
                for cells in rows
            )
            < 0.5
        )

    def read_all(self) -> None:
        if any(len(each) not in (0, len(self._names)) for each in (self._scores, self._places)):
            raise self.table.question(_("Give each column of players one column of scores or places."), "columns")
        for row, cells in self.table:
            self._note_date(cells)
            try:
                self._read(row, cells)
            except Misfit as misfit:
                self._refuse(row, cells, misfit.columns, misfit.message)

    def _read(self, row: int, cells: Cells) -> None:
        sides = self._sides(cells)
        has_result = any(cells[index].strip() for index in self._scores + self._places + self._winner)
        if len(sides) < 2 and not (sides and (has_result or self._is_ranked) and self._is_dated(cells)):
            self.table.passed_over[row] = Reason.REMARK
            return
        if not 2 <= len(sides) <= MAX_SIDES:
            raise Misfit(self._names, _("A match needs from 2 to %(limit)s sides.") % {"limit": MAX_SIDES})
        line_ups = tuple(each.names for each in sides.values())
        everyone = sum(line_ups, ())
        if len({*everyone}) < len(everyone):
            twice = next(name for name in everyone if everyone.count(name) > 1)
            raise Misfit(self._names, _("%(name)s is in this match twice.") % {"name": twice})
        if not (has_result or self._is_ranked):
            self.table.passed_over[row] = Reason.UNPLAYED
            return
        scores = self._read_scores(cells, sides)
        places = self._read_places(cells, sides, scores)
        played_at, has_time, _is_future, when = self._moment(cells)
        outcome, outcome_key = self.fields.outcome(cells)
        # In order of name, so that a player's new column does not make old rows look new.
        keys = sorted(
            f"{each.key}\t{score}\t{place}" for each, score, place in zip(sides.values(), scores, places, strict=True)
        )
        fingerprint = self.fingerprints.take("\n".join([when, *keys, outcome_key]))
        finishes = _finishes(tuple(places), tuple(scores))
        self._results.append(Result(row, played_at, has_time, line_ups, finishes, outcome, fingerprint))

    def _is_dated(self, cells: Cells) -> bool:
        return not self.fields.when or bool(cells[self.fields.when[0]].strip())

    def _sides(self, cells: Cells) -> dict[int, LineUp]:
        """By their position among the columns of players."""
        if self._is_headed:
            texts = ["" if self._is_blank(cells[index]) else self.table.header[index] for index in self._names]
            texts = _in_teams(texts, [WON_OR_LOST.get(plain(cells[index])) for index in self._places])
        elif len(self._names) == 1:
            texts = IN_A_LIST.split(cells[self._names[0]])
            # A list of those whom the winner beat.
            texts += [cells[index] for index in self._winner if self._lists_losers]
        else:
            texts = [cells[index] for index in self._names]
        sides = {}
        for position, text in enumerate(texts):
            try:
                if text.strip().lower() not in NOBODY:
                    sides[position] = self._line_up(text)
            except BadCell as problem:
                raise Misfit(self._names[position : position + 1] or self._names, str(problem)) from problem
        return sides

    def _read_scores(self, cells: Cells, sides: dict[int, LineUp]) -> Sequence[Score | None]:
        scores: dict[int, Score | None] = {}
        for position, index in enumerate(self._scores):
            if is_non_finish(cells[index]):
                scores[position] = None
                continue
            try:
                score = self._number(cells[index])
            except BadCell as problem:
                raise Misfit([index], str(problem)) from problem
            if score and position not in sides:
                raise Misfit([self._names[position]], _("The name is missing."))
            if score is not None and position in sides:
                scores[position] = score
        if scores and (missing := sides.keys() - scores.keys()):
            raise Misfit([self._scores[min(missing)]], _("Give a score for every side, or for none."))
        return [scores.get(position) for position in sides]

    def _read_places(self, cells: Cells, sides: dict[int, LineUp], scores: Sequence[Score | None]) -> list[int]:
        """Places are counted among those who are listed, since a race may also have computer players."""
        if self._is_ranked:
            return list(range(1, len(sides) + 1))
        if any(cells[index].strip() for index in self._places):
            written = [read_place(cells[self._places[position]]) or 0 for position in sides]
            if not all(written):
                raise Misfit([self._places[[*sides][written.index(0)]]], _("This is not a place. Write it like 2."))
            return places_from_scores([-each for each in written])
        scored = [(score, None) for score in scores]
        places = places_of(scored, self.table.scoring)
        text = "+".join(cells[index] for index in self._winner)
        named = {name_key(part) for part in IN_A_LIST.split(text)} - {""}
        won = [not named.isdisjoint(map(name_key, each.key.split("+"))) for each in sides.values()]
        if not any(won):
            if {*scores} == {None} or not (is_blank(text) or VERDICTS.get(plain(text)) == "draw"):
                raise Misfit(
                    self._winner or self._scores, _("This does not name one of the row's players as the winner.")
                )
            return places
        if any(place > 1 for place, has_won in zip(places, won, strict=True) if has_won):
            raise Misfit(self._winner, _("The winner does not have the best score. Correct one or the other."))
        return places_from_scores([has_won - 2 * place for place, has_won in zip(places, won, strict=True)])
