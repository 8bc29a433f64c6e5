"""Matches in progress, and players who are sitting out."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.admin.base import LeagueAdmin
from league.core.admin.pages import actor, found, link_to, page, page_url
from league.core.admin.questions import Question, ask
from league.core.admin.site import Link
from league.queues.admin.setup import QUEUES
from league.queues.models import Lobby, QueuePenalty
from league.queues.queries.lobbies import in_words, with_seats
from league.queues.queries.permissions import managed_queues
from league.queues.services import endings, setup


class QueueActivityAdmin(LeagueAdmin):
    """In the menu only for someone who runs a queue."""

    group = QUEUES
    competition_path = "queue__competition"

    def menu_links(self, request: HttpRequest) -> Iterable[Link]:
        return super().menu_links(request) if managed_queues(request.user).exists() else ()


@admin.register(Lobby)
class LobbyAdmin(QueueActivityAdmin):
    summary = gettext_lazy("Ready checks and matches in progress.")
    log_actions = {
        "lobby.called_off": gettext_lazy("Lobby called off"),
        "match.forfeited": gettext_lazy("Match forfeited"),
    }

    list_display = ["created_at", "queue", "teams", "state", "calling_off"]
    list_display_links = None
    ordering = ["-due_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return with_seats(super().get_queryset(request).filter(ended_at=None))

    @admin.display(description=gettext_lazy("teams"))
    def teams(self, lobby: Lobby) -> str:
        return in_words(lobby)

    @admin.display(description="")
    def calling_off(self, lobby: Lobby) -> str:
        return link_to(lobby, "call_off", _("Call off"))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        found(request, Lobby, object_id)
        return redirect(page_url(Lobby, "changelist"))


@page(Lobby, "call_off")
def call_off(request: HttpRequest, lobby: Lobby) -> HttpResponse:
    question = Question(
        title=_("Call off a match"),
        text=_("%(teams)s will not count, and nobody is penalised.") % {"teams": in_words(lobby)},
        button=_("Call it off"),
        destructive=True,
        save=lambda: endings.call_off(lobby, actor(request)),
        done=_("The match has been called off."),
        back=page_url(Lobby, "changelist"),
    )
    return ask(request, question)


@admin.register(QueuePenalty)
class QueuePenaltyAdmin(QueueActivityAdmin):
    summary = gettext_lazy("Waits for declining, missing or leaving a match. Delete one to lift it.")
    can_delete = True
    log_actions = {"queue_penalty.lifted": gettext_lazy("Queue penalty lifted")}

    list_display = ["at", "player", "offence", "queue", "until"]
    list_select_related = ["player", "queue"]
    ordering = ["-pk"]
    search_fields = ["player__name"]

    def delete_model(self, request: HttpRequest, obj: QueuePenalty) -> None:
        setup.lift_penalty(obj, actor(request))
