"""Slots, and the small pieces that every page shares: functions, not includes, because a table has hundreds."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import Any
from urllib.parse import urlencode, urlsplit

import segno
from django import template
from django.conf import settings
from django.shortcuts import resolve_url
from django.template import Engine, TemplateDoesNotExist
from django.urls import reverse
from django.utils.formats import date_format
from django.utils.html import format_html, format_html_join, linebreaks, urlize
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from league.core.labels import stock_name
from league.core.models import Competition, Player
from league.core.queries.pages import header_of
from league.core.queries.results import Lineup, Listed
from league.core.queries.rows import Row
from league.core.rules.initials import fill_number, initials
from league.core.rules.names import isolated
from league.core.rules.notation import DNF, write_score
from league.core.rules.results import is_whole_day
from league.core.views.middleware import page_of
from league.core.views.wording.shared import percent, signed, write_points
from league.features import FEATURES
from ratings.events import DRAW, LOSS, WIN, Score

register = template.Library()
register.filter(isolated)
register.filter(percent)
register.filter("points", write_points)
register.filter(signed)
register.filter(stock_name)
register.simple_tag(header_of)

TIER_COLOURS = 5
MOST_SIDES_LISTED = 8
MOST_AVATARS = 3
MOST_ON_A_PODIUM = 4


@register.simple_tag(takes_context=True)
def slot(context: template.Context, name: str, **values: object) -> str:
    """Include `FEATURE/slots/NAME.html` from each feature that has one. It is empty if none has anything to show."""
    parts = []
    for path in _slot_templates(name):
        with context.push(values):
            parts.append(Engine.get_default().get_template(path).render(context))
    return mark_safe("".join(parts).strip())


@register.filter
def qr_code(link: str) -> str:
    """The address of its image."""
    return segno.make_qr(link, error="q").svg_data_uri(omitsize=True, light="#fff")


@cache
def _slot_templates(name: str) -> list[str]:
    found = []
    for feature in FEATURES:
        with suppress(TemplateDoesNotExist):
            Engine.get_default().get_template(path := f"{feature}/slots/{name}.html")
            found.append(path)
    return found


@register.simple_tag(takes_context=True)
def tab(context: template.Context, url_name: str, label: str, *also: str) -> str:
    """A link to the competition's page `url_name`, marked as current there and on the pages named in `also`."""
    current = context["request"].resolver_match.url_name in (url_name, *also)
    markup = '<a href="{}" aria-current="page">{}</a>' if current else '<a href="{}">{}</a>'
    return format_html(markup, reverse(url_name, args=[context["competition"].slug]), label)


@register.simple_tag(takes_context=True)
def sign_in_url(context: template.Context) -> str:
    # The page for a server error is rendered without a request.
    back = page_of(context["request"]) if "request" in context else reverse("home")
    sign_in = resolve_url(settings.LOGIN_URL)
    # From the front page, people land on their own home page.
    if back == reverse("home"):
        return sign_in
    return back if back.startswith(sign_in) else f"{sign_in}?{urlencode({'next': back})}"


@register.inclusion_tag("core/admin/local_links.html")
def warn_of_local_links() -> dict[str, bool]:
    return {"are_local": urlsplit(settings.SITE_URL).hostname in ("localhost", "127.0.0.1", "::1")}


@register.filter(expects_localtime=True)
def moment(at: datetime) -> str:
    """Format a date and time. Midnight means that no time was given, so only the date is shown."""
    return date_format(at, "DATE_FORMAT" if is_whole_day(at) else "DATETIME_FORMAT")


@register.filter
def link(player: Player, competition: Competition | None = None) -> str:
    """The name, leading to the player's page for that competition."""
    query = f"?in={competition.slug}" if competition else ""
    return format_html('<a class="name" href="{}{}"><bdi>{}</bdi></a>', player.get_absolute_url(), query, player.name)


@register.filter
def links(players: Iterable[Player], competition: Competition | None = None) -> str:
    return format_html_join(" + ", "{}", ([link(player, competition)] for player in players))


@register.filter
def name(player: Player) -> str:
    return format_html("<bdi>{}</bdi>", player.name)


@register.filter
def avatar(player: Player) -> str:
    """Their picture, over their initials. The stylesheet writes those, so that they are not copied with the name."""
    picture = format_html('<img src="{}" alt="" loading="lazy">', player.picture_url) if player.picture else ""
    markup = '<span class="avatar avatar-{}" data-initials="{}" aria-hidden="true">{}</span>'
    return format_html(markup, fill_number(player.name), initials(player.name), picture)


