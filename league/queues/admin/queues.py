"""Setting queues up, and their matches and penalties."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.admin.base import LeagueAdmin, inline_changes
from league.core.admin.pages import actor, found, link_to, page, page_url
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import Group, Link, ToDo
from league.core.models import Competition
from league.core.queries.organisers import known_players
from league.core.queries.permissions import Visitor, managed_competitions
from league.infra.db.prepared import prepared
from league.queues.forms import QueueSettingsForm, SubstitutionForm
from league.queues.models import (
    GameServer,
    Lobby,
    Queue,
    QueuePenalty,
    QueueRegion,
    QueueReview,
    QueueRole,
    QueueStep,
)
from league.queues.queries.lobbies import (
    in_words,
    with_seats,
)
from league.queues.queries.permissions import can_have_queues, managed_queues, with_crowds
from league.queues.services import endings, setup, substitutions

QUEUES = Group(40, gettext_lazy("Matchmaking"), folded=True)


def online_play(competition: Competition) -> Group:
    """On a season's page. It stays out of the way until there is a queue."""
    return Group(22, _("Online play"), folded=not competition.queues.exists())


class PartInline(admin.TabularInline):
    """Whoever can open the queue can change all of it."""

    extra = 0
    classes = ["collapse"]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    has_add_permission = has_change_permission = has_delete_permission = has_view_permission


def inline(model: Any) -> type[PartInline]:
    return type(f"{model.__name__}Inline", (PartInline,), {"model": model})


class StepInline(PartInline):
    model = QueueStep

    def get_exclude(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [] if obj and obj.regions.exists() else ["reach"]


PARTS = [StepInline, *map(inline, (QueueRole, QueueRegion, GameServer))]


@admin.register(Queue)
class QueueAdmin(LeagueAdmin):
    group = QUEUES
    summary = gettext_lazy("Players join, and are put into two fair teams.")
    can_add = can_change = can_delete = True
    log_actions = {
        "queue.created": gettext_lazy("Queue added"),
        "queue.changed": gettext_lazy("Queue changed"),
        "queue.deleted": gettext_lazy("Queue deleted"),
    }

    list_display = ["name", "team_size", "competition", "is_open", "crowd"]
    list_select_related = ["competition"]
    ordering = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return with_crowds(super().get_queryset(request))

    @admin.display(description=gettext_lazy("open"), boolean=True)
    def is_open(self, queue: Queue) -> bool:
        return queue.is_open

    @admin.display(description=gettext_lazy("players waiting"))
    def crowd(self, queue: Any) -> int:
        return int(queue.crowd)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        more = {"fields": ["preset", "casual", "maps", "platforms", "slug"], "classes": ["collapse"]}
        return [
            (None, {"fields": ["name", "team_size", "competition", *(["active"] if obj else [])]}),
            (_("More options"), more),
        ]

    def get_inlines(self, request: HttpRequest, obj: Any) -> list[Any]:
        return PARTS if obj else []

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, obj, change=change, **kwargs)
        if season := form.base_fields.get("competition"):
            suitable = _seasons(request)
            ids = [*(each.pk for each in suitable), *([obj.competition_id] if obj and obj.competition_id else [])]
            season.queryset = Competition.objects.filter(pk__in=ids).order_by("-pk")
            season.widget.can_add_related = season.widget.can_view_related = False
            season.initial = suitable[0] if suitable else None
            # A queue without a season is open to the whole site.
            season.required = not actor(request).is_superuser
            season.empty_label = None if season.required else _("None: casual, for everyone with an account")
        if obj and (preset := form.base_fields.get("preset")):
            preset.help_text = _("Choosing another replaces the search schedule.")
        return form

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if queue := context["original"]:
            tools = [Link(_("Health"), page_url(queue, "health")), Link(_("Settings"), page_url(queue, "settings"))]
            if queue.team_size == 5 and not queue.roles.exists():
                tools.append(Link(_("Use the 5v5 roles"), page_url(queue, "roles")))
            context["tools"] = tools
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Queue, form: Any, change: bool) -> None:
        """A change is saved together with its parts."""
        if not change:
            setup.create_queue(obj, actor(request))

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        if change:
            setup.change_queue(form.instance, actor(request), *inline_changes(formsets))

    def response_add(self, request: HttpRequest, obj: Queue, post_url_continue: str | None = None) -> HttpResponse:
        """Say where players will find it, or what still keeps them out."""
        if "_popup" in request.POST:
            return super().response_add(request, obj, post_url_continue)
        if obj.is_open:
            text = _("%(name)s is open. Players find it under Play.")
        else:
            text = _("%(name)s has been added. Players can join it once its season is open.")
        self.message_user(request, text % {"name": obj}, messages.SUCCESS)
        return redirect(page_url(obj if obj.is_open or not obj.competition else obj.competition))

    def response_post_save_change(self, request: HttpRequest, obj: Queue) -> HttpResponseRedirect:
        return HttpResponseRedirect(page_url(obj))

    def delete_model(self, request: HttpRequest, obj: Queue) -> None:
        setup.delete_queue(obj, actor(request))

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        group = online_play(competition)
        for queue in competition.queues.order_by("name"):
            yield Link(_("Queue: %(name)s") % {"name": queue}, page_url(queue), _("Its rules and its health."), group)
        if can_have_queues(competition) and not competition.is_finished:
            yield Link(_("Add a queue"), page_url(Queue, "add", competition=competition.pk), self.summary, group)

    def to_do(self, request: HttpRequest) -> Iterable[ToDo]:
        reviews = QueueReview.objects.filter(closed_at=None, queue__in=managed_queues(request.user))
        for review in reviews.select_related("queue").order_by("queue", "region", "measure"):
            where = f"{review.queue} ({review.region})" if review.region else review.queue
            yield ToDo(f"{where}: {review}.", Link(_("Review"), page_url(review.queue, "health")))


