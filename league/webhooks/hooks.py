"""Which of the core's changes are announced."""

from collections.abc import Sequence

from league.core import hooks
from league.core.models import Competition, Event, Match
from league.core.services.audit import Actor
from league.webhooks.models import Topic
from league.webhooks.services.announcements import announce, carry_webhooks_over


@hooks.matches_changed.register
def announce_matches(competition: Competition, changes: Sequence[tuple[Match | None, Match]], actor: Actor) -> None:
    for topic in Topic.FINAL, Topic.CORRECTED, Topic.VOIDED:
        announce(competition, topic, [match.pk for was, match in changes if _topic(was, match) == topic])


@hooks.before_finishing.register
def announce_finish(competition: Competition, *, is_news: bool) -> None:
    if is_news:
        announce(competition, Topic.FINISHED, [competition.pk])


@hooks.before_next_season_opens.register
def copy_webhooks(season: Competition, successor: Competition) -> None:
    carry_webhooks_over(season, successor)


def _topic(was: Match | None, match: Match) -> Topic | None:
    """A void is news only if the result, or a dispute about it, was announced."""
    if match.is_void:
        return Topic.VOIDED if was and was.status in (Event.Status.FINAL, Event.Status.DISPUTED) else None
    if was and was.is_final_match:
        return Topic.CORRECTED
    return Topic.FINAL if match.is_final_match else None
