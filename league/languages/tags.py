from django import template
from django.conf import settings

register = template.Library()


@register.simple_tag
def offered_languages() -> list[tuple[str, str]]:
    """Each under its own name, which `get_available_languages` would translate."""
    return settings.LANGUAGES
