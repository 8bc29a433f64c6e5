"""Deciding about email and webhook messages that were not sent."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from league.core.admin.pages import page, page_url
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import Link, ToDo
from league.core.services import outbox
from league.core.services.outbox import Unsent
from league.webhooks.models import WebhookDelivery
from ratings.errors import Refused


class UnsentForm(forms.Form):
    which = forms.MultipleChoiceField(label=gettext_lazy("Messages"), widget=forms.CheckboxSelectMultiple)
    action = forms.ChoiceField(
        label=gettext_lazy("What to do"),
        choices={"send": gettext_lazy("Send them now"), "dismiss": gettext_lazy("Leave them unsent")},
        widget=forms.RadioSelect,
    )

    def __init__(self, data: Any, groups: Sequence[Unsent]) -> None:
        self.groups = {str(each.webhook.pk) if each.webhook else "email": each for each in groups}
        super().__init__(data, initial={"which": list(self.groups), "action": "send"})
        which: Any = self.fields["which"]
        which.choices = {key: f"{_in_words(each)} {each.error}" for key, each in self.groups.items()}

    def save(self) -> None:
        act = outbox.send_again if self.cleaned_data["action"] == "send" else outbox.dismiss
        act([self.groups[key] for key in self.cleaned_data["which"]])


def reminders() -> list[ToDo]:
    link = Link(_("See why"), page_url(WebhookDelivery, "unsent"))
    return [ToDo(_in_words(each), link) for each in outbox.unsent()]


@page(WebhookDelivery, "unsent", of_list=True)
def unsent(request: HttpRequest) -> HttpResponse:
    if not (groups := outbox.unsent()):
        raise Refused(_("No unsent message is waiting for a decision."))
    form = UnsentForm(posted(request), groups)
    question = Question(
        title=_("Messages that were not sent"),
        text=_("A message that is sent now describes things as they are now."),
        form=form,
        shown={each.webhook or _("Email"): each.total for each in groups},
        button=_("Go ahead"),
        save=form.save,
        done=_("That is done."),
        back=reverse("admin:index"),
    )
    return ask(request, question)


def _in_words(group: Unsent) -> str:
    if group.webhook:
        words = ngettext(
            "%(count)s message did not reach the webhook “%(name)s”.",
            "%(count)s messages did not reach the webhook “%(name)s”.",
            group.total,
        )
    else:
        words = ngettext("%(count)s email was not sent.", "%(count)s emails were not sent.", group.total)
    return words % {"count": group.total, "name": group.webhook}
