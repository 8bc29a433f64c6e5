from typing import Any
from urllib.parse import urlsplit

from allauth.account.adapter import get_adapter
from django import template
from django.conf import settings

from league.core.queries import organisers

register = template.Library()

register.filter(organisers.is_organiser)


@register.simple_tag
def sends_email() -> bool:
    return bool(settings.EMAIL_URL)


@register.inclusion_tag("core/admin/local_links.html")
def warn_of_local_links() -> dict[str, bool]:
    return {"are_local": urlsplit(settings.SITE_URL).hostname in ("localhost", "127.0.0.1", "::1")}


@register.simple_tag(takes_context=True)
def can_sign_up(context: template.Context) -> bool:
    return bool(get_adapter().is_open_for_signup(context["request"]))


@register.filter
def without_placeholder(field: Any) -> Any:
    """allauth repeats each label inside its box."""
    field.field.widget.attrs.pop("placeholder", None)
    return field
