"""What a competition's live pages watch."""

from collections.abc import Collection

from league.core.models import Competition
from league.infra.live import Feed, Topic


@Feed
def competition_revision(competitions: Collection[int]) -> dict[int, int]:
    return dict(Competition.objects.filter(pk__in=competitions).values_list("pk", "revision"))


def topic_of(competition: Competition) -> Topic:
    return competition_revision.topic_at(competition.pk, competition.revision)
