from collections.abc import Callable
from typing import TypeVar, cast

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.models import Competition, Event, Submission
from league.rules.hashing import hashed
from league.services.errors import Outdated
from league.services.locking import locked
from ratings.errors import Refused

T = TypeVar("T")

SENT_TWICE = gettext_lazy("This form was sent twice. It was saved the first time, and nothing more has been done.")


def submit_once(key: str, content: str, create: Callable[[], T]) -> T:
    """Call `create` the first time that `key` is seen. A repeat gets the event that it made, or else is refused.

    The key must say who is sending. `content` is what they sent, which a repeat has to match.
    """
    with transaction.atomic():
        # A racing twin waits here, on the primary key, until this transaction ends.
        submission, is_new = Submission.objects.get_or_create(
            key=hashed(key), defaults={"fingerprint": hashed(content)}
        )
        if is_new:
            made = create()
            if isinstance(made, Event):
                submission.event = made
                submission.save(update_fields=["event"])
            return made
    if submission.fingerprint != hashed(content):
        raise Refused(_("This was already sent with different contents."))
    if submission.event is None:
        raise Outdated(str(SENT_TWICE))
    return cast(T, submission.event)


def submission_for(key: str) -> Submission | None:
    """It takes no lock."""
    return Submission.objects.filter(key=hashed(key)).first()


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
