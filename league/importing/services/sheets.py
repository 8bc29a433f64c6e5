"""A sheet of results. A million rows repeat a few values, so each check and conversion is made once for each value.

New rows are timed so that a sheet that has grown rates as it would if it were imported afresh.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from functools import cache, lru_cache, partial
from itertools import count, islice
from operator import attrgetter

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from league.core.models import Competition, Event, OutcomeType
from league.core.queries.calendar import day_of, end_of, start_of
from league.core.queries.competitions import pick_outcome
from league.core.queries.history import FIRST_UNSAVED_ID
from league.core.rules.names import name_key
from league.core.rules.results import REACH, Stored, arrange, contradicts_score, seems_to_stop_early
from league.core.rules.ruleset import Outcome, Ruleset
from league.core.rules.sports import Scoring
from league.core.services import history
from league.core.services.audit import Actor
from league.core.services.validation import check_result, check_time
from league.importing.models import Import, unpack
from league.importing.queries.imports import Recognition, Timed, corrections_in, other_seasons_of
from league.importing.rules.corrections import CorrectedSheet
from league.importing.rules.games import column_of_games
from league.importing.rules.report import SKIP, Report
from league.importing.rules.sheets import Finish, Fixture, Result
from league.importing.rules.sheets.packed_results import column_of
from league.importing.rules.sheets.sheet import RETIREMENT, WALKOVER
from league.importing.rules.sheets.vocabulary import FORFEITS, plain
from league.importing.services import target
from league.importing.services.cast import Cast
from league.importing.services.contents import Contents, Order, reading_options
from league.infra.batches import Progress, batches
from ratings import events as engine
from ratings.errors import Refused
from ratings.events import Side
from ratings.state import build

# With more than this, the column is more likely to hold remarks.
MAX_NEW_OUTCOMES = 20
CACHED_SIDES = 100_000
TAKEN_FOR_A_TOTAL = re.compile(r"(?i)(totals?|subtotal|grand total|sum|average|summe|gesamt|totaal|totale)\b")
NAME_FIELDS = ("winner", "loser", "player", "sides", "ranking", "entrants")
SCORE_FIELDS = ("score_a", "score_b", "score", "team_score", "points", "entrant_scores")


def time_rows(
    competition: Competition, results: Sequence[Result], recognition: Recognition
) -> tuple[list[datetime], dict[int, datetime]]:
    """A time for each new row, and new times by id for imported matches that must make way for one."""
    undated = min(timezone.now(), end_of(competition.ends_on) - REACH) if competition.ends_on else timezone.now()
    if not recognition.known:
        return [at or undated for at in column_of(_chosen(results, recognition.new), "played_at")], {}

    times = {index: results[index].played_at or undated for index in recognition.new}
    shared = {results[index].played_at for index in recognition.new}
    groups: defaultdict[datetime | None, list[int]] = defaultdict(list)
    for index, result in enumerate(results):
        if result.played_at in shared:
            groups[result.played_at].append(index)
    ids = {
        index: recognition.known[index] for group in groups.values() for index in group if index in recognition.known
    }
    events = Event.objects.filter(competition=competition).exclude(status=Event.Status.REMOVED).values_list("pk", "at")
    stored = {pk: Stored(at, pk) for batch in batches(list(ids.values())) for pk, at in events.filter(pk__in=batch)}

    moved = {}
    for moment, group in groups.items():
        rows = {index: stored.get(ids.get(index, 0)) for index in group}
        rows = {
            index: row
            for index, row in rows.items()
            if index in times or (row and (moment is None or abs(row.at - moment) < REACH))
        }
        for (index, row), at in zip(rows.items(), arrange(list(rows.values()), moment or undated), strict=True):
            if row is None:
                times[index] = at
            elif at != row.at:
                moved[row.id] = at
    return list(times.values()), moved


class SheetContents(Contents):
    def __init__(
        self, data: bytes, order: Order, report: Report, competition: Competition, scoring: Scoring | None
    ) -> None:
        """`competition` is unsaved if it is yet to be made."""
        choices = order.choices
        self._order, self._report, self.reading = order, report, choices.reading
        self._earlier = corrections_in([competition, *other_seasons_of(competition)]) if competition.pk else {}
        self._file = CorrectedSheet(
            data,
            reading_options(choices, teams=competition.ruleset.rates_teams, scoring=scoring),
            self._earlier | choices.corrections,
            choices.respellings,
            skips_all=choices.bad_rows == SKIP,
        )
        self._take_rows()
        sheet = self._sheet
        report.columns, report.sample, report.worksheets = sheet.columns, sheet.sample, sheet.worksheets
        report.column_of_games = None if competition.pk else column_of_games(sheet)
        report.identical = sheet.identical_rows
        report.notes += sheet.notes
        if self.kind == Import.Kind.DATELESS:
            report.notes.append(_("The sheet has no dates, so its rows are dated now and rated in file order."))

    @property
    def has_bad_rows(self) -> bool:
        return bool(self._errors.errors)

    def apply_answers(self) -> bool:
        if changed := self._file.apply(self._errors):
            self._take_rows()
        return changed

    def offer_bad_rows(self) -> None:
        if not self._errors.unlisted:
            self._report.bad_rows, self._report.misspellings = self._file.offer(self._errors)
        self._report.bad_row_count = len(self._errors.rows)

    def overlooked(self, recognition: Recognition) -> list[int]:
        """Version 1 read only one of a sheet's tables, and took some sides' names for a header or a total."""
        imports = [each for each in recognition.imports if each.version == 1 and each.sheet_id in recognition.sheet_ids]
        if not (imports and recognition.new):
            return []
        theirs, headings = {pk for each in imports for pk in unpack(each.event_ids)}, self._sheet.headings_at
        known = self.rows(index for index, pk in recognition.known.items() if pk in theirs)
        tables = {tuple(headings(row.row)) for row in known.values()}
        return [
            index
            for index, row in (self.rows(recognition.new) if tables else {}).items()
            if not (row.played_at and row.played_at > imports[-1].at)
            and (
                tuple(headings(row.row)) not in tables
                or set(row.names) <= set(headings(row.row))
                or all(map(TAKEN_FOR_A_TOTAL.match, row.names))
            )
        ]

    def choose(self, competition: Competition, recognition: Recognition) -> None:
        super().choose(competition, recognition)
        results = self.results
        self._rows = _chosen(results, self.new)
        self._times, self.moved = time_rows(competition, results, recognition)
        self._outcome_names = list(dict.fromkeys(column_of(self._rows, "outcome")))
        self._stands_for = {}
        if WALKOVER in self._outcome_names and (forfeit := _outcome_of_walkovers(competition)):
            self._stands_for[WALKOVER] = forfeit
            self._report.notes.append(_("Walkovers were given the outcome %(name)s.") % {"name": forfeit})
        if RETIREMENT in self._outcome_names and all(each.field != "outcome" for each in self._sheet.columns):
            self._place_retirements(competition)

    def names(self) -> Sequence[str]:
        if self._rows is self._sheet.results:
            return self._sheet.names
        return list(dict.fromkeys(name for row in self._rows for name in row.names))

    def outcomes(self) -> list[OutcomeType]:
        spellings: dict[str, str] = {}
        for name in filter(None, self._outcome_names):
            if name not in self._stands_for:
                spellings.setdefault(name_key(name), name)
        if len(spellings) > MAX_NEW_OUTCOMES:
            return []
        longest = OutcomeType._meta.get_field("name").max_length or 0
        usable = [name for name in spellings.values() if len(name) <= longest and name.isprintable()]
        return [
            OutcomeType(name=name, counts=plain(name) not in FORFEITS, stops_early=seems_to_stop_early(name))
            for name in usable
        ]

    def check(self, competition: Competition, ruleset: Ruleset, cast: Cast) -> None:
        if self._file.skipped and not (self.fingerprints or self._order.choices.competition_column):
            message = _("Every row is bad, so there is nothing to import. The first is this one. %(error)s")
            raise Refused(message % {"error": min(self._file.skipped)})
        for row in self._rows if self._order.strays else ():
            if heading := self._order.strays.get(row.row):
                self._errors.add(row.row, heading, "", _("This names no game."))
        self._check_times(competition)
        self._check_results(competition)
        self._check_outcomes(ruleset)
        if cast.has_namesakes:
            self._check_line_ups(cast)
        self._errors.raise_if_any()
        self._default_outcome = target.outcomes_of(competition)[0].name

    def preview(self, ruleset: Ruleset, cast: Cast) -> Iterator[Timed]:
        convert, day = self._converter(ruleset, cast), lru_cache(1)(day_of)
        for index in sorted(range(len(self._rows)), key=self._times.__getitem__):
            at, sides, outcome = convert(self._times[index], self._rows[index])
            yield at, engine.Match(FIRST_UNSAVED_ID + index, day(at), sides, ruleset.multipliers[outcome])

    def store(self, competition: Competition, cast: Cast, actor: Actor, progress: Progress) -> Sequence[int]:
        making_way = defaultdict(list)
        for pk, at in self.moved.items():
            making_way[at].append(pk)
        for at, ids in making_way.items():
            history.postpone(competition, ids, at, gettext_noop("Import"))
        return super().store(competition, cast, actor, progress)

    def write(self, intake: history.Intake, ruleset: Ruleset, cast: Cast, progress: Progress) -> None:
        convert = self._converter(ruleset, cast)
        matches = map(convert, self._times, self._rows)
        while batch := list(islice(matches, history.MATCHES_PER_WRITE)):
            intake.write_matches(batch)
            progress(len(intake.ids) / len(self._rows))
        # Only a row with an outcome, such as a retirement, can have a winner who scored less.
        rows = zip(intake.ids, self._times, self._rows, strict=True) if any(self._outcome_names) else ()
        intake.suspects += [
            Event(pk=pk, sides=each.sides, outcome_id=each.outcome)
            for pk, each in ((pk, convert(at, row)) for pk, at, row in rows if row.outcome)
            if contradicts_score(each.sides, ruleset.scoring)
        ]

    def _place_retirements(self, competition: Competition) -> None:
        """Only a match whose outcome says that it stopped early can have unfinished sets."""
        stopped = [each.name for each in target.outcomes_of(competition) if not (each.is_played_out or each.is_forfeit)]
        if stopped:
            self._stands_for[RETIREMENT] = stopped[0]
        elif not self._order.create:
            self._rows = [
                row._replace(outcome=None, finishes=tuple(Finish(each.place) for each in row.finishes))
                if row.outcome == RETIREMENT
                else row
                for row in self._rows
            ]
            self._outcome_names = list(dict.fromkeys(row.outcome for row in self._rows))
            self._report.notes.append(_("Retirements are wins without a score, as there is no outcome called Retired."))

    def _take_rows(self) -> None:
        self._sheet = sheet = self._file.sheet
        self._errors, used, report = self._file.errors.without(), self._file.used, self._report
        self.results, self.everyone, self.traits = sheet.results, sheet.names, sheet.traits
        is_dateless = bool(sheet.results) and sheet.results[0].played_at is None
        self.kind = Import.Kind.DATELESS if is_dateless else Import.Kind.DATED
        self.fingerprints = array("q", column_of(sheet.results, "fingerprint"))
        self.decidable = sheet.decidable
        earlier = {key for key, each in used.items() if key in self._earlier and self._earlier[key].after == each.after}
        self.corrections = {key: each for key, each in used.items() if key not in earlier}

        report.skipped = sheet.list_skipped(with_fixtures=True)
        report.skipped_count = len(sheet.fixtures) + len(sheet.omissions)
        report.corrected = sorted((each for each in used.values() if each.after), key=attrgetter("row"))
        report.skipped_errors, report.answered_earlier = sorted(self._file.skipped), len(earlier)

    def _converter(self, ruleset: Ruleset, cast: Cast) -> Callable[[datetime, Result], history.BulkMatch]:
        id_of = cast.ids.__getitem__
        outcomes = {name: self._pick(ruleset, name or self._default_outcome).id for name in self._outcome_names}

        def convert(at: datetime, row: Result) -> history.BulkMatch:
            sides = []
            for names, (place, score, details) in zip(row.line_ups, row.finishes):  # noqa: B905 (twice as fast)
                sides.append(build(Side, (tuple(map(id_of, names)), place, score, details)))
            return build(history.BulkMatch, (at, tuple(sides), outcomes[row.outcome]))

        return convert

    def _pick(self, ruleset: Ruleset, name: str | None) -> Outcome:
        return pick_outcome(list(ruleset.outcomes), name and self._stands_for.get(name, name))

    def _check_times(self, competition: Competition) -> None:
        fault = lru_cache(CACHED_SIDES)(partial(_fault, check_time, competition))
        if self._times and (fault(min(self._times)) or fault(max(self._times))):
            # Until lately, only the day can be at fault.
            lately = day_of(timezone.now()) - 1
            fault_on = cache(lambda day: fault(start_of(date.fromordinal(day))))
            for row, at in zip(self._rows, self._times, strict=True):
                message = fault_on(day) if (day := day_of(at)) < lately else fault(at)
                if message:
                    written = f"{at:%Y-%m-%d %H:%M}" if row.has_time else f"{at:%Y-%m-%d}"
                    self._refuse(row, ["played_at"], written if row.played_at else "", message)

    def _check_results(self, competition: Competition) -> None:
        system = competition.ruleset.engine

        @lru_cache(CACHED_SIDES)
        def fault(finishes: tuple[Finish, ...], outcome: str | None, *sizes: int) -> str:
            anyone = count(1)
            sides = [Side(tuple(islice(anyone, size)), *finish) for size, finish in zip(sizes, finishes, strict=True)]
            message = _fault(check_result, competition, sides, self._stands_for.get(outcome or "", outcome or ""))
            if len(sides) > system.most_sides and hasattr(system, "max_sides") and "max_sides" not in message:
                message += " " + _("To allow more, raise max_sides.")
            return message

        for row in self._rows:
            if message := fault(row.finishes, row.outcome, *map(len, row.line_ups)):
                if len(set(map(len, row.line_ups))) > 1 or row.finishes[0].score is None:
                    self._refuse_sides(row, message)
                else:
                    self._refuse(row, SCORE_FIELDS, "–".join(str(each.score) for each in row.finishes), message)

    def _check_outcomes(self, ruleset: Ruleset) -> None:
        faults = {name: _fault(self._pick, ruleset, name) for name in self._outcome_names}
        if any(faults.values()):
            message = _("This is not an outcome here. Choose from: %(names)s. To ignore the column, use --map outcome=")
            message %= {"names": ", ".join(outcome.name for outcome in ruleset.outcomes)}
            for row in self._rows:
                if faults[row.outcome]:
                    self._refuse(row, ["outcome"], row.outcome or "", message)

    def _check_line_ups(self, cast: Cast) -> None:
        id_of = cast.ids.__getitem__
        for row in self._rows:
            names = row.names
            if len(set(map(id_of, names))) < len(names):
                self._refuse_sides(row, _("Two of these names stand for the same player."))

    def _refuse_sides(self, row: Result | Fixture, message: str) -> None:
        has_sides = any(column.field == "side_a" for column in self._sheet.columns)
        fields = ["side_a", "side_b"] if has_sides else NAME_FIELDS
        self._refuse(row, fields, ", ".join(map(" + ".join, line_ups_of(row))), message)

    def _refuse(self, row: Result | Fixture, fields: Sequence[str], value: str, message: str) -> None:
        headings = [column.heading for column in self._sheet.columns if column.field in fields]
        self._errors.add(row.row, ", ".join(headings) or fields[0], value, message)


def _chosen(results: Sequence[Result], positions: Sequence[int]) -> Sequence[Result]:
    return [results[index] for index in positions] if len(positions) < len(results) else results


def _outcome_of_walkovers(competition: Competition) -> str | None:
    outcomes = target.outcomes_of(competition)
    called_so = [each.name for each in outcomes if plain(each.name) in ("wo", "walkover")]
    return next(iter(called_so + [each.name for each in outcomes if each.is_forfeit]), None)


def _fault(check: Callable[..., object], *arguments: object) -> str:
    try:
        check(*arguments)
    except Refused as refusal:
        return str(refusal)
    return ""


def line_ups_of(row: Result | Fixture) -> tuple[tuple[str, ...], ...]:
    return row.line_ups if isinstance(row, Result) else (row.side_a, row.side_b)
