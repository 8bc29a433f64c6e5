"""Numbers as the reader's language writes them. In templates, this stands in for Django's `humanize`."""

from django import template
from django.contrib.humanize.templatetags import humanize
from django.utils.formats import get_format
from django.utils.translation import get_language, pgettext

register = template.Library()
register.filters.update(humanize.register.filters)


@register.filter
def ordinal(place: int | str | None) -> str | None:
    """Plain text. Django's French ones are HTML, and include "21er"."""
    if not isinstance(place, int) or get_language().startswith("en"):
        return humanize.ordinal(place)
    return pgettext("ordinal", "1st") if place == 1 else pgettext("ordinal, from 2 up", "%(n)s.") % {"n": place}


@register.filter
def decimal(number: str) -> str:
    """Give a number that is already written out the reader's decimal mark."""
    return number.replace(".", get_format("DECIMAL_SEPARATOR"))


@register.filter
def percentage(number: int | str) -> str:
    return pgettext("percentage", "%(number)s%%") % {"number": number}
