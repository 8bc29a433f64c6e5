"""What queues add to the core."""

from django.contrib.auth.models import User
from django.db.models import Exists, Q
from django.db.models.expressions import Combinable

from league.core import hooks
from league.core.models import Competition
from league.core.services.audit import Actor
from league.queues.models import Queue
from league.queues.queries.permissions import can_have_queues, visible_queues
from league.queues.services import departures, seasons

hooks.player_leaves.register(departures.withdraw)


@hooks.obstacles_to_finishing.register
def awaited_results(competition: Competition, *, hands_on: bool) -> list[str]:
    return seasons.awaited_results(competition, hands_on=hands_on) if competition.is_rated else []


@hooks.before_finishing.register
def close_queues(competition: Competition, *, is_news: bool) -> None:
    seasons.close_queues(competition)


@hooks.after_next_season_opens.register
def hand_queues_on(season: Competition, successor: Competition, actor: Actor) -> None:
    seasons.hand_queues_on(season, successor)


@hooks.before_season_is_deleted.register
def hand_queues_back(season: Competition, heir: Competition) -> None:
    if can_have_queues(heir):
        seasons.close_queues(season)
        season.queues.update(competition=heir)


@hooks.header_facts.register
def sees_queues(user: User) -> dict[str, Combinable | Q]:
    """Most sites have no queues, which is the cheaper question."""
    return {"sees_queues": Exists(Queue.objects.filter(active=True)) & Exists(visible_queues(user).filter(active=True))}
