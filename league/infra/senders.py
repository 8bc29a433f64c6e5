"""Whom the site's emails come from."""

from email.utils import parseaddr, quote

from django.conf import settings

from league.features import Hook


@Hook
def site_name() -> str:  # type: ignore[empty-body]
    """What the site is called. Only the core answers."""


def sender() -> str:
    """`EMAIL_FROM`, under the site's name unless it gives one itself."""
    name, address = parseaddr(settings.DEFAULT_FROM_EMAIL)
    return f'"{quote(site_name()[0])}" <{address}>' if address and not name else settings.DEFAULT_FROM_EMAIL
