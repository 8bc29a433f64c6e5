"""The tennis club's challenge ladder, with a month of results, an open challenge and a holiday."""

from datetime import timedelta
from random import Random

from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.challenges.models import Challenge
from league.challenges.queries import CurrentList
from league.challenges.services import challenges, lists
from league.challenges.services.challenges import Agent
from league.core.models import Competition, Player
from league.core.services.matches import Result, record_match
from league.core.services.voids import void_matches
from league.demo.access import Role
from league.demo.bots import bots
from league.demo.cast import PEOPLE, VISITOR, Cast
from league.demo.club import ago, start
from league.demo.guide import Scene, Suggestion, still_there

ORGANISER = Agent(None)
MEMBERS = (*PEOPLE[14:21], VISITOR, *PEOPLE[21:], PEOPLE[0])


def build(random: Random) -> None:
    about = "Challenge anyone up to three places above you. Win, and you take their place."
    options = {"mode": "challenge", "sport": "tennis", "description": about}
    ladder, cast = start(Scene.TENNIS.slug, "Tennis ladder", "Tennis", **options), Cast(MEMBERS, random)
    lists.add_names(ladder, MEMBERS, None)
    for moment in cast.times(ago(16), ago(1), per_day=1):
        order, place = lists.ChallengeList(ladder).players(), random.randrange(1, len(MEMBERS))
        sides = cast.play_tennis([order[place]], [order[max(0, place - random.randint(1, 3))]])
        record_match(ladder, Result(sides, moment), None)
    others = [row.player for row in CurrentList(ladder).places.values() if row.player.name != VISITOR]
    challenges.accept_challenge(challenges.make_challenge(ladder, others[1], others[0], ORGANISER), ORGANISER)
    lists.start_holiday(ladder, others[-1], timezone.localdate() + timedelta(days=10), ORGANISER)


def act() -> None:
    for challenge in Challenge.objects.filter(state=Challenge.State.WAITING, defender__in=bots()):
        challenges.accept_challenge(challenge, Agent(challenge.defender.user, [challenge.defender_id]))


def _free_to_challenge(ladder: Competition, visitor: Player) -> str:
    """End whatever is left of the last try. From the top of the list, the visitor starts again at the bottom."""
    if visitor.pk not in CurrentList(ladder).places:
        lists.add_names(ladder, [visitor.name], None)
    if CurrentList(ladder).places[visitor.pk].away_until:
        lists.end_holiday(ladder, visitor, ORGANISER)
    if challenge := CurrentList(ladder).busy.get(visitor.pk):
        if challenge.has_result and challenge.match_id:
            void_matches(ladder, [challenge.match_id], None)
        challenges.cancel_challenge(challenge, None)
    if not (listed := CurrentList(ladder)).options_of(visitor.pk).opponents:
        lists.set_place(ladder, visitor, len(listed.places), None)
    return ladder.get_absolute_url()


def _report_challenge(ladder: Competition, visitor: Player) -> str:
    challenge = CurrentList(ladder).busy.get(visitor.pk)
    if not challenge or challenge.is_waiting or challenge.has_result:
        _free_to_challenge(ladder, visitor)
        opponent = still_there(next(iter(CurrentList(ladder).options_of(visitor.pk).opponents), None)).player
        challenge = challenges.accept_challenge(
            challenges.make_challenge(ladder, visitor, opponent, ORGANISER), ORGANISER
        )
    return reverse("report-scheduled", args=[challenge.match_id])


SUGGESTIONS = [
    Suggestion("challenge", Scene.TENNIS, Role.PLAYER, _("Challenge someone above you"), _free_to_challenge),
    Suggestion("climb", Scene.TENNIS, Role.PLAYER, _("Report a win and take their place"), _report_challenge),
]
