"""The sample club's stories are there from its first page."""

from random import Random

from league.stories.services.chronicles import behind, bring_up_to_date


def build(random: Random) -> None:
    for competition in behind():
        bring_up_to_date(competition)
