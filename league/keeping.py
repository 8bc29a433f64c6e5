"""Whole responses, shared between visitors who would each be given the same one."""

from collections.abc import Callable
from functools import wraps

from django.core.cache import caches
from django.http import HttpRequest, HttpResponse

View = Callable[..., HttpResponse]

# The cache counts entries, not bytes, and any query string makes a new one. A large bracket runs to a megabyte.
LARGEST_KEPT = 200_000


def kept_by(key_of: Callable[[HttpRequest, str], str | None], headers: dict[str, str]) -> Callable[[View], View]:
    """`key_of` names all that a competition's response depends on, or is `None` for whoever it cannot vouch for."""

    def decorate(view: View) -> View:
        @wraps(view)
        def keeping(request: HttpRequest, slug: str) -> HttpResponse:
            key = key_of(request, slug)
            if key and (kept := caches["pages"].get(key)):
                return HttpResponse(kept, headers=headers)
            response = view(request, slug=slug)
            is_fit = response.status_code == 200 and len(response.content) <= LARGEST_KEPT
            # What it depends on may have changed while it was being made.
            if key and is_fit and not request.META.get("CSRF_COOKIE_NEEDS_UPDATE") and key == key_of(request, slug):
                caches["pages"].set(key, response.content)
            return response

        return keeping

    return decorate
