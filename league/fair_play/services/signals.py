"""Taking in what a game knows of its players. An identifier is hashed before anything else can see it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_variables

from league.core.models import Competition, Player
from league.core.queries.calendar import EARLIEST_DAY
from league.core.services.locks import require_open
from league.core.services.validation import CLOCK_SKEW, require_staff
from league.fair_play.models import Sanction, Signal
from league.fair_play.queries.restrictions import settings_of
from league.fair_play.rules.evidence import normalise
from league.fair_play.services.permissions import guarded, require_on
from league.fair_play.services.records import schedule_evaluation
from ratings.errors import Refused

MOST_PER_KIND = 20
"""A player's latest identifiers of each kind are kept."""
LASTING = (Signal.Kind.CREATED, Signal.Kind.MINUTES)


@dataclass(frozen=True, repr=False)
class Observation:
    """`None` leaves what is known as it was."""

    address: str | None = None
    device: str | None = None
    phone: str | None = None
    payment: str | None = None
    account_created_at: datetime | None = None
    minutes_played: int | None = None
    input_anomaly: float | None = None
    vpn: bool | None = None
    container: bool | None = None


@sensitive_variables()
def record_signals(competition: Competition, observations: Mapping[Player, Observation], user: User) -> None:
    require_staff(user, competition)
    expires_at = timezone.now() + timedelta(days=settings_of(competition).retention_days)
    signals = [
        Signal(competition=competition, player=player, kind=kind, digest=digest, value=value)
        for player, observation in observations.items()
        for kind, digest, value in _facts(observation)
    ]
    for signal in signals:
        signal.expires_at = None if signal.kind in LASTING else expires_at
    with guarded(competition):
        require_on(competition)
        require_open(competition)
        _replace(competition, signals)
        _start_counting_minutes(competition, signals)
        schedule_evaluation(competition, [player.pk for player in observations])


def forget_expired_signals() -> None:
    Signal.objects.filter(expires_at__lte=timezone.now()).delete()


@sensitive_variables()
def _facts(observation: Observation) -> Iterator[tuple[str, str, float | None]]:
    for kind in Signal.IDENTIFIERS:
        if (raw := getattr(observation, kind)) is not None:
            # The key is not in the database or its backups, so nobody can try every phone number against them.
            yield kind, salted_hmac(f"fair play {kind}", normalise(kind, raw), algorithm="sha256").hexdigest(), None
    created = observation.account_created_at
    if created and (created.year < EARLIEST_DAY.year or created > timezone.now() + CLOCK_SKEW):
        raise Refused(_("account_created_at is in the future, or too long ago."))
    measurements = {
        Signal.Kind.CREATED: created.timestamp() if created else None,
        Signal.Kind.MINUTES: observation.minutes_played,
        Signal.Kind.INPUT_ANOMALY: observation.input_anomaly,
        Signal.Kind.VPN: observation.vpn,
        Signal.Kind.CONTAINER: observation.container,
    }
    yield from ((kind, "", float(value)) for kind, value in measurements.items() if value is not None)


def _replace(competition: Competition, signals: list[Signal]) -> None:
    kept = {(each.player_id, each.kind): {each.digest} for each in signals}
    stored = competition.signals.filter(player__in={each.player_id for each in signals}).order_by("-pk")
    superseded = []
    for pk, player, kind, digest in stored.values_list("pk", "player", "kind", "digest"):
        digests = kept.setdefault((player, kind), set())
        if digest in digests or len(digests) >= MOST_PER_KIND:
            superseded.append(pk)
        digests.add(digest)
    Signal.objects.filter(pk__in=superseded).delete()
    Signal.objects.bulk_create(signals)


def _start_counting_minutes(competition: Competition, signals: list[Signal]) -> None:
    """Note the starting play time of reinstated players, if it was unknown when they were reinstated."""
    minutes = {each.player_id: each.value for each in signals if each.kind == Signal.Kind.MINUTES}
    waiting = Sanction.objects.calibrating().filter(case__competition=competition, minutes_when_lifted=None)
    for sanction in waiting.filter(player__in=minutes):
        sanction.minutes_when_lifted = minutes[sanction.player_id]
        sanction.save(update_fields=["minutes_when_lifted"])
