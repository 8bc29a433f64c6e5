import json
from collections.abc import Callable
from typing import Annotated

from django.http import HttpRequest
from ninja import Header

from league.api.auth import account
from league.models import Event
from league.services.submissions import submit_once

IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        description="Sending the same request under the same key again changes nothing, and gives the same match.",
    ),
]


def once(request: HttpRequest, key: str | None, create: Callable[[], Event]) -> Event:
    """Look names up inside `create`, so that a repeat still succeeds after someone has been renamed."""
    if key is None:
        return create()
    content = json.dumps([request.path, request.GET.dict(), json.loads(request.body)], sort_keys=True)
    return submit_once(f"api:{account(request).pk}:{key}", content, create)
