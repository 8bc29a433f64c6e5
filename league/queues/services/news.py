"""Telling bots, game servers and players about lobbies."""

from collections.abc import Sequence
from enum import StrEnum

from league.features import Hook
from league.infra import outbox
from league.infra.batches import batches
from league.infra.models import Message
from league.queues.models import Lobby, Queue, Seat

MATCH_FOUND = "queues.lobby"


class LobbyNews(StrEnum):
    FOUND = "lobby.found"
    STARTED = "lobby.started"
    CHANGED = "lobby.changed"
    ENDED = "lobby.ended"


@Hook
def announce_lobbies(queue: Queue, news: LobbyNews, ids: Sequence[int]) -> None:
    """Something has happened to these lobbies. Called in the transaction that changed them."""


@Hook
def queue_changed(queue: Queue, lobby_ids: Sequence[int]) -> None:
    """Who is waiting in a queue that `is_followed`, or these lobbies, may have changed. Called under its lock."""


def announce_lobby(lobby: Lobby, news: LobbyNews) -> None:
    announce_lobbies(lobby.queue, news, [lobby.pk])


def schedule_mail(member_ids: Sequence[int]) -> None:
    """Tells these members about the seats that they have just been given."""
    for batch in batches(member_ids if member_ids and outbox.is_set_up() else ()):
        seats = Seat.objects.filter(member__in=batch, live=True, player__user__isnull=False)
        outbox.post(MATCH_FOUND, [(seat.player.user, seat.pk) for seat in seats.select_related("player__user")])


def draft_match_found(message: Message) -> outbox.Draft | None:
    theirs = Seat.objects.filter(player__user=message.user, player__user__is_active=True)
    seat = theirs.filter(pk=message.subject or 0).first()
    if not (seat and seat.is_pending):
        return None
    return outbox.Draft({"queue": seat.lobby.queue, "due_at": seat.due_at or seat.lobby.due_at})
