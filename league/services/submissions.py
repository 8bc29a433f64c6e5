from collections.abc import Callable
from hashlib import sha256

from django.db import transaction
from django.utils.translation import gettext as _

from league.models import Event, Submission
from ratings.errors import Refused


def submit_once(key: str, content: str, create: Callable[[], Event]) -> Event:
    """Call `create` the first time that `key` is seen, and return that same event ever after.

    The key must say who is sending. `content` is what they sent, which a repeat has to match.
    """
    with transaction.atomic():
        # A racing twin waits here, on the primary key, until this transaction ends.
        submission, is_new = Submission.objects.get_or_create(
            key=_digest(key), defaults={"fingerprint": _digest(content)}
        )
        if is_new:
            submission.event = create()
            submission.save(update_fields=["event"])
        elif submission.fingerprint != _digest(content):
            raise Refused(_("This was already sent with different contents."))
    assert submission.event
    return submission.event


def submitted(key: str) -> Event | None:
    """What `submit_once` made for this key, if anything. It takes no lock."""
    submission = Submission.objects.filter(key=_digest(key)).first()
    return submission.event if submission else None


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()
