"""The sample club's name and colour."""

from random import Random

from league.demo.access import Role, demo_accounts
from league.pictures.services import change_club


def build(random: Random) -> None:
    change_club("Riverside Club", "#14456e", None, demo_accounts().get(username=Role.ORGANISER.username))
