from collections.abc import Sequence

from league.db import writing
from league.models import Competition, FairPlayCheck
from league.services.delivery import deliver_on_commit

PLAYERS_PER_CHECK = 100


def owe_evaluation(competition: Competition, players: Sequence[int]) -> None:
    """Call in the transaction that stores the new evidence. With fair play off it costs nothing."""
    if competition.watches_fair_play:
        for batch in writing.batches(players, PLAYERS_PER_CHECK):
            deliver_on_commit(FairPlayCheck.objects.create(competition=competition, players=list(batch)))
