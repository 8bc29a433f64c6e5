"""The club's name, logo and colour, and the pictures of players and teams."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.admin.base import LeagueAdmin
from league.core.admin.pages import actor, page, page_url, render_page, site
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import PEOPLE, Link, ToDo
from league.core.models import Club, Competition, Player, Team
from league.core.queries.club import Look, current_club, remember_club, stored_club
from league.core.queries.organisers import may_change_player
from league.pictures.forms import ClubForm, PictureForm
from league.pictures.models import Picture
from league.pictures.services import change_club
from ratings.errors import Refused


@admin.register(Club)
class ClubAdmin(LeagueAdmin):
    """It has one page, in place of the list."""

    competition_path = None
    leads = True
    log_actions = {"club.changed": gettext_lazy("Changed the club’s name, logo or colour")}

    def get_urls(self) -> list[URLPattern]:
        return [path("", site.admin_view(self.changelist_view), name="league_club_changelist")]

    def menu_links(self, request: HttpRequest) -> Iterable[Link]:
        yield Link(_("Your club"), page_url(Club, "changelist"), _("The site’s name, logo and colour."))

    def to_do(self, request: HttpRequest) -> Iterable[ToDo]:
        if current_club() == Look() and not Competition.objects.exists():
            link = Link(_("Make it yours"), page_url(Club, "changelist"))
            yield ToDo(_("Give the site your club’s name, logo and colour."), link)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        # Another process may have saved it a moment ago.
        remember_club(club := stored_club())
        form = ClubForm(club, posted(request), request.FILES or None)

        def save() -> None:
            name, colour, logo, removes = map(form.cleaned_data.get, ("name", "colour", "new_logo", "removes_logo"))
            change_club(str(name), str(colour), logo, actor(request), removes_logo=bool(removes))

        question = Question(
            title=_("Your club"),
            text=_("Everyone sees these, even before they sign in."),
            form=form,
            shown={_("Logo"): club.logo_token and _("upload %(code)s") % {"code": club.logo_token[:6]}},
            once=True,
            button=_("Save"),
            save=save,
            done=_("Saved. Every page has the new look within a few seconds."),
            back=reverse("admin:index"),
            then=lambda _saved: request.path,
            template="pictures/admin/club.html",
        )
        return ask(request, question)


@admin.register(Picture)
class PictureAdmin(LeagueAdmin):
    """It has no list. A picture is reached from its player's or team's page."""

    group = PEOPLE
    in_menu = False
    log_actions = {"picture.set": gettext_lazy("Set a picture"), "picture.removed": gettext_lazy("Removed a picture")}

    def get_urls(self) -> list[URLPattern]:
        return []

    def player_links(self, request: HttpRequest, player: Player) -> Iterable[Link]:
        if site.get_model_admin(type(player)).has_change_permission(request, player):
            label = _("Change or remove the picture") if player.picture else _("Add a picture")
            yield Link(label, page_url(player, "picture"))


@page(Player, "picture")
@page(Team, "picture")
def picture(request: HttpRequest, player: Player) -> HttpResponse:
    if not may_change_player(actor(request), player):
        raise Refused(_("They also play elsewhere, so only a site administrator can change them."))
    form = PictureForm(request, player)
    if done := form.save(actor(request)):
        messages.success(request, done)
        return redirect(request.path)
    title = _("Picture of %(name)s") % {"name": player}
    return render_page(request, "pictures/admin/picture.html", title, player=player, form=form, back=page_url(player))
