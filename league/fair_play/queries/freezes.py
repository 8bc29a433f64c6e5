"""The freezes that a player's sanctions call for in a competition, compared with those in its history."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from league.core.models import Competition, Event, Participant
from league.core.queries.calendar import day_of
from league.core.queries.states import Lineup
from league.fair_play.models import Sanction
from league.fair_play.rules.sanctions import Tier
from ratings.events import Side


def freezes_before(competition: Competition, lineup: Lineup, moment: datetime) -> list[Event]:
    """The freezes to add when sanctioned players first appear in a competition. Until then it stores none."""
    if not competition.is_rated:
        return []
    return [event for player in lineup.flagged for event in freeze_changes(competition, player, moment)]


def freeze_changes(
    competition: Competition, player: int, moment: datetime, overturning: Collection[int] = ()
) -> list[Event]:
    """Unsaved: new freezes, and void copies of those that no longer follow from any sanction.

    `overturning` has the ids of sanctions to treat as if they had been overturned.
    """
    appearances = Participant.objects.filter(competition=competition, player=player)
    since = min([moment, *appearances.order_by("at").values_list("at", flat=True)[:1]])
    sanctions = Sanction.objects.filter(player=player, tier__gte=Tier.SOFT, ends_at__gte=since).holding_in(
        [competition]
    )
    wanted = _wanted(list(sanctions.deserved().exclude(pk__in=overturning)))
    turning_points = [at for dates in sanctions.values_list("starts_at", "ends_at") for at in dates]
    stored = Event.objects.filter(
        pk__in=appearances.filter(at__in=turning_points).values("event"),
        kind__in=Event.FREEZES,
        status=Event.Status.FINAL,
    )
    stale = []
    for event in stored:
        if wanted.get(event.at) == (event.kind, event.amount):
            del wanted[event.at]
        else:
            event.status = Event.Status.VOID
            stale.append(event)
    sides = (Side((player,), place=1),)
    return stale + [
        Event(competition=competition, kind=kind, at=at, day=day_of(at), sides=sides, amount=until)
        for at, (kind, until) in sorted(wanted.items())
    ]


def _wanted(sanctions: Sequence[Sanction]) -> dict[datetime, tuple[str, int]]:
    """The kind and last day of the freeze each time a sanction was imposed or lifted. Expiry needs no event."""
    wanted: dict[datetime, tuple[str, int]] = {
        each.ends_at: (Event.Kind.FREEZE, _until(sanctions, each.ends_at)) for each in sanctions if each.lifted
    }
    for each in sanctions:
        kind = Event.Kind.SUSPENSION if each.tier >= Tier.MEDIUM else Event.Kind.FREEZE
        wanted[each.starts_at] = kind, _until(sanctions, each.starts_at)
    return wanted


def _until(sanctions: Iterable[Sanction], moment: datetime) -> int:
    return max((day_of(each.expires_at) for each in sanctions if each.starts_at <= moment < each.ends_at), default=0)
