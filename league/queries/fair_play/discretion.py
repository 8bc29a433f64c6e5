"""Why a gain was discarded is between the player and the organisers."""

from league.queries.access import Visitor
from league.queries.match_reports import Report, report_on
from league.queries.reporters import is_staff_of, selves_of
from league.queries.results import Listed
from ratings.state import Cause, Entry


def report_for(reader: Visitor, match: Listed) -> Report:
    report = report_on(match)
    held = {
        each.player for each in report.entries if each.before.is_frozen(match.event.day) and _lost_gain(each, report)
    }
    if not held or is_staff_of(reader, match.competition):
        return report
    withheld = held.difference(selves_of(reader))
    working = {player: move for player, move in report.working.items() if player not in withheld}
    return report._replace(working=working, withheld=withheld)


def _lost_gain(entry: Entry, report: Report) -> bool:
    if entry.cause == Cause.MATCH and entry.player in report.working:
        return bool(entry.change != report.working[entry.player][0])
    return entry.cause == Cause.COMEBACK and not entry.change
