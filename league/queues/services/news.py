"""Telling bots, game servers and players about lobbies."""

from collections.abc import Sequence
from enum import StrEnum

from django.conf import settings

from league.infra import jobs
from league.infra.batches import Progress, batches
from league.infra.delivery import deliver_on_commit
from league.infra.hooks import Hook
from league.infra.mail import send_templated
from league.queues.models import Lobby, LobbyMail, Queue, Seat


class LobbyNews(StrEnum):
    FOUND = "lobby.found"
    STARTED = "lobby.started"
    CHANGED = "lobby.changed"
    ENDED = "lobby.ended"


@Hook
def announce_lobbies(queue: Queue, news: LobbyNews, ids: Sequence[int]) -> None:
    """Something has happened to these lobbies. Called in the transaction that changed them."""


def announce_lobby(lobby: Lobby, news: LobbyNews) -> None:
    announce_lobbies(lobby.queue, news, [lobby.pk])


def owe_mail(member_ids: Sequence[int]) -> None:
    """To these members, about the seats that they have just been given."""
    for batch in batches(member_ids if settings.EMAIL_URL else ()):
        seats = Seat.objects.filter(member__in=batch, live=True, player__user__isnull=False)
        for mail in LobbyMail.objects.bulk_create(LobbyMail(seat=seat) for seat in seats):
            deliver_on_commit(mail)


def send_lobby_mail(mail_id: int) -> None:
    jobs.run(LobbyMail, mail_id, _send)


def _send(mail: LobbyMail, _progress: Progress) -> None:
    seat, user = mail.seat, mail.seat.player.user
    if seat.is_pending and user and user.is_active and user.email:
        send_templated(
            "queues/mail/lobby.txt", user.email, queue=seat.lobby.queue, due_at=seat.due_at or seat.lobby.due_at
        )
    jobs.finish(mail)
