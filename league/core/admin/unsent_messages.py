"""Deciding about email and webhook messages that were not sent."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.admin.base import LeagueAdmin
from league.core.admin.pages import page_url
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import Link, ToDo
from league.core.services import unsent_messages
from league.core.services.unsent_messages import Unsent
from league.infra.models import Message


class UnsentForm(forms.Form):
    which = forms.MultipleChoiceField(label=gettext_lazy("Messages"), widget=forms.CheckboxSelectMultiple)
    action = forms.ChoiceField(
        label=gettext_lazy("What to do"),
        choices={"send": gettext_lazy("Send them now"), "dismiss": gettext_lazy("Leave them unsent")},
        widget=forms.RadioSelect,
    )

    def __init__(self, data: Any, groups: Sequence[Unsent]) -> None:
        self.groups = {each.key: each for each in groups}
        super().__init__(data, initial={"which": list(self.groups), "action": "send"})
        which: Any = self.fields["which"]
        which.choices = {key: f"{each.summary} {each.error}" for key, each in self.groups.items()}

    def save(self) -> None:
        act = unsent_messages.send_again if self.cleaned_data["action"] == "send" else unsent_messages.dismiss
        act([self.groups[key] for key in self.cleaned_data["which"]])


@admin.register(Message)
class OutboxAdmin(LeagueAdmin):
    """It has one page, which lists only what was not sent."""

    competition_path = None
    in_menu = False
    # Otherwise Django would refuse to delete an account that has messages.
    can_delete = True

    def get_urls(self) -> list[URLPattern]:
        return [each for each in super().get_urls() if each.name == "league_message_changelist"]

    def to_do(self, request: HttpRequest) -> list[ToDo]:
        return [
            ToDo(each.summary, Link(_("See why"), page_url(Message, "changelist"))) for each in unsent_messages.unsent()
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if not (groups := unsent_messages.unsent()):
            messages.error(request, _("No unsent message is waiting for a decision."))
            return redirect("admin:index")
        form = UnsentForm(posted(request), groups)
        question = Question(
            title=_("Messages that were not sent"),
            text=_("A message that is sent now describes things as they are now."),
            form=form,
            shown={each.destination: each.total for each in groups},
            button=_("Go ahead"),
            save=form.save,
            done=_("That is done."),
            back=reverse("admin:index"),
        )
        return ask(request, question)
