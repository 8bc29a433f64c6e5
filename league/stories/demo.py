"""The sample club's stories are there from its first page."""

from random import Random

from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from league.core.models import Competition, Player
from league.demo.access import Role
from league.demo.guide import Scene, Suggestion, still_there
from league.stories.services.chronicles import behind, bring_up_to_date


def build(random: Random) -> None:
    for competition in behind():
        bring_up_to_date(competition)


def _recap(season: Competition, visitor: Player) -> str:
    return reverse("recap", args=[still_there(season.predecessor).slug])


def _stories(season: Competition, visitor: Player) -> str:
    return reverse("stories", args=[season.slug])


SUGGESTIONS = [
    Suggestion("recap", Scene.OFFICE, Role.PLAYER, _("Look back on last season"), _recap),
    Suggestion("stories", Scene.GAMES, Role.PLAYER, _("See the upsets and streaks"), _stories),
]
