"""Keeping the messages about queues and lobbies up to date. A queue that was never pinned costs no query."""

from collections.abc import Sequence

from league.chat.models import Channel, Post
from league.chat.services import posts
from league.core import hooks
from league.core.models import Competition
from league.core.models.event import Transition
from league.core.services.audit import Actor
from league.queues.models import Lobby, Queue
from league.queues.services.news import LobbyNews, announce_lobbies, queue_changed

QUEUE, LOBBY = "queue", "lobby"


@queue_changed.register
def refresh_queue(queue: Queue, lobby_id: int | None) -> None:
    posts.refresh(QUEUE, [queue.pk])
    if lobby_id:
        posts.refresh(LOBBY, [lobby_id])


@announce_lobbies.register
def show_lobbies(queue: Queue, news: LobbyNews, ids: Sequence[int]) -> None:
    """A lobby is shown wherever its queue is pinned, and so is its result, even if that was reported on the site."""
    if not (queue.is_followed and ids):
        return
    results = []
    if news == LobbyNews.ENDED:
        finished = queue.lobbies.filter(pk__in=ids, state=Lobby.State.FINISHED, match__isnull=False)
        results = list(finished.values_list("match", flat=True))
    pinned = Channel.objects.filter(competition=queue.competition_id or 0, posts__kind=QUEUE, posts__subject=queue.pk)
    for channel in pinned.order_by("pk"):
        for pk in ids:
            posts.show(channel, LOBBY, pk)
        for pk in results:
            posts.show(channel, Post.RESULT, pk)


@hooks.matches_changed.register
def ask_for_result_again(
    competition: Competition, transition: Transition, changes: hooks.MatchChanges, actor: Actor
) -> None:
    if transition == Transition.WITHDRAW:
        lobbies = Lobby.objects.filter(match__in=[match.pk for _was, match in changes], queue__is_followed=True)
        posts.refresh(LOBBY, list(lobbies.values_list("pk", flat=True)))
