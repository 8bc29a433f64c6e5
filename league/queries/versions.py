from functools import cache
from typing import Any

from league.db.prepared import Prepared
from league.models import Competition

VERSION = ("view_token", "revision", "visibility", "status")
SLUG = "<slug>"


def version_of(slug: str) -> tuple[Any, ...] | None:
    """What decides who may see a competition, and what they see. It checks nobody's rights, so never show it."""
    return _versions().first({SLUG: slug})


@cache
def _versions() -> Prepared:
    return Prepared(Competition.objects.filter(slug=SLUG).order_by().values_list(*VERSION))
