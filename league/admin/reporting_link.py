"""The poster with the QR code, and replacing or switching off its link."""

import segno
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from league.admin.pages import actor, page, render_page
from league.forms.staleness import overtaken, stamp
from league.models import Competition
from league.rules.hashing import hashed
from league.services.competitions import change_options
from league.services.locking import require_open
from league.services.reporting import replace_reporting_link, revoke_reporting_link


@page(Competition, "reporting_link")
def reporting_link(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_open(competition)
    facts = {"code": hashed(competition.report_token)}
    if overtaken(request.POST, facts):
        messages.warning(request, _("The code had changed since you opened this page, so it was left as shown here."))
    elif "_revoke" in request.POST:
        revoke_reporting_link(competition, actor(request))
        messages.success(request, _("The code no longer works."))
    elif "_replace" in request.POST:
        if competition.report_token:
            messages.success(request, _("Here is the new code. No earlier one works."))
        replace_reporting_link(competition, actor(request))
    elif "_instant" in request.POST:
        change_options(competition, {"confirmation": Competition.Confirmation.INSTANT}, actor(request))
        messages.success(request, _("From now on, a reported result counts at once. It can still be contested."))
    if request.method == "POST":
        return redirect(request.path)
    link = competition.report_token and settings.SITE_URL + reverse("report-link", args=[competition.report_token])
    code = link and segno.make_qr(link, error="q").svg_data_uri(omitsize=True, light="#fff")
    context = {"competition": competition, "link": link, "code": code, "shown": stamp(facts)}
    return render_page(request, "admin/league/reporting_link.html", _("QR code"), **context)
