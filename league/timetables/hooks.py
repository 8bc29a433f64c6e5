from django.db.models import Case, OuterRef, Q, Subquery, When
from django.db.models.expressions import Combinable

from league.core import hooks
from league.timetables.models import Timetable
from league.timetables.services.archives import export_timetable, restore_timetable
from league.timetables.services.calls import call_matches

hooks.before_write_ends.register(call_matches)
hooks.export_extras.register(export_timetable)
hooks.restore_extras.register(restore_timetable)


@hooks.plan_facts.register
def court_plans() -> dict[str, Combinable]:
    length = Subquery(Timetable.objects.filter(competition=OuterRef("competition")).values("match_minutes"))
    has_court = Q(fixture__court__gt="")
    return {"is_fixed": Case(When(has_court, then=True)), "minutes": Case(When(has_court, then=length))}
