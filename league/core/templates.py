"""Django's template engine, giving `club` to every template.

A context processor would miss those that are rendered without a request: mail, cached fragments and error pages.
"""

from typing import Any

from django.http import HttpRequest
from django.template.backends import django

from league.core.queries.club import current_club


class Template(django.Template):
    def render(self, context: Any = None, request: HttpRequest | None = None) -> Any:
        return super().render({"club": current_club, **(context or {})}, request)


class Templates(django.DjangoTemplates):
    def get_template(self, template_name: str) -> Template:
        return Template(super().get_template(template_name).template, self)