@register.filter
def avatars(players: Sequence[Player]) -> str:
    """The first few of a side, overlapping."""
    return format_html('<span class="avatars">{}</span>', mark_safe("".join(map(avatar, players[:MOST_AVATARS]))))


@register.filter
def podium(lines: Sequence[tuple[Row, ...]]) -> list[Row]:
    """Everyone in the first three places of a table, or nobody if a tie leaves more of them than there is room for."""
    rows = [row for row, *_rest in lines[: MOST_ON_A_PODIUM + 1] if row.rank and row.rank <= 3]
    is_earned = all(row.state.played and not getattr(row, "still_in", False) for row in rows)
    return rows if is_earned and 3 <= len(rows) <= MOST_ON_A_PODIUM else []


@register.filter
def paragraphs(text: str) -> str:
    """Plain text, with its line breaks kept and its addresses made into links."""
    return mark_safe(linebreaks(urlize(text, nofollow=True, autoescape=True))) if text else ""


@register.filter
def change(points: int) -> str:
    tone = "good" if points > 0 else "bad" if points < 0 else "muted"
    return format_html('<span class="change {}">{}</span>', tone, signed(points))


@register.filter
def change_for(result: Listed, player: Player) -> str:
    points = result.changes.get(player.pk)
    return "" if points is None else change(points)


@register.filter
def score(number: Score | None, competition: Competition) -> str:
    """For a match that has scores."""
    return write_score(number, competition.ruleset.scoring) or DNF


@register.filter
def unbroken(line: str) -> str:
    """A long score wraps between its sets, and never at a dash."""
    if " " not in line:
        return line
    return format_html_join(" ", '<span class="unbroken">{}</span>', ([word] for word in line.split()))


@register.filter
def sides_shown(result: Listed, player: Player | None) -> list[Lineup]:
    """In a list, a large field is cut to its first places and the player whose page it is."""
    return [side for index, side in enumerate(result.in_order) if index < MOST_SIDES_LISTED or player in side.players]


@register.filter
def record(tally: Any) -> str:
    return f"{tally.won}–{tally.drawn}–{tally.lost}"


@register.filter
def rank(place: int | None) -> str:
    if place is None:
        return _symbol("rank", "–", _("Unranked"))
    return format_html('<span class="rank rank-{0}">{0}</span>', place)


@register.filter
def movement(places: int | str | None) -> str:
    if not places:
        return ""
    if isinstance(places, str):
        return format_html('<span class="movement new">{}</span>', _("new"))
    if places > 0:
        return _symbol("movement good", f"▲{places}", ngettext("up %d place", "up %d places", places) % places)
    return _symbol("movement bad", f"▼{-places}", ngettext("down %d place", "down %d places", -places) % -places)


@register.filter
def pips(results: Sequence[float]) -> str:
    """Results as lettered squares, oldest first."""
    if not results:
        return ""
    looks = {
        WIN: ("win", pgettext("won", "W"), _("won")),
        DRAW: ("draw", pgettext("drew", "D"), _("drew")),
        LOSS: ("loss", pgettext("lost", "L"), _("lost")),
    }
    squares = format_html_join("", '<span class="pip {}">{}</span>', (looks[each][:2] for each in results))
    return _symbol("pips", squares, ", ".join(looks[each][2] for each in results))


@register.filter
def pip(result: float) -> str:
    return pips([result])


@register.simple_tag
def tier(row: Row, competition: Competition) -> str:
    """A row's tier or, if the player is unranked, the reason why."""
    if row.unranked == "placement" and row.placement:
        reason = _("%(played)s of first %(needed)s matches") if row.deviation is None else _("Not sure enough yet")
        return format_html(
            '<span class="muted small">{} <progress value="{}" max="{}" aria-hidden="true"></progress></span>',
            reason % row.placement._asdict(),
            *row.placement,
        )
    if row.unranked:
        return format_html('<span class="badge">{}</span>', _("Absent") if row.unranked == "absent" else _("Retired"))
    return "" if row.tier_index is None else tier_name(row.tier_index, competition)


@register.filter
def tier_name(index: int, competition: Competition) -> str:
    colour = index * (TIER_COLOURS - 1) // max(1, len(competition.tiers) - 1)
    return format_html(
        '<span class="tier tier-{}"><bdi>{}</bdi></span>', colour, stock_name(competition.tiers[index].name)
    )


def _symbol(classes: str, symbol: str, meaning: str) -> str:
    return format_html('<span class="{0}" role="img" aria-label="{1}" title="{1}">{2}</span>', classes, meaning, symbol)
