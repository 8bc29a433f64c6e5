"""A match's history of corrections, as was and became."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple

from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _

from league.models import Competition, Event, Player
from league.queries.match_reports import Correction, Facts
from league.queries.result_words import result_in_words
from league.templatetags.pages import moment
from ratings.events import Side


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
            _("Result"): _result(facts, players),
            _("Time"): moment(timezone.localtime(datetime.fromisoformat(facts["at"]))),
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


def _result(facts: Facts, players: Mapping[int, Player]) -> str:
    sides = [Side(**side) for side in facts["sides"]]
    scheduled = facts["status"] == Event.Status.SCHEDULED
    return mark_safe(result_in_words(sides, players, scheduled=scheduled, dress=partial(format_html, "<bdi>{}</bdi>")))
