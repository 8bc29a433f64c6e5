"""What the matcher needs to know of a player as their search begins."""

from collections.abc import Mapping

from django.utils import timezone

from league.models import Competition, Event, Player, Queue
from league.queries.calendar import day_of
from league.queries.queues.conduct import Conduct
from league.queries.results import history_of
from league.queries.states import lineup_at
from league.rules.matchmaking import Member
from ratings.tiers import tier_shown

UNRATED = 1500
"""Everyone's rating in a queue without a season."""
SWING_MATCHES = 10


def facts_of(player: Player, queue: Queue, conduct: Conduct, pings: Mapping[str, float]) -> Member:
    member = _rated(player, queue.competition) if queue.competition else Member(0, UNRATED)
    return member._replace(
        pings=dict(pings),
        reports=conduct.reports,
        penalties=conduct.penalties,
        watched=conduct.watched,
        low_priority=conduct.low_priority,
    )


def _rated(player: Player, season: Competition) -> Member:
    now, system = timezone.now(), season.ruleset.engine
    state = lineup_at(season, [player.pk], now).states[player.pk]
    rating = system.rating_on(day_of(now), state)
    played = history_of(player.pk, season).filter(event__kind=Event.Kind.MATCH, event__status=Event.Status.FINAL)
    ledger = played.values_list("event__ledger__entries", flat=True)[:SWING_MATCHES]
    earlier = [entry.before.rating for entries in ledger for entry in entries or () if entry.player == player.pk]
    swing = max([rating, *earlier]) - min([rating, *earlier])
    tier = tier_shown(season.tiers, state, rating)
    return Member(0, rating, tier, bool(system.placement(state)), state.streak, swing)
