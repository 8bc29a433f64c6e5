"""A squash club's challenge ladder, with a month of results, two open challenges and a holiday."""

from datetime import timedelta
from random import Random

from django.utils import timezone

from league.challenges.queries import CurrentList
from league.challenges.services import challenges, lists
from league.challenges.services.challenges import Agent
from league.core.services.matches import Result, record_match
from league.demo.cast import PEOPLE, Cast
from league.demo.club import start


def build(random: Random) -> None:
    cast, today = Cast(PEOPLE[:12], random), timezone.localdate()
    ladder = start("squash-challenges", "Squash challenges", "Club squash", mode="challenge", sport="squash")
    lists.add_names(ladder, PEOPLE[:12], None)
    for moment in cast.times(today - timedelta(days=20), today - timedelta(days=1), per_day=1):
        order, place = lists.ChallengeList(ladder).players(), random.randrange(1, 12)
        sides = cast.play([order[place]], [order[max(0, place - random.randint(1, 3))]], 3)
        record_match(ladder, Result(sides, moment), None)
    listed, organiser = [row.player for row in CurrentList(ladder).places.values()], Agent(None)
    challenges.accept_challenge(challenges.make_challenge(ladder, listed[2], listed[0], organiser), organiser)
    challenges.make_challenge(ladder, listed[8], listed[6], organiser)
    lists.start_holiday(ladder, listed[4], today + timedelta(days=10), organiser)
