"""What goes around every endpoint: its rate limit and, if it only reads, a snapshot."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from allauth.account.adapter import get_adapter
from django.http import HttpRequest
from django.utils.translation import gettext as _

from league.api.acting import ActingFor
from league.db.reading import snapshot
from league.services.rate_limits import Limit, LocalLimit
from ratings.errors import Refused

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])

READS = LocalLimit("API reads", 12_000, 60)
WRITES = Limit("API writes", 12_000, 60)

_only_reading: set[Callable[..., Any]] = set()


def writes_nothing(endpoint: Endpoint) -> Endpoint:
    """For a POST that is to be treated as a read."""
    _only_reading.add(endpoint)
    return endpoint


def operation(endpoint: Callable[..., Any]) -> Callable[..., Any]:
    """The answer is rendered after the snapshot has ended, so it should hold no queryset."""

    @wraps(endpoint)
    def running(request: HttpRequest, **parameters: Any) -> Any:
        takes_acting = any(isinstance(each, ActingFor) for each in parameters.values())
        # Ignoring it would do with staff's rights what was meant to be done with a player's.
        if not takes_acting and not request.GET.keys().isdisjoint(ActingFor.model_fields):
            raise Refused(_("This cannot be done for another player."))
        if request.method == "GET" or endpoint in _only_reading:
            READS.spend(request.user.pk or get_adapter().get_client_ip(request))
            with snapshot():
                return endpoint(request, **parameters)
        WRITES.spend(request.user.pk)
        return endpoint(request, **parameters)

    return running
