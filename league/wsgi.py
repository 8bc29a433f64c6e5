import os
from collections.abc import Iterable
from ipaddress import ip_address
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http.request import split_domain_port

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "league.settings")
site = get_wsgi_application()


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    if settings.SECURE_SSL_REDIRECT:
        # A proxy that sends no X-Forwarded-Proto would otherwise be redirected to itself for ever.
        environ["wsgi.url_scheme"] = "https"
        # One that drops Host would otherwise get this machine's address into links, or be refused.
        if (host := environ.get("HTTP_HOST", "localhost")) != settings.SECURE_SSL_HOST and _is_no_ones_name(host):
            environ["HTTP_HOST"] = settings.SECURE_SSL_HOST
    return site(environ, start_response)


def _is_no_ones_name(host: str) -> bool:
    """Whether no stranger can own this host name.

    One who did could point it here, and read this site from their page.
    """
    name, _port = split_domain_port(host)
    try:
        return name == "localhost" or ip_address(name.strip("[]")) is not None
    except ValueError:
        return False
