"""The worker's part: judging players after their matches and signals, and ending calibration."""

from datetime import timedelta

from django.utils import timezone

from league.core.models import Competition, Player
from league.fair_play.models import Assessment, FairPlayCase, FairPlayCheck, Sanction
from league.fair_play.queries.evidence import evidence_on, past_of
from league.fair_play.queries.notices import calibration_of
from league.fair_play.queries.restrictions import Thresholds, is_trusted, thresholds_of
from league.fair_play.rules.findings import Judgement, Past, Verdict, judge
from league.fair_play.rules.patterns import Trigger
from league.fair_play.services import records
from league.fair_play.services.cases import add_findings
from league.fair_play.services.permissions import guarded
from league.fair_play.services.records import tell_player
from league.fair_play.services.sanctions import refresh_freezes, start_sanction, with_successors
from league.fair_play.services.signals import forget_expired_signals
from league.infra import jobs
from league.infra.batches import Progress
from league.infra.db.reads import snapshot
from league.infra.models import Job

RECALCULATION_PAUSE = timedelta(seconds=10)
JOBS_KEPT_FOR = timedelta(days=1)


def run_check(job_id: int) -> None:
    """Assess the players. Nobody is judged while a recalculation is pending, because the ledger is out of date."""
    early = FairPlayCheck.objects.filter(pk=job_id, state=Job.State.WAITING, competition__owed__isnull=False)
    if not early.update(due_at=timezone.now() + RECALCULATION_PAUSE):
        jobs.run(FairPlayCheck, job_id, _check)


def evaluate_player(competition: Competition, player: int, thresholds: Thresholds, *, cases_only: bool = False) -> None:
    """Assess one player and act on the findings. It is safe to run twice."""
    live, shadow = thresholds
    with snapshot():
        competition.refresh_from_db()
        evidence = evidence_on(competition, player, live, thresholds.window)
    with guarded(competition):
        if not (competition.watches_fair_play and competition.is_open):
            return
        past = past_of(competition, player, live)
        judgement = judge(evidence, live, past)
        _keep_worst(competition, player, judgement.verdict, judge(evidence, shadow, past).verdict if shadow else None)
        if judgement.findings and not is_trusted(competition, player):
            case = add_findings(competition, player, judgement.findings, judgement.risk)
            if not cases_only:
                _penalise(competition, case, judgement)
        if past.in_force:
            refresh_freezes(player, [competition])
    if past.in_force is not None or past.ended_at is not None:
        for sanction in Sanction.objects.calibrating().filter(player=player):
            check_calibration(sanction)


def check_calibration(sanction: Sanction) -> None:
    """End calibration if the player has completed it, and has given no new cause for a sanction."""
    with snapshot():
        competition = sanction.case.competition
        settings = thresholds_of(competition).live
        if competition.recalculating or not calibration_of(sanction, settings).is_complete:
            return
        evidence = evidence_on(competition, sanction.player_id, settings, settings.window)
    judgement = judge(evidence, settings, Past(closed_at=sanction.ends_at.timestamp()))
    if judgement.verdict is Verdict.CLEAR:
        with guarded(competition):
            if Sanction.objects.calibrating().filter(pk=sanction.pk).update(calibrated_at=timezone.now()):
                records.record(
                    sanction.case, "calibration.passed", sanction=sanction.pk, **records.figures(judgement.risk)
                )
                tell_player(sanction)


def keep_house() -> None:
    """Periodic upkeep. It also checks calibration by play time, which the mere passing of days can complete."""
    forget_expired_signals()
    FairPlayCheck.objects.filter(finished_at__lt=timezone.now() - JOBS_KEPT_FOR).delete()
    for sanction in Sanction.objects.calibrating():
        check_calibration(sanction)


def _penalise(competition: Competition, case: FairPlayCase, judgement: Judgement) -> None:
    if not case.slows_queue and any(each.trigger is Trigger.RAPID_GAIN for each in judgement.findings):
        case.slows_queue = True
        case.save(update_fields=["slows_queue"])
    if judgement.tier is not None and competition.enforces_fair_play:
        start_sanction(case, judgement.tier, with_successors([competition.pk]), judgement.risk)


def _check(job: FairPlayCheck, _progress: Progress) -> None:
    thresholds = thresholds_of(job.competition)
    for player, merged_into in Player.objects.filter(pk__in=job.players).values_list("pk", "alias_of"):
        evaluate_player(job.competition, merged_into or player, thresholds, cases_only=job.cases_only)
    jobs.finish(job)


def _keep_worst(competition: Competition, player: int, verdict: Verdict, shadow: Verdict | None) -> None:
    assessment = competition.assessments.filter(player=player).first() or Assessment(
        competition=competition, player_id=player, verdict=verdict
    )
    worst = max(assessment.verdict, verdict), None if shadow is None else max(assessment.shadow_verdict or 0, shadow)
    if not assessment.pk or worst != (assessment.verdict, assessment.shadow_verdict):
        assessment.verdict, assessment.shadow_verdict = worst
        assessment.save()
