from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from league.core.admin.pages import actor, page, render_page
from league.core.models import Competition
from league.core.services.view_links import require_trusted_with_link
from league.sharing.forms import EmbedForm


@page(Competition, "embed")
def embed(request: HttpRequest, competition: Competition) -> HttpResponse:
    form = EmbedForm(competition, request.GET or {"latest": "on"})
    context = {"competition": competition, "form": form}
    if form.is_valid() and not competition.is_draft:
        query = {name: 1 if value is True else value for name, value in form.cleaned_data.items() if value}
        if not competition.is_public:
            require_trusted_with_link(competition, actor(request))
            query["key"] = competition.view_token
        preview = reverse("embed", args=[competition.slug], query=query)
        context |= {"preview": preview, "address": settings.SITE_URL + preview}
    return render_page(request, "sharing/admin/embed.html", _("Put it on your website"), **context)
