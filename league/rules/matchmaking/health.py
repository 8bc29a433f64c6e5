"""When a queue's recent figures call for an organiser's attention."""

from enum import StrEnum
from typing import NamedTuple

from league.rules.matchmaking.queues import Queue


class Figures(NamedTuple):
    """Over the last `review_hours`, for a whole queue or one of its regions."""

    lobbies: int = 0
    """Those whose ready check is over."""
    accepted: int = 0
    rematches: int = 0
    mean_gap: float = 0
    seats_opened: int = 0
    """Those that were filled or have lapsed."""
    seats_filled: int = 0


class Measure(StrEnum):
    ACCEPTANCE = "acceptance"
    REMATCHES = "rematches"
    BACKFILL = "backfill"
    GAP = "gap"


class Concern(NamedTuple):
    measure: Measure
    value: float
    limit: float


def concerns(figures: Figures, queue: Queue) -> list[Concern]:
    """Any of these raises a review. Fewer than `review_sample` lobbies or seats prove nothing."""
    settings = queue.settings
    floors, ceilings = [], []
    if figures.lobbies >= settings.review_sample:
        floors.append(Concern(Measure.ACCEPTANCE, figures.accepted / figures.lobbies, settings.review_acceptance))
        ceilings.append(Concern(Measure.REMATCHES, figures.rematches / figures.lobbies, settings.review_rematches))
        # No lobby can be above the schedule's last cap, so the mean is held against its first.
        if (cap := queue.steps(1)[0].gap) is not None:
            ceilings.append(Concern(Measure.GAP, figures.mean_gap, cap))
    if figures.seats_opened >= settings.review_sample:
        floors.append(Concern(Measure.BACKFILL, figures.seats_filled / figures.seats_opened, settings.review_backfill))
    return [each for each in floors if each.value < each.limit] + [each for each in ceilings if each.value > each.limit]
