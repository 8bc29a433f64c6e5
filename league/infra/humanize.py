"""Django's `humanize` filters, with ordinals that are plain text. Its French ones are HTML, and include "21er"."""

from django import template
from django.contrib.humanize.templatetags import humanize
from django.utils.translation import get_language, pgettext

register = template.Library()
register.filters.update(humanize.register.filters)


@register.filter
def ordinal(place: int | None) -> str | None:
    if not isinstance(place, int) or get_language().startswith("en"):
        return humanize.ordinal(place)
    return pgettext("ordinal", "1st") if place == 1 else pgettext("ordinal, from 2 up", "%(n)sth") % {"n": place}
