"""The penalties from a case that are still in effect, listed so that they can be undone."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.core.models import AuditEntry, Competition, Event, Participant
from league.core.queries.permissions import is_staff_of
from league.core.queries.profiles import competitions_of
from league.fair_play.models import FairPlayCase, FairPlayRecord, Sanction
from league.fair_play.queries.cases import may_lift
from league.fair_play.rules.sanctions import Tier
from league.infra.batches import batches


class Kind(StrEnum):
    SANCTION = "sanction"
    POINTS = "points"
    RESET = "reset"
    VOIDS = "voids"
    GAINS = "gains"
    """Those that a sanction discarded. In an open season they come back when it is overturned."""


LOGGED = {"rating.deducted": Kind.POINTS, "rating.reset": Kind.RESET, "matches.voided": Kind.VOIDS}


class Penalty(NamedTuple):
    id: str
    kind: Kind
    description: str
    competition: Competition
    events: tuple[int, ...] = ()
    sanction: Sanction | None = None
    obstacle: str = ""
    """Why it cannot be undone just now."""


def penalties_of(case: FairPlayCase, user: User | None = None) -> list[Penalty]:
    """A case's penalties that still stand, each with anything that prevents `user` from undoing it."""
    sanctions = list(case.all_sanctions.order_by("pk"))
    found = [
        *(
            Penalty(f"sanction-{each.pk}", Kind.SANCTION, str(each), case.competition, sanction=each)
            for each in sanctions
            if each.lifted != Sanction.Lifted.OVERTURNED
        ),
        *_logged(case),
        *_discarded_gains(case, sanctions),
    ]
    return [each._replace(obstacle=_obstacle(each, user)) for each in found]


def _obstacle(penalty: Penalty, user: User | None) -> str:
    if penalty.sanction:
        return _("Only a site administrator can lift it.") if user and not may_lift(user, penalty.sanction) else ""
    if penalty.competition.is_finished:
        return _("That season is finished. To give this back, reopen it and then return to the case.")
    if user and penalty.kind is not Kind.GAINS and not is_staff_of(user, penalty.competition):
        return _("Only that season's organisers can give this back.")
    return ""


def _logged(case: FairPlayCase) -> Iterator[Penalty]:
    records = list(FairPlayRecord.objects.filter(case_id__in=case.with_joined.values("pk"), action__in=LOGGED))
    seasons = Competition.objects.in_bulk({each.competition_id for each in records})
    for record in sorted(records, key=lambda each: each.pk):
        if (season := seasons.get(record.competition_id)) and (events := _unchanged_events(record)):
            kind, count = LOGGED[record.action], len(events)
            words = {
                Kind.POINTS: _("%(points)s points taken in %(season)s"),
                Kind.RESET: _("The rating's reset in %(season)s"),
                Kind.VOIDS: ngettext(
                    "%(count)s match voided in %(season)s", "%(count)s matches voided in %(season)s", count
                ),
            }[kind] % {"points": record.details.get("points"), "count": count, "season": season}
            yield Penalty(f"{kind}-{record.pk}", kind, words, season, events)


def _unchanged_events(record: FairPlayRecord) -> tuple[int, ...]:
    events: QuerySet[Event] = Event.objects.filter(status=Event.Status.FINAL)
    if LOGGED[record.action] is Kind.VOIDS:
        # One that was restored and voided again is void for some other reason.
        again = AuditEntry.objects.filter(event=OuterRef("pk"), action="match.voided", at__gt=record.at)
        events = Event.objects.filter(~Exists(again), status__in=Event.VOIDS)
    ids = record.details.get("matches") or [record.details["event"]]
    return tuple(pk for batch in batches(ids) for pk in events.filter(pk__in=batch).values_list("pk", flat=True))


def _discarded_gains(case: FairPlayCase, sanctions: list[Sanction]) -> Iterator[Penalty]:
    """Gains that are still discarded because their season is finished, or was when the sanction was overturned."""
    for season in competitions_of(case.player, Competition.objects.filter(mode=Competition.Mode.RANKED)).order_by("pk"):
        theirs = Participant.objects.filter(competition=season, player=case.player_id)
        counted = theirs.filter(event__status=Event.Status.FINAL)
        if any(
            counted.filter(event__kind__in=Event.FREEZES, at=each.starts_at).exists()
            and theirs.filter(event__kind__in=Event.RESULTS, at__range=(each.starts_at, each.ends_at)).exists()
            for each in sanctions
            if each.tier >= Tier.SOFT and (season.is_finished or each.lifted == Sanction.Lifted.OVERTURNED)
        ):
            words = _("Any rating gains that were discarded in %(season)s") % {"season": season}
            yield Penalty(f"{Kind.GAINS}-{season.pk}", Kind.GAINS, words, season)
