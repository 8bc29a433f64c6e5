"""Owing the worker a look at some players."""

from collections.abc import Iterable

from league.models import Competition, FairPlayCheck
from league.rules.bulk import batches
from league.services.delivery import deliver_on_commit

PLAYERS_PER_CHECK = 100


def owe_evaluation(competition: Competition, players: Iterable[int], *, cases_only: bool = False) -> None:
    """Call in the transaction that stores the new evidence. With fair play off it costs nothing.

    `cases_only` is for looking back over history, which may raise questions but penalises nobody.
    """
    if competition.watches_fair_play:
        for batch in batches(list(dict.fromkeys(players)), PLAYERS_PER_CHECK):
            check = FairPlayCheck.objects.create(competition=competition, players=list(batch), cases_only=cases_only)
            deliver_on_commit(check)
