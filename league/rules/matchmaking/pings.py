"""From a client's raw ping samples to one figure."""

from collections.abc import Sequence
from statistics import fmean, median, pvariance
from typing import NamedTuple

from league.rules.matchmaking.settings import QueueSettings
from ratings.errors import Refused
from ratings.translation import gettext as _

MAX_SAMPLES = 50
MAX_PING = 10_000


class Ping(NamedTuple):
    milliseconds: float
    high_latency: bool


def read_ping(samples: Sequence[float], settings: QueueSettings) -> Ping:
    """`samples` are for one region, oldest first. Only the latest `ping_samples` set the figure."""
    if not 0 < len(samples) <= MAX_SAMPLES or not all(0 <= sample <= MAX_PING for sample in samples):
        raise Refused(
            _("Give 1 to %(count)s ping samples for a region, each from 0 to %(limit)s ms.")
            % {"count": MAX_SAMPLES, "limit": MAX_PING}
        )
    steady = sorted(_without_spikes(samples[-settings.ping_samples :], settings))
    jittery = len(steady) > 2 and pvariance(steady) > settings.ping_variance
    return Ping(fmean(steady[1:-1]) if jittery else median(steady), _has_sustained_rise(samples, settings))


def _without_spikes(samples: Sequence[float], settings: QueueSettings) -> list[float]:
    usual = median(samples)

    def is_spike(index: int) -> bool:
        recovered = [abs(each - usual) <= settings.spike_recovery for each in samples[index + 1 : index + 3]]
        return samples[index] - usual >= settings.spike and recovered == [True, True]

    return [sample for index, sample in enumerate(samples) if not is_spike(index)]


def _has_sustained_rise(samples: Sequence[float], settings: QueueSettings) -> bool:
    # Three of five samples can never be above the median of all five, so a run is held against what came before it.
    run = settings.high_latency_samples
    return any(
        min(samples[start : start + run]) - median(samples[:start]) >= settings.high_latency_rise
        for start in range(1, len(samples) - run + 1)
    )
