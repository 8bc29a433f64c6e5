"""What arranging adds to the core: the link in the header, and which of an export's times the players chose."""

from collections.abc import Mapping, Sequence

import msgspec
from django.contrib.auth.models import User
from django.db.models import Q
from django.db.models.expressions import Combinable
from django.utils.translation import gettext as _

from league.arrangements.models import Arrangement
from league.arrangements.queries.people import has_fixtures
from league.core import hooks
from league.core.models import Competition
from league.core.queries.history import event_positions
from league.core.services.validation import Moment, Position, check_in_season, refusing_damaged_export

EXPORTED_AS = "agreed_times"


class AgreedTime(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """Places and proposals are between the players, and are left out."""

    match: Position
    at: Moment
    replaced: Moment | None = None


@hooks.header_facts.register
def is_in_a_field(user: User) -> dict[str, Combinable | Q]:
    return {"has_fixtures": has_fixtures(user)}


@hooks.export_extras.register
def export_times(competition: Competition, players: Mapping[int, int]) -> dict[str, object]:
    agreed = Arrangement.objects.filter(match__competition=competition).order_by("match__at", "match")
    if competition.is_rated or not (found := list(agreed.exclude(agreed_at=None))):
        return {}
    positions = event_positions(competition)
    times = [(positions.get(each.pk), each.agreed_at, each.replaced) for each in found]
    return {EXPORTED_AS: [AgreedTime(match, at, was) for match, at, was in times if match is not None and at]}


@hooks.restore_extras.register
def restore_times(
    competition: Competition, extras: Mapping[str, object], players: Sequence[int], events: Sequence[int]
) -> None:
    with refusing_damaged_export(_("its agreed times do not fit the rest.")):
        stored = msgspec.convert(extras.get(EXPORTED_AS, []), list[AgreedTime])
        times = {events[each.match]: each for each in stored}
        for moment in filter(None, (moment for each in stored for moment in (each.at, each.replaced))):
            check_in_season(Competition(), moment)
    rows = (Arrangement(match_id=pk, agreed_at=each.at, replaced=each.replaced) for pk, each in times.items())
    Arrangement.objects.bulk_create(rows, ignore_conflicts=True)
