"""Shorthand for suspects, their cases, and the passing of time."""

from datetime import timedelta

from django.utils import timezone

from league.core.services.recalculation import catch_up
from league.fair_play.models import FairPlayCase, FairPlayCheck, FairPlayRecord
from league.fair_play.rules.sanctions import Tier
from league.fair_play.services.cases import open_case
from league.fair_play.services.evaluation import run_check
from league.fair_play.services.sanctions import impose_sanction
from league.fair_play.services.signals import Observation, record_signals
from tests.reporting.cast import organiser
from tests.support.factories import player, season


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
