"""How a search widens as a ticket waits: a table of steps, and the presets that it starts from."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from league.queues.rules.settings import DAY
from ratings.errors import Refused
from ratings.settings import Value
from ratings.systems.base import round_half_up
from ratings.translation import gettext as _

PRESETS = ("community", "phased", "quick", "competitive")
MAX_STEPS = 60
MAX_POINTS = 100_000


class Reach(StrEnum):
    TIMED = "timed"
    """Own region, then adjacent ones, then anywhere, at the times in the settings."""
    OWN = "own"
    ADJACENT = "adjacent"
    CONTINENT = "continent"
    ANYWHERE = "anywhere"


class Tiers(StrEnum):
    ANY = "any"
    OWN = "own"
    ONE_MIXED_PARTY = "one_mixed_party"


class Step(NamedTuple):
    """One row of a schedule. It applies from `after` seconds of waiting until the next row. None is no limit."""

    after: int
    window: int | None
    gap: int | None = None
    handicaps: bool = False
    reach: str = Reach.TIMED
    tiers: str = Tiers.ANY
    party_size: int = 1
    """A ticket follows the rows with the largest `party_size` that it reaches."""


class Preset(NamedTuple):
    schedule: tuple[Step, ...]
    settings: dict[str, Value]
    """Where it departs from the defaults of `QueueSettings`."""


def preset(name: str, *, ranked: bool = True) -> Preset:
    match name:
        case "community":
            widening = [Step(60 * minute, min(150 + 150 * minute, 1000)) for minute in range(7)]
            return Preset((*widening, Step(600, None)), {"cap_party_spread": False, "rematch_wait": 0})
        case "phased":
            return Preset(_PHASED, {})
        case "quick":
            return Preset(_QUICK, {})
        case "competitive":
            return Preset(_competitive(gap=100 if ranked else 250), {})
    raise Refused(
        _("The preset must be one of %(names)s, not “%(name)s”.") % {"names": ", ".join(PRESETS), "name": name}
    )


_PHASED = (
    Step(0, 200, 150, reach=Reach.OWN, tiers=Tiers.OWN),
    Step(15, 400, 150, reach=Reach.CONTINENT, tiers=Tiers.ONE_MIXED_PARTY),
    Step(45, 600, 600, handicaps=True, reach=Reach.ANYWHERE),
)

_QUICK = (
    Step(0, 120, 250),
    Step(20, 300, 250),
    Step(30, 300, 500, handicaps=True),
    Step(60, 700, 500, handicaps=True),
    Step(0, 250, 250, party_size=2),
    Step(20, 300, 250, party_size=2),
    Step(30, 300, 500, handicaps=True, party_size=2),
    Step(90, 700, 500, handicaps=True, party_size=2),
)


def _competitive(gap: int) -> tuple[Step, ...]:
    growth = [min(1.25**times, 3) for times in range(6)]
    return tuple(
        Step(30 * times, round_half_up(window * factor), min(round_half_up(gap * factor), 300), party_size=size)
        for size, window in ((1, 150), (2, 200), (3, 300))
        for times, factor in enumerate(growth)
    )


def steps_for(schedule: Iterable[Step], party_size: int) -> list[Step]:
    """The rows that a party of this size follows, earliest first."""
    reached = [step for step in schedule if step.party_size <= party_size]
    largest = max(step.party_size for step in reached)
    return sorted((step for step in reached if step.party_size == largest), key=lambda step: step.after)


def check_schedule(schedule: Sequence[Step]) -> None:
    if len(schedule) > MAX_STEPS:
        raise Refused(_("A schedule can have at most %(limit)s steps.") % {"limit": MAX_STEPS})
    for step in schedule:
        if not 0 <= step.after <= DAY or step.party_size < 1:
            raise Refused(_("A step starts after 0 to %(limit)s seconds, for parties of at least 1.") % {"limit": DAY})
        if not all(0 <= (limit or 0) <= MAX_POINTS for limit in (step.window, step.gap)):
            raise Refused(
                _("A window or gap must be from 0 to %(limit)s, or empty for no limit.") % {"limit": MAX_POINTS}
            )
        if step.reach not in list(Reach) or step.tiers not in list(Tiers):
            raise Refused(
                _("A step's reach is one of %(reaches)s, and its tiers one of %(tiers)s.")
                % {"reaches": ", ".join(Reach), "tiers": ", ".join(Tiers)}
            )
    starts = {(step.party_size, step.after) for step in schedule}
    if len(starts) < len(schedule):
        raise Refused(_("Two steps start at the same time for the same party size."))
    for size in sorted({1, *(step.party_size for step in schedule)}):
        if (size, 0) not in starts:
            raise Refused(
                _("The schedule needs a step that starts at 0 seconds for party size %(size)s.") % {"size": size}
            )
