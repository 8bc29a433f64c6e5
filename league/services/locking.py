from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType

from django.db import transaction
from django.utils.translation import gettext as _

from league.models import Competition
from league.services.tournaments.reconciling import reconcile
from ratings.errors import Refused

_held: ContextVar[Mapping[int, Competition]] = ContextVar("held", default=MappingProxyType({}))


@contextmanager
def locked(competition: Competition) -> Iterator[Competition]:
    """Every write to a competition happens in here: one transaction under its row lock, ending in a new revision.

    The competition is reloaded on entry and saved on exit. Services can call each other: an inner block joins the
    outer one, and is given its instance. A championship's or bracket's fixtures follow its results as the block ends.
    """
    if held := _held.get().get(competition.pk):
        yield held
        return
    with transaction.atomic():
        competition.refresh_from_db(from_queryset=Competition.objects.select_for_update(no_key=True))
        token = _held.set({**_held.get(), competition.pk: competition})
        try:
            yield competition
            if not competition.is_rated:
                reconcile(competition)
        finally:
            _held.reset(token)
        competition.revision += 1
        competition.save()


@contextmanager
def between_writes(competition: Competition) -> Iterator[None]:
    """A transaction under the same lock, for what the competition's pages do not show. It makes no new revision."""
    with transaction.atomic():
        Competition.objects.select_for_update(no_key=True).values("pk").get(pk=competition.pk)
        yield


def require_open(competition: Competition) -> None:
    require_unfinished(competition)
    if competition.is_draft:
        raise Refused(_("%(name)s is still a draft. Open it first.") % {"name": competition})


def require_rated(competition: Competition) -> None:
    if not competition.is_rated:
        raise Refused(_("%(name)s has no ratings.") % {"name": competition})


def require_unfinished(competition: Competition) -> None:
    if competition.is_finished:
        raise Refused(_("%(name)s is finished. Reopen it to change anything.") % {"name": competition})
