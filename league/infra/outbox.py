"""Messages to people. A request records that one is owed, and a worker words and sends it.

A message's kind is "FEATURE.NAME". Its feature lists it under `MESSAGES` in its `tasks` module, with a function that
looks up the facts when it is sent. The template `FEATURE/mail/NAME.txt` words them for every channel.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple, Protocol

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.utils import timezone

from league import features
from league.infra import jobs
from league.infra.batches import Progress
from league.infra.job_alerts import deliver_on_commit
from league.infra.languages import in_language, language_of
from league.infra.models import Message
from league.infra.senders import sender

# Longer than an invitation works, because the list of invitations shows whether its email failed.
KEPT_FOR = timedelta(days=15)


class Draft(NamedTuple):
    facts: Mapping[str, object]
    """The template's context."""
    address: str = ""
    """The email address of somebody who has no account."""
    message: Message | None = None
    """The outbox fills this in, for a channel that treats some kinds differently."""


Drafter = Callable[[Message], Draft | None]
"""Returns `None` if the message's subject has gone, or if there is no longer anything to say."""


class Postponed(Exception):
    """A channel has been asked to wait. It counts as no failure."""

    def __init__(self, reason: str, until: datetime) -> None:
        super().__init__(reason)
        self.until = until


class Channel(Protocol):
    def is_set_up(self) -> bool: ...

    def carries(self, kind: str) -> bool: ...

    def reaches(self, user: User | None) -> bool:
        """`None` is somebody who has no account."""

    def send(self, user: User | None, draft: Draft, text: str) -> None:
        """Raises if it fails, and the message is then tried again."""


class Mail:
    def is_set_up(self) -> bool:
        return bool(settings.EMAIL_URL)

    def carries(self, kind: str) -> bool:
        return True

    def reaches(self, user: User | None) -> bool:
        return user is None or bool(user.email)

    def send(self, user: User | None, draft: Draft, text: str) -> None:
        """The first paragraph is the subject line."""
        subject, _break, body = text.partition("\n\n")
        send_mail(" ".join(subject.split()), body, sender(), [user.email if user else draft.address])


CHANNELS: dict[str, Channel] = {"mail": Mail()}


@features.Hook
def more_channels() -> dict[str, Channel]:  # type: ignore[empty-body]
    """A feature's own channels, by the name that their messages are stored under."""


@features.Hook
def messages_owed(messages: Sequence[Message]) -> None:
    """They have just been stored, in a transaction that may still be open."""


def all_channels() -> dict[str, Channel]:
    return CHANNELS | {name: channel for each in more_channels() for name, channel in each.items()}


def is_set_up() -> bool:
    """Lets a caller save the queries that find recipients."""
    return any(channel.is_set_up() for channel in all_channels().values())


def reaches(user: User | None) -> bool:
    return any(channel.reaches(user) and channel.is_set_up() for channel in all_channels().values())


def post(kind: str, recipients: Iterable[tuple[User | None, int | None]]) -> None:
    """Each recipient comes with the id of what their message is about. Call it in the transaction that causes it."""
    if not (recipients := list(recipients)):
        return
    channels = {name: each for name, each in all_channels().items() if each.carries(kind) and each.is_set_up()}
    messages = [
        Message(kind=kind, user=user, subject=subject, channel=name)
        for user, subject in recipients
        for name, channel in channels.items()
        if channel.reaches(user)
    ]
    owe(messages)


def owe(messages: Sequence[Message]) -> None:
    """For a caller that has chosen each message's channel itself."""
    for message in Message.objects.bulk_create(messages):
        deliver_on_commit(message)
    messages_owed(messages)


def send_message(message_id: int) -> None:
    jobs.run(Message, message_id, _send)


def clear_old_messages() -> None:
    """One that failed stays until an administrator has sent or dismissed it."""
    Message.objects.filter(created_at__lt=timezone.now() - KEPT_FOR, finished_at__isnull=False).delete()


def _send(message: Message, _progress: Progress) -> None:
    try:
        with in_language(language_of(message.user)):
            _word_and_send(message)
    except Postponed as postponed:
        jobs.put_off(message, postponed.until, str(postponed))
    else:
        jobs.finish(message)


def _word_and_send(message: Message) -> None:
    channel, drafter = all_channels().get(message.channel), all_drafters().get(message.kind)
    # There is no drafter or channel if its feature has been removed.
    if drafter and channel and channel.reaches(message.user) and (draft := drafter(message)):
        feature, _dot, name = message.kind.partition(".")
        context = {**draft.facts, "user": message.user, "site_url": settings.SITE_URL}
        text = render_to_string(f"{feature}/mail/{name}.txt", context).strip()
        channel.send(message.user, draft._replace(message=message), text)


def all_drafters() -> dict[str, Drafter]:
    return {kind: drafter for each in features.load("tasks") for kind, drafter in getattr(each, "MESSAGES", {}).items()}
