from typing import Any

from allauth.account.adapter import get_adapter
from django import template
from django.conf import settings

register = template.Library()


@register.simple_tag
def sends_email() -> bool:
    return bool(settings.EMAIL_URL)


@register.simple_tag(takes_context=True)
def can_sign_up(context: template.Context) -> bool:
    return bool(get_adapter().is_open_for_signup(context["request"]))


@register.filter
def without_placeholder(field: Any) -> Any:
    """allauth repeats each label inside its box."""
    field.field.widget.attrs.pop("placeholder", None)
    return field
