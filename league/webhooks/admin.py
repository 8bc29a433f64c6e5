"""Webhooks and their delivery log, for site administrators."""

from collections.abc import Iterable
from datetime import timedelta
from textwrap import wrap
from typing import Any
from urllib.parse import urlsplit

from django.contrib import admin
from django.db.models import OuterRef, Q, Subquery
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.admin.base import LeagueAdmin
from league.core.admin.jobs import JobAdmin
from league.core.admin.pages import actor, page, page_url
from league.core.admin.questions import Question, ask
from league.core.admin.site import RECORDS, SHARING, Link, ToDo
from league.core.models import Competition
from league.infra.models import Job
from league.webhooks.models import Topic, Webhook, WebhookDelivery
from league.webhooks.services import delete_webhook, replace_secret, save_webhook, send_test

REMIND_FOR = timedelta(days=7)


@admin.register(Webhook)
class WebhookAdmin(LeagueAdmin):
    summary = gettext_lazy("Send results to Discord, Slack or a program of your own.")
    competition_path = None
    can_add = can_change = can_delete = True
    log_actions = {
        "webhook.deleted": gettext_lazy("Webhook deleted"),
        "webhook.saved": gettext_lazy("Webhook saved"),
        "webhook.secret_replaced": gettext_lazy("Webhook's secret replaced"),
    }

    autocomplete_fields = ["competition"]
    list_display = ["name", "format", "host", "covers", "active"]
    list_select_related = ["competition"]
    ordering = ["-pk"]
    readonly_fields = ["signing_secret"]

    @admin.display(description=gettext_lazy("signing secret"))
    def signing_secret(self, webhook: Webhook) -> str:
        # In short pieces, so that it wraps on a phone. Copying it leaves the breaks out.
        pieces = format_html_join(SafeString("<wbr>"), "{}", zip(wrap(webhook.secret, 10)))
        return format_html("<code>{}</code>", pieces)

    @admin.display(description=gettext_lazy("sent to"))
    def host(self, webhook: Webhook) -> str | None:
        return urlsplit(webhook.url).hostname

    @admin.display(description=gettext_lazy("competition"))
    def covers(self, webhook: Webhook) -> str:
        return str(webhook.competition or _("Every public one"))

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        secret = ["signing_secret"] if obj and obj.format == Webhook.Format.JSON else []
        return [
            (None, {"fields": ["name", "format", "url", *secret, "competition", "active"]}),
            (_("What to send"), {"fields": ["results", "disputes", "seasons", "lobbies"]}),
        ]

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if webhook := context["original"]:
            links = [
                Link(_("Send a test"), page_url(webhook, "test")),
                Link(_("Delivery log"), page_url(WebhookDelivery, "changelist", webhook__id__exact=webhook.pk)),
            ]
            if webhook.format == Webhook.Format.JSON:
                links.append(Link(_("Replace the secret"), page_url(webhook, "secret")))
            context["tools"] = links
        return super().render_change_form(request, context, *args, **kwargs)

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        for webhook in competition.webhooks.order_by("name"):
            yield Link(_("Webhook: %(name)s") % {"name": webhook}, page_url(webhook), group=SHARING)
        yield Link(_("Add a webhook"), page_url(Webhook, "add", competition=competition.pk), self.summary, SHARING)

    def to_do(self, request: HttpRequest) -> Iterable[ToDo]:
        """Those whose last attempt failed. News that has been given up is listed with the other unsent messages."""
        tried = WebhookDelivery.objects.filter(webhook=OuterRef("pk")).exclude(tries=0, error="").order_by("-pk")
        latest = Webhook.objects.values(latest=Subquery(tried.values("pk")[:1]))
        recent = WebhookDelivery.objects.filter(pk__in=latest, created_at__gt=timezone.now() - REMIND_FOR)
        failing = recent.exclude(error="").filter(Q(topic=Topic.TEST) | Q(state__in=Job.LIVE))
        for delivery in failing.select_related("webhook"):
            text = _("The webhook “%(name)s” is not getting through.") % {"name": delivery.webhook}
            yield ToDo(text, Link(_("See why"), page_url(delivery)))

    def save_model(self, request: HttpRequest, obj: Webhook, form: Any, change: bool) -> None:
        save_webhook(obj, actor(request))

    def response_post_save_add(self, request: HttpRequest, obj: Webhook) -> HttpResponseRedirect:
        """Go to the new webhook's own page, which shows its secret and offers a test."""
        return HttpResponseRedirect(page_url(obj))

    def delete_model(self, request: HttpRequest, obj: Webhook) -> None:
        delete_webhook(obj, actor(request))


@admin.register(WebhookDelivery)
class DeliveryAdmin(JobAdmin):
    """It grows with the matches, so it lists only the newest."""

    group = RECORDS
    summary = gettext_lazy("The last 500 messages to webhooks, and what became of them.")
    competition_path = None
    most_listed = 500

    fields = [
        "webhook", "topic", "competition", "live_progress", "created_at", "tries", "next_try", "status_code", "answer",
        "message_id",
    ]  # fmt: skip
    list_display = ["topic", "webhook", "state", "status_code", "tries", "created_at"]
    list_filter = ["webhook", "state"]
    list_max_show_all = 0
    list_select_related = ["webhook"]
    ordering = ["-pk"]
    sortable_by = ()

    @admin.display(description=gettext_lazy("next try"))
    def next_try(self, delivery: WebhookDelivery) -> str:
        is_waiting = delivery.state == Job.State.WAITING
        return date_format(timezone.localtime(delivery.due_at), "DATETIME_FORMAT") if is_waiting else "–"

    def get_paginator(self, request: HttpRequest, queryset: Any, *args: Any, **kwargs: Any) -> Any:
        return super().get_paginator(request, queryset[: self.most_listed], *args, **kwargs)


@page(Webhook, "test")
def test(request: HttpRequest, webhook: Webhook) -> HttpResponse:
    question = Question(
        title=_("Send a test to %(name)s") % {"name": webhook},
        text=_("It names no player or competition. You will see the receiver's answer."),
        button=_("Send a test"),
        save=lambda: send_test(webhook),
        done=_("The test is on its way."),
        back=page_url(webhook),
        then=page_url,
    )
    return ask(request, question)


@page(Webhook, "secret")
def secret(request: HttpRequest, webhook: Webhook) -> HttpResponse:
    question = Question(
        title=_("Replace the secret of %(name)s") % {"name": webhook},
        text=_("The receiver will turn messages away until you give it the new one."),
        shown={_("The end of the secret"): webhook.secret[-5:]},
        button=_("Replace the secret"),
        save=lambda: replace_secret(webhook, actor(request)),
        done=_("The secret has been replaced."),
        back=page_url(webhook),
        destructive=True,
    )
    return ask(request, question)
