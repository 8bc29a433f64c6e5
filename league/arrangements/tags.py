"""What arranging adds to pages that are not its own, and how it writes a time."""

from datetime import datetime, time

from django import template
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from league.arrangements.queries.plans import Plan, plan_of
from league.core.models import Event
from league.core.queries.permissions import Visitor, can_see, selves_of
from league.core.rules.names import isolated

register = template.Library()


@register.filter
def own_plan(match: Event, user: Visitor) -> Plan | None:
    """Following a view link does not make someone a member."""
    plan = plan_of(match, selves) if (selves := selves_of(user)) else None
    return plan if plan and plan.is_waiting and can_see(user, match.competition) else None


@register.filter
def when(moment: datetime) -> str:
    """Such as “Tue 5 Jan, 19:00”. The start or the end of a day stands for that day."""
    local = timezone.localtime(moment)
    day = date_format(local, _("D j M") if local.year == timezone.localdate().year else _("D j M Y"))
    if local.time() in (time.min, time.max):
        return day
    return _("%(day)s, %(time)s") % {"day": day, "time": date_format(local, "TIME_FORMAT")}


@register.filter
def against(plan: Plan) -> str:
    return " + ".join(isolated(each.name) for each in plan.opponents)


@register.filter
def alongside(plan: Plan) -> str:
    return " + ".join(isolated(each.name) for each in plan.partners)
