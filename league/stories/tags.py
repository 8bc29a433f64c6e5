"""Awards on the core's pages. Each costs one query."""

from collections.abc import Sequence

from django import template
from django.http import HttpRequest

from league.core.models import Competition, Event, Player
from league.core.queries.digest import Digest
from league.core.views.access import visible_to
from league.stories.queries.awards import Honour, awards_in, honours, honours_of_match, latest_honours

register = template.Library()

ON_A_MATCH, ON_A_PROFILE, ON_THE_HOME_PAGE = 20, 5, 4


@register.simple_tag
def match_awards(match: Event, competition: Competition, ladder: Competition | None) -> list[Honour]:
    competitions = [competition, ladder] if ladder else [competition]
    return honours_of_match(match, competitions, ON_A_MATCH) if match.is_final_match else []


@register.simple_tag
def player_awards(request: HttpRequest, player: Player, competition: Competition) -> list[Honour]:
    visible = visible_to(request) if competition.linked_counts else Competition.objects.none()
    return honours(awards_in(competition, visible).filter(player=player), [competition], ON_A_PROFILE)


@register.simple_tag
def latest_awards(running: Sequence[Digest]) -> list[Honour]:
    competitions = [each.competition for each in running if each.competition.match_count]
    return latest_honours(competitions, ON_THE_HOME_PAGE)
