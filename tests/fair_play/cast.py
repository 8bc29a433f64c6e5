"""Shorthand for suspects, their cases, and the passing of time."""

from datetime import timedelta

from django.utils import timezone

from league.models import FairPlayCase, FairPlayCheck, FairPlayRecord
from league.rules.fair_play.sanctions import Tier
from league.services.fair_play.cases import open_case
from league.services.fair_play.evaluating import run_check
from league.services.fair_play.sanctions import impose_sanction
from league.services.fair_play.signals import Observation, record_signals
from league.services.recalculation import catch_up
from tests.factories import player, season
from tests.reporting_cast import organiser


def guarded_season(slug="ladder", fair_play="enforce", **options):
    competition = season(slug, fair_play=fair_play, **options)
    organiser(competition)
    return competition


def staff_of(competition):
    return competition.organisers.earliest("pk")


def case_on(competition, name):
    return open_case(competition, player(name, team=competition.ruleset.rates_teams), staff_of(competition))


def sanction(competition, name, tier, by=None, **details):
    return impose_sanction(case_on(competition, name), Tier(tier), by or staff_of(competition), "Because", **details)


def send(competition, name, *, new=False, **signals):
    if new:
        signals = {"account_created_at": timezone.now() - timedelta(days=1), "minutes_played": 60, **signals}
    record_signals(competition, {player(name): Observation(**signals)}, staff_of(competition))


def work(competition):
    """Do whatever the worker owes."""
    catch_up(competition)
    for _round in range(2):
        for pk in FairPlayCheck.objects.due().values_list("pk", flat=True):
            run_check(pk)
    assert not FairPlayCheck.objects.unfinished().exists()


def triggers():
    return {case.player.name: case.triggers for case in FairPlayCase.objects.filter(status="open")}


def actions():
    return list(FairPlayRecord.objects.order_by("pk").values_list("action", flat=True))
