"""Every write to a queue's tickets and lobbies happens under its row lock, which comes after its season's."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import transaction
from django.utils.translation import gettext as _

from league.models import Lobby, Queue
from league.services.errors import Outdated
from league.services.locking import locked


@contextmanager
def locked_queue(queue: Queue, *, with_season: bool = False) -> Iterator[Queue]:
    """A fresh copy. Ask for the season only to change a match: its lock ends in a new revision."""
    season = queue.ranked_season if with_season else None
    with locked(season) if season else nullcontext() as held, transaction.atomic():
        rows = Queue.objects.select_for_update(no_key=True, of=["self"]).select_related("competition")
        fresh = rows.filter(pk=queue.pk).first()
        if fresh is None or (with_season and fresh.ranked_season != season):
            raise Outdated(_("This queue has just changed. Try again."))
        if held:
            fresh.competition = held
        yield fresh


@contextmanager
def locked_lobby(lobby: Lobby, *, with_season: bool = False) -> Iterator[Lobby]:
    with locked_queue(lobby.queue, with_season=with_season) as queue:
        yield queue.lobbies.get(pk=lobby.pk)
