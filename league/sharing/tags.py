"""What a chat app shows for a link (Open Graph). It is made from what the page has loaded, and costs no query."""

from collections.abc import Callable
from typing import NamedTuple, TypeGuard

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from league.core.models import Competition, Event
from league.core.queries.club import current_club
from league.core.queries.results import result_in_words
from league.infra.text import hashed
from league.sharing.cards import HEIGHT, WIDTH, progress_of, status_of

register = template.Library()

LONGEST_WORDS = 200


class Unfurl(NamedTuple):
    title: str
    description: str
    alt: str = ""
    picture: str = ""
    width: int = WIDTH
    height: int = HEIGHT


def _of_competition(context: template.Context) -> Unfurl | None:
    if not _is_public(competition := context.get("competition")):
        return None
    is_knockout = competition.mode == Competition.Mode.KNOCKOUT
    alt = _("The bracket of %(name)s") if is_knockout else _("The top of the table of %(name)s")
    description = competition.description or progress_of(competition)
    picture = _address("competition-picture", competition)
    return Unfurl(competition.name, description, alt % {"name": competition.name}, picture)


def _of_match(context: template.Context) -> Unfurl | None:
    match, competition = context["match"], context["competition"]
    if not _is_public(competition):
        return None
    event, players = match.event, {player.pk: player for side in match.sides for player in side.players}
    is_scheduled = event.status == Event.Status.SCHEDULED
    if is_scheduled and len(match.sides) > 2:
        words = ", ".join(each.name for each in players.values())
    else:
        words = result_in_words(event.sides, players, competition.ruleset.scoring, scheduled=is_scheduled)
    title = f"{words} ({status})" if (status := status_of(match)) else words
    alt = _("A scoreboard: %(result)s") % {"result": title}
    return Unfurl(title, competition.name, alt, _address("match-picture", competition, event.pk))


def _of_player(context: template.Context) -> Unfurl | None:
    """If the page is open at a private competition, a public one stands in for it."""
    player, listed = (
        context["player"],
        [context["competition"], *(context.get("choices") or ()), *(context.get("past") or ())],
    )
    if not (competition := next(filter(_is_public, listed), None)):
        return None
    names = {"name": player.name, "competition": competition.name}
    description = _("The record of %(name)s in %(competition)s") % names
    return Unfurl(player.name, description, description, _address("player-picture", competition, player.pk))


def _of_recap(context: template.Context) -> Unfurl | None:
    found = _of_competition(context)
    return found and found._replace(title=_("%(name)s: the season in review") % {"name": found.title})


def _of_player_recap(context: template.Context) -> Unfurl | None:
    found, competition = _of_player(context), context["competition"].name
    title = _("%(name)s: a season in %(competition)s")
    return found and found._replace(title=title % {"name": found.title, "competition": competition})


SUBJECTS: dict[str, Callable[[template.Context], Unfurl | None]] = {
    "standings": _of_competition,
    "match": _of_match,
    "player": _of_player,
    "team": _of_player,
    "recap": _of_recap,
    "player-recap": _of_player_recap,
}
"""By the name of the page's address. These pages have a Share button. A competition's others borrow its picture."""


@register.simple_tag(takes_context=True)
def unfurl(context: template.Context) -> Unfurl | None:
    """A private page is given words too, or a chat app that had followed its view link would show the page's title."""
    if not (context.get("competition") or context.get("player")):
        return None
    found = SUBJECTS.get(_page_name(context), _of_competition)(context)
    if found is None:
        return Unfurl(current_club().name, _("This page is private."))
    title, description, alt = (Truncator(" ".join(words.split())).chars(LONGEST_WORDS) for words in found[:3])
    return found._replace(title=title, description=description, alt=alt)


@register.simple_tag(takes_context=True)
def is_shareable(context: template.Context) -> bool:
    return _page_name(context) in SUBJECTS and _is_public(context.get("competition"))


def _page_name(context: template.Context) -> str:
    found = getattr(context.get("request"), "resolver_match", None)
    return str(found.url_name) if found else ""


def _is_public(competition: Competition | None) -> TypeGuard[Competition]:
    return bool(competition and competition.is_public and not competition.is_draft)


def _address(name: str, competition: Competition, *ids: int) -> str:
    """Chat apps keep a picture for as long as its address stays the same. Ratings can decay overnight."""
    day = timezone.localdate() if competition.is_open else ""
    version = hashed(f"{competition.revision} {day} {current_club().version}")[:10]
    return settings.SITE_URL + reverse(name, args=[competition.slug, *ids], query={"v": version})
