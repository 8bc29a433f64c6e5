"""Telling bots, game servers and players about lobbies."""

from collections.abc import Sequence

from django.conf import settings

from league.db.writing import batches
from league.models import Lobby, LobbyMail, Seat
from league.models.webhook import Topic
from league.queries.cascade import Progress
from league.services import jobs
from league.services.delivery import deliver_on_commit
from league.services.mail import send_templated
from league.services.webhooks.announcing import announce


def announce_lobby(lobby: Lobby, topic: Topic) -> None:
    announce(lobby.queue.competition, topic, [lobby.pk])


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
        send_templated("lobby", user.email, queue=seat.lobby.queue, due_at=seat.due_at or seat.lobby.due_at)
    jobs.finish(mail)
