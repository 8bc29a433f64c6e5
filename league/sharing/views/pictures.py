"""The pictures that chat apps fetch. These views never look at who is asking, or at the address's query."""

from collections.abc import Callable
from functools import wraps

from allauth.account.adapter import get_adapter
from django.contrib.auth.models import AnonymousUser
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.views.decorators.cache import cache_control
from django.views.decorators.http import conditional_page, require_safe

from league.core.models import Competition, Match, Player
from league.core.queries.competitions import cached_by_revision
from league.core.queries.pages import find_visible
from league.core.queries.profiles import appearing_in
from league.core.queries.results import listed_by_id
from league.infra.db.reads import snapshot
from league.infra.languages import in_language
from league.infra.rate_limits import LocalLimit, TooOften
from league.sharing.cards import Card, competition_card, match_card, player_card

# Only drawing counts, not a picture that is served from the cache.
FOR_ONE_VISITOR = LocalLimit("Pictures drawn for one visitor", 30, 60)
FOR_EVERYONE = LocalLimit("Pictures drawn", 90, 60)


def picture(card_of: Callable[..., Card]) -> Callable[..., HttpResponse]:
    """Make a view from a function that is given a public competition, and the rest of the address."""

    @require_safe
    # Every use is checked with the site, so a picture is gone as soon as its competition is made private.
    @cache_control(no_cache=True)
    @conditional_page
    @wraps(card_of)
    def view(request: HttpRequest, slug: str, **ids: int) -> HttpResponse:
        def draw() -> bytes:
            from league.sharing.drawing import draw_card

            assert competition
            FOR_ONE_VISITOR.spend(get_adapter().get_client_ip(request))
            card = card_of(competition, **ids)
            FOR_EVERYONE.spend("")
            return draw_card(card)

        try:
            with snapshot(), in_language():
                if not (competition := find_visible(AnonymousUser(), [], slug)):
                    raise Http404
                image = cached_by_revision(competition, draw, card_of.__name__, ids)
        except TooOften as refusal:
            headers = {"Retry-After": refusal.retry_after}
            return HttpResponse(str(refusal), "text/plain; charset=utf-8", status=429, headers=headers)
        return HttpResponse(image, "image/png")

    return view


@picture
def match_picture(competition: Competition, pk: int) -> Card:
    match = get_object_or_404(Match, competition=competition, pk=pk)
    return match_card(competition, *listed_by_id(competition, [match.pk]))


@picture
def player_picture(competition: Competition, pk: int) -> Card:
    entrants = Player.objects.filter(appearing_in(Competition.objects.filter(pk=competition.pk)))
    return player_card(competition, get_object_or_404(entrants, pk=pk))


urlpatterns = [
    path("competitions/<slug:slug>/picture.png", picture(competition_card), name="competition-picture"),
    path("competitions/<slug:slug>/matches/<int:pk>/picture.png", match_picture, name="match-picture"),
    path("competitions/<slug:slug>/players/<int:pk>/picture.png", player_picture, name="player-picture"),
]
