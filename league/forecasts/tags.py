"""Chances as a reader sees them, on the forecast's page and on other features' pages."""

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext as _

from league.core.models import Competition, Event
from league.forecasts.queries import Published, has_forecast
from league.infra.humanize import percentage
from league.tournaments.queries.games import Game
from ratings.systems.base import Chances, split

register = template.Library()
register.filter(has_forecast)

SHADES = 4


@register.simple_tag
def forecast_of(competition: Competition) -> Published:
    return Published.of(competition)


@register.filter
def chances_in(published: Published, match: Game | Event) -> Chances | None:
    return published.chances(match)


@register.filter
def chance(value: float) -> str:
    return _in_words(round(100 * value), is_certain=value in (0, 1))


@register.filter
def shade(value: float) -> int:
    """From 0 to `SHADES`, for the colour behind a chance."""
    return 0 if value < 0.05 else 1 + min(int(value * SHADES), SHADES - 1)


@register.simple_tag
def chances_bar(chances: Chances) -> str:
    """The first side's chance of a win, any of a draw, and the second side's. They add up to 100%."""
    win, draw, loss = split(100, chances, range(3))
    facts = {"win": _in_words(win), "draw": _in_words(draw), "loss": _in_words(loss)}
    if chances.draw:
        label = _("Chances: %(win)s to win, %(draw)s to draw and %(loss)s to lose") % facts
        figures = [facts["win"], _("draw %(draw)s") % facts, facts["loss"]]
    else:
        label, figures = _("Chances: %(win)s to win and %(loss)s to lose") % facts, [facts["win"], facts["loss"]]
    return format_html(
        '<span class="chances" role="img" aria-label="{}"><svg><rect class="drawn" width="{}%" height="100%"/>'
        '<rect width="{}%" height="100%"/></svg>{}</span>',
        *(label, win + draw, win, format_html_join("", "<span>{}</span>", zip(figures))),
    )


def _in_words(percent: int, *, is_certain: bool = False) -> str:
    return percentage(percent if is_certain or 0 < percent < 100 else ">99" if percent else "<1")
