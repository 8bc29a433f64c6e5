"""An online ladder with fair play enforced: a second account, a pair who trade wins, and an honest newcomer."""

from datetime import timedelta
from random import Random

from django.contrib.auth.models import User
from django.utils import timezone

from league.core.models import Competition, Player
from league.core.services.history import BulkMatch, store_matches
from league.core.services.locks import locked
from league.core.services.recalculation import catch_up
from league.demo.cast import GAMERS, Cast
from league.demo.club import start
from league.fair_play.models import FairPlayCheck
from league.fair_play.services.evaluation import run_check
from league.fair_play.services.policy import change_shadow, set_trusted
from league.fair_play.services.signals import Observation, record_signals
from ratings.events import Side

SECOND_ACCOUNT, NEWCOMER = "totally_new", "Sparrow"
MEETINGS = 12


def build(random: Random) -> None:
    # Private, so that it waits in the admin without crowding the home page.
    options = {"system": "arena", "fair_play": "enforce", "visibility": "private"}
    season = start("duels", "Skirmish duels", "Skirmish duels", **options)
    regulars, (second, newcomer) = Cast(GAMERS[:12], random), Cast([SECOND_ACCOUNT, NEWCOMER], random).players
    owner, *traders = regulars.players[:3]
    _play(season, regulars, (second, newcomer), traders)

    game = User.objects.create_user("skirmish-server")
    season.organisers.add(game)
    change_shadow(season, {"watch_score": 0.7, "sanction_score": 0.9}, game)
    for veteran in regulars.players[-4:]:
        set_trusted(season, veteran, True, game)
    long_ago, lately = (timezone.now() - timedelta(days=days) for days in (400, 3))
    seen = {
        each: Observation(device=f"device-{each.pk}", account_created_at=long_ago, minutes_played=9000)
        for each in regulars.players
    }
    seen[newcomer] = Observation(device="a-new-laptop", account_created_at=lately, minutes_played=240)
    seen[second] = Observation(
        device=f"device-{owner.pk}", account_created_at=lately, minutes_played=240, vpn=True, container=True
    )
    record_signals(season, seen, game)
    for check in FairPlayCheck.objects.filter(competition=season):
        run_check(check.pk)


def _play(season: Competition, regulars: Cast, newcomers: tuple[Player, ...], traders: list[Player]) -> None:
    now, outcome = timezone.now(), season.ruleset.outcomes[0].id
    others = [each.pk for each in regulars.players if each not in traders]
    matches = []
    for at in regulars.times(now.date() - timedelta(days=14), now.date(), per_day=5):
        one, other = regulars.pick(2)
        matches.append(BulkMatch(at, regulars.play([one], [other], 5), outcome))
    for number in range(MEETINGS):
        pairs = [(each.pk, regulars.random.choice(others))[:: 1 if number % 6 != 4 else -1] for each in newcomers]
        pairs.append((traders[number % 2].pk, traders[1 - number % 2].pk))
        at = now - timedelta(hours=MEETINGS - number)
        matches += [BulkMatch(at, [Side((won,), 1, 5), Side((lost,), 2, number % 4)], outcome) for won, lost in pairs]
    with locked(season):
        store_matches(season, matches, "Demo results")
    catch_up(season)
