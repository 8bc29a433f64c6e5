"""Switching a competition's weekly digest on and off."""

from collections.abc import Iterable

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from league.core.admin.base import LeagueAdmin
from league.core.admin.pages import actor, page, page_url
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import RESULTS, Link
from league.core.models import Competition
from league.infra import outbox
from league.stories.models import Digest
from league.stories.services.digests import SENT_ON_MONDAY_AT, readers_of, switch_digest


class DigestForm(forms.Form):
    is_on = forms.BooleanField(label=gettext_lazy("Send the weekly digest"), required=False)


@admin.register(Digest)
class DigestAdmin(LeagueAdmin):
    """It only adds to the competition's page."""

    group = RESULTS
    in_menu = False
    competition_path = "competition"
    log_actions = {
        "digest.switched_on": gettext_lazy("Weekly digest switched on"),
        "digest.switched_off": gettext_lazy("Weekly digest switched off"),
    }

    def get_urls(self) -> list[URLPattern]:
        return []

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        if competition.is_open:
            yield Link(_("Weekly digest"), page_url(competition, "digest"), _("Send the players each week's news."))


@page(Competition, "digest")
def digest(request: HttpRequest, competition: Competition) -> HttpResponse:
    form = DigestForm(posted(request), initial={"is_on": Digest.objects.filter(competition=competition).exists()})
    count = readers_of(competition).count()
    text = _(
        "On Mondays at %(time)s, its players and organisers get the last week's awards and leaders, by email, chat or "
        "notification. A week without a result sends nothing, and anyone can stop it for themselves."
    ) % {"time": f"{SENT_ON_MONDAY_AT:%H:%M}"}
    reach = ngettext("It would go to at most %(count)s person.", "It would go to at most %(count)s people.", count)
    reach = reach % {"count": count} if outbox.is_set_up() else _("This site has no email or chat to send it by yet.")
    question = Question(
        title=_("Weekly digest"),
        competition=competition,
        text=f"{text} {reach}",
        form=form,
        button=_("Save"),
        save=lambda: switch_digest(competition, actor(request), on=form.cleaned_data["is_on"]),
        done=_("Your choice has been saved."),
    )
    return ask(request, question)
