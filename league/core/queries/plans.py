"""When and where a scheduled match is to be played, and what else waits for a player, in competitions of every kind.

Features answer the hook `plan_facts` with expressions, so that one query reads the plans of any number of matches.
"""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db import models
from django.db.models import QuerySet, Value
from django.db.models.functions import Coalesce

from league.core import hooks
from league.core.models import Competition, Match

MATCH_MINUTES = 60
TIME_TO_REPORT = timedelta(days=1)
"""How long a timer waits for the result of a match that started just before its deadline."""
DEFAULTS = {
    # Midnight stands for the whole day.
    "starts_at": Value(None, models.DateTimeField()),
    "minutes": Value(MATCH_MINUTES),
    "court": Value(""),
    # When it must have been played. The season's last day is a deadline too, and is not given here.
    "due_at": Value(None, models.DateTimeField()),
    # Its time is not the players' to choose.
    "is_fixed": Value(False),
    # It is still scheduled, but will not be played.
    "is_off": Value(False),
}


class Errand(NamedTuple):
    """Something that waits for a player to act."""

    kind: str
    """What programs call it, such as `confirm_result`."""
    competition: Competition
    text: str
    """In the reader's language, such as "Bob has challenged you"."""
    button: str
    address: str
    due_at: datetime | None = None


def with_plans(matches: QuerySet[Match]) -> QuerySet[Any]:
    """Annotate the matches with each of `DEFAULTS`. The first feature that knows a value gives it."""
    answers = hooks.plan_facts()
    known = {name: [each[name] for each in answers if name in each] for name in DEFAULTS}
    return matches.annotate(
        **{
            name: Coalesce(*known[name], default, output_field=default.output_field) if known[name] else default
            for name, default in DEFAULTS.items()
        }
    )


def planned_start(match: Match) -> datetime | None:
    return with_plans(Match.objects.filter(pk=match.pk)).values_list("starts_at", flat=True).first()
