"""Telling bots, game servers and players about lobbies."""

from collections.abc import Sequence

from django.conf import settings
from django.utils import timezone

from league.infra import jobs
from league.infra.batches import Progress, batches
from league.infra.delivery import deliver_on_commit
from league.infra.mail import send_templated
from league.queues.models import Lobby, LobbyMail, Queue, Seat
from league.webhooks.models import Topic, WebhookDelivery
from league.webhooks.services.announcements import announce


def announce_lobby(lobby: Lobby, topic: Topic) -> None:
    announce_lobbies(lobby.queue, topic, [lobby.pk])


def announce_lobbies(queue: Queue, topic: Topic, ids: Sequence[int]) -> None:
    """A ready check is too short to wait for the sweep, which is what sends other news through Redis."""
    now = timezone.now()
    announce(queue.competition, topic, ids)
    if settings.REDIS_URL and ids:
        for delivery in WebhookDelivery.objects.due().filter(topic=topic, due_at__gte=now).only("pk"):
            deliver_on_commit(delivery)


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