@page(Queue, "settings")
def settings(request: HttpRequest, queue: Any) -> HttpResponse:
    form = QueueSettingsForm(queue, posted(request))
    question = Question(
        title=_("Settings of %(name)s") % {"name": queue},
        competition=queue.competition,
        form=form,
        button=_("Save"),
        save=lambda: setup.change_queue_settings(queue, form.cleaned_data, actor(request)),
        done=_("The settings have been saved."),
        back=page_url(queue),
    )
    return ask(request, question)


@page(Queue, "roles")
def roles(request: HttpRequest, queue: Queue) -> HttpResponse:
    question = Question(
        title=_("Use the 5v5 roles"),
        text=_(
            "Each team gets at least one support, at least one frontline and at most two damage, or three beside a "
            "party with its own support and frontline. You can edit them afterwards."
        ),
        competition=queue.competition,
        button=_("Add the roles"),
        save=lambda: setup.add_role_template(queue, actor(request)),
        done=_("The roles have been added."),
        back=page_url(queue),
    )
    return ask(request, question)


def _seasons(request: HttpRequest) -> list[Competition]:
    unfinished = managed_competitions(request.user).exclude(status=Competition.Status.FINISHED).order_by("-pk")
    return [each for each in unfinished if can_have_queues(each)]


class QueueActivityAdmin(LeagueAdmin):
    """In the menu only for someone who runs a queue."""

    group = QUEUES
    competition_path = "queue__competition"

    def menu_links(self, request: HttpRequest) -> Iterable[Link]:
        return super().menu_links(request) if _any_queue(request.user) else ()


@admin.register(Lobby)
class LobbyAdmin(QueueActivityAdmin):
    summary = gettext_lazy("Ready checks and matches in progress.")
    log_actions = {
        "lobby.called_off": gettext_lazy("Lobby called off"),
        "lobby.substituted": gettext_lazy("Substitute put in a lobby"),
        "match.forfeited": gettext_lazy("Match forfeited"),
    }

    list_display = ["created_at", "queue", "teams", "state", "substituting", "calling_off"]
    list_display_links = None
    ordering = ["-due_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return with_seats(super().get_queryset(request).filter(ended_at=None))

    @admin.display(description=gettext_lazy("teams"))
    def teams(self, lobby: Lobby) -> str:
        return in_words(lobby)

    @admin.display(description="")
    def substituting(self, lobby: Lobby) -> str:
        return link_to(lobby, "substitute", _("Substitute"))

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


@page(Lobby, "substitute")
def substitute(request: HttpRequest, lobby: Lobby) -> HttpResponse:
    form = SubstitutionForm(lobby, known_players(actor(request)), posted(request))
    question = Question(
        title=_("Put in a substitute"),
        text=_("The result counts for the substitute, and nobody is penalised."),
        form=form,
        button=_("Substitute"),
        save=lambda: substitutions.substitute(lobby, actor=actor(request), **form.cleaned_data),
        done=_("The substitute is in the match."),
        back=page_url(Lobby, "changelist"),
    )
    return ask(request, question)


@admin.register(QueuePenalty)
class QueuePenaltyAdmin(QueueActivityAdmin):
    summary = gettext_lazy("Players who must wait after declining, missing or leaving a match. Delete one to lift it.")
    can_delete = True
    log_actions = {"queue_penalty.lifted": gettext_lazy("Queue penalty lifted")}

    list_display = ["at", "player", "offence", "queue", "until"]
    list_select_related = ["player", "queue"]
    ordering = ["-pk"]
    search_fields = ["player__name"]

    def delete_model(self, request: HttpRequest, obj: QueuePenalty) -> None:
        setup.lift_penalty(obj, actor(request))


@prepared
def _any_queue(user: Visitor) -> QuerySet[Any, Any]:
    return managed_queues(user).order_by().values_list("pk")[:1]
