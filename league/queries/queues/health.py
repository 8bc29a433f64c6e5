"""A queue's figures, added up from its lobbies."""

from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import Avg, Count, Q, QuerySet, Sum
from django.db.models.functions import TruncHour

from league.models import Lobby, Queue
from league.rules.matchmaking.health import Figures

Totals = dict[str, Any]

_DRAWN = Q(rematches=0)
_TOTALS = {
    "lobbies": Count("pk"),
    "accepted": Count("started_at"),
    "repeated": Count("pk", filter=~_DRAWN),
    "mean_gap": Avg("gap"),
    "wait": Avg("mean_wait", filter=_DRAWN),
    "ping": Avg("mean_ping"),
    "party_size": Avg("mean_party_size"),
    "filled": Sum("seats_filled", default=0),
    "lapsed": Sum("seats_lapsed", default=0),
    "disconnects": Sum("early_disconnects", default=0),
}


def checked_lobbies(queue: Queue, since: datetime, region: str = "") -> QuerySet[Lobby]:
    lobbies = queue.lobbies.filter(created_at__gte=since).exclude(state=Lobby.State.CHECKING)
    return lobbies.filter(region=region) if region else lobbies


def totals(lobbies: QuerySet[Lobby]) -> Totals:
    return lobbies.aggregate(**_TOTALS)


def totals_by_region(lobbies: QuerySet[Lobby]) -> list[Totals]:
    return list(lobbies.exclude(region="").values("region").annotate(**_TOTALS).order_by("region"))


def totals_by_hour(lobbies: QuerySet[Lobby], first: datetime, hours: int) -> dict[datetime, Totals | None]:
    """`first` is on the hour in UTC."""
    found = {row["hour"]: row for row in lobbies.values(hour=TruncHour("created_at", tzinfo=UTC)).annotate(**_TOTALS)}
    return {hour: found.get(hour) for hour in (first + timedelta(hours=each) for each in range(hours))}


def as_figures(row: Totals) -> Figures:
    opened = row["filled"] + row["lapsed"]
    return Figures(row["lobbies"], row["accepted"], row["repeated"], row["mean_gap"] or 0, opened, row["filled"])
