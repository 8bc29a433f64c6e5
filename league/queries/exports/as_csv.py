"""The results alone, for a spreadsheet."""

import csv
import io
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice

from django.utils import timezone
from django.utils.translation import gettext as _

from league.db.reading import CHUNK_SIZE, snapshot
from league.models import Competition, Event
from league.queries.exports.contents import exported_entrants, exported_history
from league.rules.ruleset import Ruleset
from league.rules.sheets import guard_formula
from league.rules.sheets.line_ups import DOUBTFUL_SEPARATORS
from league.rules.unrated import is_double_forfeit
from ratings.events import Side, places_from_scores

CSV_COLUMNS = ("played_at", "side_a", "side_b", "score_a", "score_b", "winner", "outcome")


def csv_export(competition: Competition, left_out: list[str] | None = None) -> Iterator[str]:
    """Final matches of two sides. By the end, `left_out` has been told of everything else that ratings depend on."""
    with snapshot():
        competition.refresh_from_db()
        names = {player.pk: (player.alias_of or player).name for player in exported_entrants(competition)}
        outcomes = {outcome.id: guard_formula(outcome.name) for outcome in competition.next_rules.outcomes}
        columns = ("kind", "status", "at", "sides", "outcome", "statistics")
        events = exported_history(competition).values_list(*columns).iterator(CHUNK_SIZE)
        lacking = dict.fromkeys(_beyond_matches(competition))
        # Without the byte order mark, Excel garbles every name that is not ASCII.
        yield f"\N{BYTE ORDER MARK}{','.join(CSV_COLUMNS)}\r\n"
        while chunk := list(islice(events, CHUNK_SIZE)):
            writer = csv.writer(text := io.StringIO())
            for kind, status, at, sides, outcome, statistics in chunk:
                if unfit := _unfit_for_csv(kind, status, sides):
                    lacking[unfit] = None
                    continue
                writer.writerow([_written_time(at), *_result_cells(sides, names), outcomes[outcome]])
                if statistics:
                    lacking[_("players' statistics")] = None
            yield text.getvalue()
        if not competition.ruleset.rates_teams and any(
            separator in name for name in names.values() for separator in DOUBTFUL_SEPARATORS
        ):
            lacking[_("that only + separates teammates (import it with --split none)")] = None
    if left_out is not None:
        left_out += lacking


def _beyond_matches(competition: Competition) -> Iterator[str]:
    rules, usual = competition.next_rules, Ruleset.choose()
    if not competition.is_rated:
        yield _("the format, the draw and any deductions, withdrawals or lots")
    elif not rules.is_same_kind(usual) or rules.engine != usual.engine:
        yield _("the rating settings")
    if any(rules.multipliers[each.id] != (0 if each.name == _("Forfeit") else 1) for each in rules.outcomes):
        yield _("what each outcome is worth")
    if competition.starting_ratings.exists():
        yield _("starting ratings")


def _unfit_for_csv(kind: str, status: str, sides: tuple[Side, ...]) -> str:
    if kind == "adjustment":
        return _("adjustments")
    if kind == "queue_day":
        return _("days spent queueing")
    if kind in (*Event.FREEZES, Event.Kind.RESET):
        return _("freezes and resets")
    if kind == "reversal" or status in ("void", "reversed"):
        return _("void matches")
    if status != "final":
        return _("matches that are not final")
    if is_double_forfeit(sides):
        return _("double forfeits")
    return _("matches of more than two sides") if len(sides) > 2 else ""


def _result_cells(sides: tuple[Side, ...], names: dict[int, str]) -> list[object]:
    a, b = sides
    line_ups = [guard_formula(" + ".join(map(names.__getitem__, side.players))) for side in sides]
    winner = "draw" if a.place == b.place else line_ups[a.place > b.place]
    scores_say_so = a.score is not None and places_from_scores([a.score, b.score or 0]) == [a.place, b.place]
    return [*line_ups, a.score, b.score, "" if scores_say_so else winner]


def _written_time(at: datetime) -> str:
    """As a spreadsheet reads it. Only the hour that comes twice when the clocks go back needs its offset."""
    local = at.astimezone(timezone.get_default_timezone()).replace(microsecond=0)
    if local.fold:
        return local.isoformat(" ")
    return local.date().isoformat() if local.time() == time.min else local.replace(tzinfo=None).isoformat(" ")
