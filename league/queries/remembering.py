"""Every write raises its competition's revision, so nothing cached is ever invalidated: it is just not asked for."""

from collections.abc import Callable
from typing import TypeVar, cast

from django.core.cache import caches
from django.core.cache.utils import make_template_fragment_key
from django.utils import timezone
from django.utils.translation import get_language

from league.models import Competition

T = TypeVar("T")


def remembered(competition: Competition, make: Callable[[], T], *parts: object) -> T:
    """What `make` gives for this revision, today. It must be the same for everyone who may see the competition."""
    key = revision_key(competition.view_token, competition.pk, competition.revision, *parts)
    return cast(T, caches["pages"].get_or_set(key, make))


def revision_key(view_token: str, pk: int, revision: int, *parts: object) -> str:
    """The id is not enough: before a backup was restored, another competition may have had it."""
    return make_template_fragment_key(view_token, (pk, revision, timezone.localdate(), get_language(), *parts))
