"""A wall screen that takes turns between competitions. Its address holds the whole choice."""

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.http import urlencode

from league.core.models import Competition
from league.core.queries.links import shown_sources
from league.core.views.access import follow_link, latest_among, page, visible_to
from league.core.views.standings import tv_context
from league.infra.text import is_id
from league.sharing.forms import MOST_IN_ROTATION, RotationForm


@page
def choose(request: HttpRequest) -> HttpResponse:
    sent = request.GET if "link" in request.GET else None
    form = RotationForm(visible_to(request), sent, initial={"show": request.GET.getlist("show")})
    if form.is_valid():
        return redirect(reverse("rotation", query=form.cleaned_data))
    return render(request, "sharing/choose_rotation.html", {"form": form})


@page
def rotation(request: HttpRequest) -> HttpResponse:
    # The links are followed, since players' pictures are fetched without them.
    linked = [follow_link(request, token) for token in _listed(request, "link")]
    visible = visible_to(request)
    if not (competitions := _still_there(visible, _listed(request, "show"), linked)):
        raise Http404
    asked = request.GET.get("turn", "")
    turn = int(asked) % len(competitions) if is_id(asked) else 0
    competition = competitions[turn]
    context = tv_context(request, competition, shown_sources(competition, visible), request.GET.get("page", "1"))
    following = {"turn": (turn + (context["following"] == 1)) % len(competitions), "page": context["following"]}
    query = urlencode(dict(request.GET.lists()) | following, doseq=True)
    context |= {"competitions": competitions, "next_address": f"?{query}"}
    return render(request, "sharing/rotation.html", context)


def _listed(request: HttpRequest, name: str) -> list[str]:
    return [each for each in request.GET.getlist(name)[:MOST_IN_ROTATION] if each.isprintable()]


def _still_there(
    visible: QuerySet[Competition], slugs: list[str], linked: list[Competition | None]
) -> list[Competition]:
    """The latest season of each, once, leaving out whatever has been deleted or shut."""
    named = visible.in_bulk(slugs, field_name="slug")
    found = [*map(named.get, slugs), *linked]
    return list(dict.fromkeys(latest_among(visible, each) for each in found if each))


urlpatterns = [
    path("tv/", choose, name="choose-rotation"),
    path("tv/rotation/", rotation, name="rotation"),
]
