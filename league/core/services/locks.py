"""A competition's lock, and making sure that what is sent twice is stored once.

Whoever needs several locks takes those of leagues and knockouts before those of ladders, and the older first.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TypeVar, cast

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core import hooks
from league.core.models import Competition, Event, Submission
from league.infra.db import instances
from league.infra.db.prepared import prepared
from league.infra.text import hashed
from ratings.errors import Outdated, Refused


@dataclass
class Write:
    """What a `locked` block has done so far, for whatever follows it up in `before_write_ends`."""

    competition: Competition
    before: Competition
    events: set[int] = field(default_factory=set)
    """Those that may have links which are out of step."""
    is_sweeping: bool = False
    """Whether any link may be."""


_held: ContextVar[Mapping[int, Write]] = ContextVar("held", default=MappingProxyType({}))
T = TypeVar("T")

SENT_TWICE = gettext_lazy("This form was sent twice. It was saved the first time, and nothing more has been done.")


class SentTwice(Outdated):
    pass


@contextmanager
def locked(competition: Competition) -> Iterator[Competition]:
    """Every write to a competition happens in here: one transaction under its row lock, ending in a new revision.

    The competition is reloaded on entry and saved on exit. Services can call each other: an inner block joins the
    outer one, and is given its instance. Only the outer block calls `before_write_ends`.
    """
    if held := _held.get().get(competition.pk):
        yield held.competition
        return
    with transaction.atomic():
        if not (stored := _lock.first(competition.pk)):
            raise Competition.DoesNotExist
        instances.refresh(competition, stored)
        token = _held.set({**_held.get(), competition.pk: Write(competition, copy(competition))})
        try:
            yield competition
            hooks.before_write_ends(competition)
        finally:
            _held.reset(token)
        competition.revision += 1
        instances.save(competition)


@prepared
def _lock(pk: int) -> QuerySet[Competition]:
    return Competition.objects.select_for_update(no_key=True).filter(pk=pk).order_by()


def current_writes() -> Mapping[int, Write]:
    """The `locked` blocks that the caller is inside, by competition."""
    return _held.get()


def lock_in_order(competitions: QuerySet[Competition]) -> dict[int, int]:
    """Take several locks, until the transaction ends. Returns each competition's revision."""
    ordered = competitions.alias(is_ladder=Q(mode=Competition.Mode.RANKED)).order_by("is_ladder", "pk")
    return dict(ordered.select_for_update(no_key=True).values_list("pk", "revision"))


@contextmanager
def between_writes(competition: Competition) -> Iterator[None]:
    """Take the lock without making a new revision. Use it for changes that the competition's pages do not show."""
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


def submit_once(key: str, content: str, create: Callable[[], T]) -> T:
    """Call `create` the first time that `key` is seen. A repeat gets the event that it made, or else is refused.

    The key must say who is sending. `content` is what they sent, which a repeat has to match.
    """
    with transaction.atomic():
        # A simultaneous duplicate request waits here, on the primary key, until this transaction ends.
        submission = Submission(key=hashed(key), fingerprint=hashed(content))
        if instances.add_if_new(submission):
            made = create()
            if isinstance(made, Event):
                submission.event = made
                instances.save(submission)
            return made
        submission.refresh_from_db()
    if submission.fingerprint != hashed(content):
        raise Refused(_("This was already sent with different contents."))
    if submission.event is None:
        raise SentTwice(str(SENT_TWICE))
    return cast(T, submission.event)


def submission_for(key: str) -> Submission | None:
    """Look up an earlier submission by its key, without taking a lock."""
    return _submission.first(hashed(key))


@prepared
def _submission(key: str) -> QuerySet[Submission]:
    return Submission.objects.filter(key=key)


def submitted(key: str) -> Event | None:
    """What `submit_once` made for this key, if anything."""
    submission = submission_for(key)
    return submission.event if submission else None


class _Overtaken(Exception):
    pass


def submit_at(competition: Competition, revision: int, save: Callable[[], object]) -> bool:
    """Call `save` only if the competition is still at that revision, and say whether it was."""
    try:
        with locked(competition) as current:
            if current.revision != revision:
                raise _Overtaken
            save()
    except _Overtaken:
        return False
    return True
