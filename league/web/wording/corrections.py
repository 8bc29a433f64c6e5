"""A match's history of corrections, as was and became."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext as _

from league.models import Competition, Event, Player
from league.queries.match_reports import Correction, Facts


class Difference(NamedTuple):
    what: str
    was: str
    became: str


def describe_corrections(
    competition: Competition, corrections: Sequence[Correction], players: Mapping[int, Player]
) -> list[tuple[datetime, list[Difference]]]:
    outcomes = {outcome.id: outcome.name for outcome in competition.next_rules.outcomes}

    def in_words(facts: Facts) -> dict[str, str]:
        return {
            _("Status"): str(Event.Status(facts["status"]).label),
            _("Result"): _result(facts["sides"], players),
            _("Time"): date_format(timezone.localtime(datetime.fromisoformat(facts["at"])), "DATETIME_FORMAT"),
            _("Outcome"): outcomes.get(facts["outcome"], "?"),
        }

    described = []
    for at, before, after in corrections:
        was, became = in_words(before), in_words(after)
        differences = [Difference(what, was[what], became[what]) for what in was if was[what] != became[what]]
        if before["statistics"] != after["statistics"]:
            differences.append(Difference(_("Statistics"), "", _("corrected")))
        if differences:
            described.append((at, differences))
    return described


def _result(sides: Sequence[Facts], players: Mapping[int, Player]) -> str:
    def lineup(side: Facts) -> str:
        names = ([players[pk].name if pk in players else _("a deleted player")] for pk in side["players"])
        score = "" if side["score"] is None else f" ({side['score']})"
        return format_html("{}{}", format_html_join(" + ", "<bdi>{}</bdi>", names), score)

    ordered = sorted(sides, key=lambda side: side["place"])
    if len(ordered) > 2:
        return format_html_join(", ", "{}. {}", ((side["place"], lineup(side)) for side in ordered))
    first, second = ordered
    text = _("{first} drew with {second}") if first["place"] == second["place"] else _("{first} beat {second}")
    return format_html(text, first=lineup(first), second=lineup(second))
