from django import template
from django.http import HttpRequest

from league.demo import access

register = template.Library()


@register.simple_tag
def is_demo() -> bool:
    return access.is_open()


@register.filter
def demo_role(request: HttpRequest | None) -> str:
    username = getattr(getattr(request, "user", None), "username", "")
    return next((role.value for role in access.Role if role.username == username), "")
