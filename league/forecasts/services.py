"""Keeping forecasts up to date. A timer looks for those that are behind, so no write has to think of them."""

from random import Random

from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from league.core.models import Competition
from league.forecasts.models import Forecast, Outlook
from league.forecasts.queries import Situation, has_forecast, revisions_of, sources_of
from league.forecasts.rules.chances import Dice
from league.forecasts.rules.simulation import simulate
from league.infra import jobs
from league.infra.batches import Progress
from league.infra.db.reads import snapshot
from league.infra.job_alerts import deliver_on_commit
from league.infra.models import Job
from league.tournaments.models import Fixture

SEED = 0
# After a forecast, its competition waits this many times as long as it took. A busy ladder then cannot fill a worker.
REST = 4


def ask_for_next_forecast() -> None:
    """One runs at a time, which leaves the worker's other thread free for recalculations."""
    if Forecast.objects.filter(state__in=Job.LIVE).exists():
        return
    running = Competition.objects.filter(
        Exists(Fixture.objects.filter(competition=OuterRef("pk"))), status=Competition.Status.OPEN
    )
    longest_waiting = running.order_by(F("forecast__created_at").asc(nulls_first=True), "pk")
    for competition in longest_waiting.select_related("forecast", "predecessor").defer("forecast__outlook"):
        if has_forecast(competition) and _is_due(competition, sources := sources_of(competition)):
            now = timezone.now()
            afresh = {"state": Job.State.WAITING, "created_at": now, "due_at": now, "finished_at": None}
            afresh |= {"failures": 0, "interruptions": 0, "asked_for": _facts(sources)}
            deliver_on_commit(Forecast.objects.update_or_create(competition=competition, defaults=afresh)[0])
            return


def _is_due(competition: Competition, sources: list[Competition]) -> bool:
    if (recalculation := sources[0].owed) and recalculation.is_live:
        return False
    last: Forecast | None = getattr(competition, "forecast", None)
    if last and last.finished_at and last.duration and timezone.now() < last.finished_at + REST * last.duration:
        return False
    return last is None or last.asked_for != _facts(sources)


def _facts(sources: list[Competition]) -> str:
    """The day matters, because time away changes what a system predicts."""
    return f"{timezone.localdate()} {revisions_of(sources)}"


def run_forecast(job_id: int) -> None:
    jobs.run(Forecast, job_id, _work_out)
    ask_for_next_forecast()


def _work_out(forecast: Forecast, progress: Progress) -> None:
    outlook = work_out_outlook(forecast.competition)
    with transaction.atomic():
        jobs.finish(forecast)
        Forecast.objects.filter(pk=forecast.pk).update(outlook=outlook)


def work_out_outlook(competition: Competition) -> Outlook | None:
    with snapshot():
        competition.refresh_from_db()
        if not has_forecast(competition):
            return None
        situation, at = Situation(competition), timezone.now()
        predictor, remainder, players = situation.predictor(), situation.remainder(), situation.tournament.groups
    fixtures = {game.id: (tuple(game.player_ids), predictor.chances(pairing)) for game, pairing in situation.waiting}
    odds = simulate(remainder, Dice(predictor, [pk for group in players for pk in group], Random(SEED)))
    return Outlook(revisions_of(situation.sources), at, odds, fixtures)
