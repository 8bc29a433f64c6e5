"""The admin site. Its menu, its to-do list and its links are collected from the model admins registered with it.

Any of its views shows a form again, with what has changed, if it comes from a page that is out of date.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from itertools import groupby
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, reverse
from django.utils.functional import lazy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.forms.staleness import Facts, Overtaken, overtaken
from league.core.labels import Text
from league.core.models import Competition, Player
from league.core.queries.club import club_name
from league.core.queries.organisers import is_organiser, running_competitions
from league.core.queries.permissions import managed_competitions
from league.core.queries.two_factor import is_held_back
from league.core.rules.ruleset import Ruleset
from league.infra.db.prepared import reading_once

REFUSAL = "league.refusal"
"""In `request.META`: the view is running a second time, only to show its form with this message."""
ADMITTED = "league.admitted"
MOST_COMPETITIONS_AT_HOME = 12


class _Stale(Exception):
    def __init__(self, found: Overtaken) -> None:
        self.found = found


def may_save(request: HttpRequest) -> bool:
    return request.method == "POST" and REFUSAL not in request.META


def require_current(request: HttpRequest, facts: Facts, *forms: BaseForm) -> None:
    """Call before saving. If the page was out of date, the view starts again, and `may_save` is then false."""
    if may_save(request) and (found := overtaken(request.POST, facts, *forms)):
        raise _Stale(found)


def shows_stale_pages_again(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def serve(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, *args, **kwargs)
        except _Stale as stale:
            message, data = stale.found
            data.pop("_save", None)
            request.POST = data  # type: ignore[assignment]
            advice = _("Your own changes are still here. Check them, then go on.")
            request.META[REFUSAL] = f"{message} {advice}"
            return view(request, *args, **kwargs)

    return serve


class Group(NamedTuple):
    """A heading in the menu and on a competition's page. A folded group is collapsed until it is clicked."""

    order: int
    name: Text
    folded: bool = False


RESULTS = Group(10, gettext_lazy("Results"))
SHARING = Group(16, gettext_lazy("Players and viewers"))
COMPETITIONS = Group(20, gettext_lazy("Competitions"))
RULES = Group(28, gettext_lazy("Rules"))
PEOPLE = Group(30, gettext_lazy("People"))
RECORDS = Group(80, gettext_lazy("Logs and checks"), folded=True)
SITE = Group(90, gettext_lazy("Site"), folded=True)


class Link(NamedTuple):
    label: Text
    url: str
    help: Text = ""
    group: Group | None = None
    """By default, that of the model admin which offers it."""


class ToDo(NamedTuple):
    text: Text
    link: Link
    urgent: bool = False


class Options(NamedTuple):
    """A heading for some of `Competition`'s editable fields. Those under none are listed as "More options"."""

    title: Text
    fields: Sequence[str]
    modes: Sequence[str] = ()
    """The kinds of competition that have them, if not all."""


class Contributor:
    """Lets a model admin add to other admin pages. It is used only for users who may open that admin."""

    group = SITE
    leads = False
    """Its links come first in their groups."""
    competition_options: Sequence[Options] = ()
    log_actions: Mapping[str, Text] = {}
    """Words for the actions that its services write to the change log."""

    def menu_links(self, request: HttpRequest) -> Iterable[Link]:
        return ()

    def to_do(self, request: HttpRequest) -> Iterable[ToDo]:
        return ()

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        return ()

    def player_links(self, request: HttpRequest, player: Player) -> Iterable[Link]:
        return ()

    def tried_rules(self, request: HttpRequest) -> Ruleset | None:
        """The rules that a link from one of its pages suggests for a ladder's next season."""
        return None


class LadderhouseAdminSite(admin.AdminSite):
    site_header = site_title = lazy(club_name, str)()
    index_title = gettext_lazy("Organise")
    enable_nav_sidebar = False

    def __init__(self, name: str = "admin") -> None:
        super().__init__(name)
        self.pages: list[URLPattern] = []
        # Turn off Django's bulk delete, which would bypass the services.
        self.disable_action("delete_selected")

    def has_permission(self, request: HttpRequest) -> bool:
        """Django asks twice for each page."""
        if ADMITTED not in request.META:
            request.META[ADMITTED] = is_organiser(request.user)
        return bool(request.META[ADMITTED])

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        return super().admin_view(shows_stale_pages_again(view), cacheable)

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """Redirect to the site's own sign-in page, so that every password attempt is rate-limited."""
        if not request.user.is_authenticated:
            wanted = request.GET.get("next", reverse("admin:index"))
            return redirect(reverse(settings.LOGIN_URL, query={"next": wanted}))
        if is_held_back(request.user):
            return redirect("mfa_index")
        if not self.has_permission(request):
            raise PermissionDenied
        return redirect("admin:index")

    def get_urls(self) -> list[URLPattern | URLResolver]:
        # Django's "view on site" redirect would tell any organiser the address of any competition.
        return [*self.pages, *(each for each in super().get_urls() if getattr(each, "name", "") != "view_on_site")]

    def contributors(self, request: HttpRequest) -> list[Contributor]:
        return [
            each
            for each in sorted(self._registry.values(), key=lambda each: not getattr(each, "leads", False))
            if isinstance(each, Contributor) and each.has_module_permission(request)
        ]

    def links(self, request: HttpRequest, hook: str, *subject: object) -> list[tuple[Group, list[Link]]]:
        """What every contributor's method named `hook` offers, by group."""
        offered = [
            (link.group or each.group, link)
            for each in self.contributors(request)
            for link in getattr(each, hook)(request, *subject)
        ]
        offered.sort(key=lambda pair: pair[0])
        return [(group, [pair[1] for pair in pairs]) for group, pairs in groupby(offered, lambda pair: pair[0])]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """List no apps, because the menu is arranged by task instead."""
        return []

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        with reading_once():
            return {**super().each_context(request), "menu": self.links(request, "menu_links")}

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> TemplateResponse:
        to_do = [item for each in self.contributors(request) for item in each.to_do(request)]
        context = {
            "to_do": sorted(to_do, key=lambda item: not item.urgent),
            "running": running_competitions(request.user)[:MOST_COMPETITIONS_AT_HOME],
            "has_competitions": managed_competitions(request.user).exists(),
        }
        return super().index(request, context | (extra_context or {}))

    def app_index(self, request: HttpRequest, app_label: str, extra_context: Any = None) -> HttpResponse:  # type: ignore[override]
        return redirect("admin:index")
