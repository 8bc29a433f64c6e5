"""E-mail about reported results. A request only records that it is owed; a worker sends it."""

from collections.abc import Collection
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from league.core.models import Event, Player
from league.core.queries.permissions import can_see
from league.core.queries.results import listed_by_id
from league.core.services import audit
from league.infra import jobs
from league.infra.batches import Progress
from league.infra.delivery import deliver_on_commit
from league.infra.mail import send_templated
from league.reporting.models import Dispute, Notice, Report
from league.reporting.queries.reports import Case, case_of

KEPT_FOR = timedelta(days=7)


def tell_players(match: Event, kind: Notice.Kind, actor: audit.Actor) -> None:
    rosters = Player.objects.filter(teams__in=match.player_ids).values("pk")
    _owe(match, kind, User.objects.filter(Q(player__in=match.player_ids) | Q(player__in=rosters)), actor)


def tell_staff(match: Event, kind: Notice.Kind, actor: audit.Actor) -> None:
    """Site administrators stand in where a competition has no organiser."""
    organisers = match.competition.organisers.filter(is_active=True)
    _owe(match, kind, organisers if organisers.exists() else User.objects.filter(is_superuser=True), actor)


def send_notice(notice_id: int) -> None:
    jobs.run(Notice, notice_id, _send)


def clear_old_notices() -> None:
    Notice.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()


def _owe(match: Event, kind: Notice.Kind, users: QuerySet[User], actor: audit.Actor) -> None:
    if not settings.EMAIL_URL:
        return
    # One that has yet to be written will say the same.
    owed = Notice.objects.filter(event=match.pk, kind=kind, state=Notice.State.WAITING).values("user")
    reachable = users.filter(is_active=True).exclude(email="").exclude(pk__in=owed)
    notices = [Notice(event_id=match.pk, user=user, kind=kind) for user in reachable if user != actor]
    for notice in Notice.objects.bulk_create(notices):
        deliver_on_commit(notice)


def _send(notice: Notice, _progress: Progress) -> None:
    """The words describe the match as it is now, which may not be as it was when they became owed."""
    case = case_of(notice.event, notice.user) if can_see(notice.user, notice.event.competition) else None
    if case and _is_still_true(notice, case):
        [result] = listed_by_id(case.match.competition, [case.match.pk])
        send_templated(f"reporting/mail/{notice.kind}.txt", notice.user.email, case=case, result=result)
    jobs.finish(notice)


def _is_still_true(notice: Notice, case: Case) -> bool:
    if notice.kind == Notice.Kind.WITHDRAWN:
        return case.ending == Report.Ending.WITHDRAWN
    return notice.kind == Notice.Kind.SETTLED or case.is_unsettled or case.can_contest


def ask_afresh(match: Event, actor: audit.Actor) -> None:
    """An unsettled result is new or has changed: nobody has agreed to it, and its timer starts. Needs the lock."""
    report, _is_new = Report.objects.get_or_create(event_id=match.pk)
    report.version += 1
    report.due_at = timezone.now() + timedelta(hours=match.competition.confirm_hours)
    report.ending, report.ended_at = "", None
    report.save()
    match.confirmations.all().delete()
    tell_players(match, Notice.Kind.REPORTED, actor)


def note_ending(match_ids: Collection[int], ending: Report.Ending) -> None:
    Report.objects.filter(pk__in=match_ids).update(ending=ending, ended_at=timezone.now())


def note_voided(matches: Collection[Event], actor: audit.Actor) -> None:
    """Voiding settles a result that was waiting or contested, from whichever page it is done. Call it beforehand."""
    contested = set(Dispute.objects.filter(event__in=[match.pk for match in matches]).values_list("event", flat=True))
    unsettled = [match for match in matches if match.status in Event.UNSETTLED or match.pk in contested]
    note_ending([match.pk for match in unsettled], Report.Ending.VOIDED)
    for match in unsettled:
        if match.pk in contested:
            tell_players(match, Notice.Kind.SETTLED, actor)
