"""Evaluating one player, at a million matches and at a thousand.

python -m benchmarks.fair_play [MATCHES]
"""

import sys
from collections.abc import Callable
from functools import partial
from statistics import median

from benchmarks.harness import LARGE, SMALL, generate, report, timed  # isort: skip

from django.contrib.auth.models import User

from league.db.writing import batches
from league.models import Competition, Player
from league.queries.fair_play.policy import thresholds_of
from league.services.fair_play.evaluating import evaluate_player
from league.services.fair_play.signals import Observation, record_signals


def evaluation(season: Competition, staff: User) -> Callable[[], None]:
    """Of the keenest player. Everyone has a device of their own, and all share one address."""
    for batch in batches(list(Player.objects.filter(standings__competition=season)), 200):
        record_signals(season, {each: Observation(address="192.0.2.1", device=str(each.pk)) for each in batch}, staff)
    keenest = season.standings.order_by("-played").values_list("player", flat=True)[0]
    return partial(evaluate_player, season, keenest, thresholds_of(season))


def main(matches: int) -> None:
    staff = User.objects.create_superuser("benchmark")
    sizes = {"small": SMALL, "large": (matches, LARGE[1])}
    both = [evaluation(generate(slug, *size, fair_play="observe"), staff) for slug, size in sizes.items()]
    # By turns, so that whatever else the machine is doing slows both alike.
    rounds = [[timed(each, runs=1) for each in both] for _ in range(201)]
    small, large = map(median, zip(*rounds, strict=True))
    detail = f"{small * 1000:.1f} ms, then {large * 1000:.1f} ms at {matches:,}"
    report("Evaluating one player: large × small", large / small, at_most=1.5, detail=detail)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else LARGE[0])
