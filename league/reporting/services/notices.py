"""Messages about reported results."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from league.core.models import Event, Player
from league.core.queries.permissions import can_see
from league.core.queries.results import listed_by_id
from league.core.services import audit
from league.infra import outbox
from league.infra.models import Message
from league.reporting.models import Notice, Report
from league.reporting.queries.reports import Case, case_of


def tell_players(match: Event, kind: Notice, actor: audit.Actor) -> None:
    rosters = Player.objects.filter(teams__in=match.player_ids).values("pk")
    _post(match, kind, User.objects.filter(Q(player__in=match.player_ids) | Q(player__in=rosters)), actor)


def tell_staff(match: Event, kind: Notice, actor: audit.Actor) -> None:
    """Site administrators stand in where a competition has no organiser."""
    organisers = match.competition.organisers.filter(is_active=True)
    _post(match, kind, organisers if organisers.exists() else User.objects.filter(is_superuser=True), actor)


def draft_notice(message: Message) -> outbox.Draft | None:
    """Describes the match as it is now, which may not be as it was when the message was posted."""
    match, user = Event.objects.filter(pk=message.subject or 0).first(), message.user
    case = case_of(match, user) if match and user and can_see(user, match.competition) else None
    if not (case and _is_still_true(Notice(message.kind), case)):
        return None
    [result] = listed_by_id(case.match.competition, [case.match.pk])
    return outbox.Draft({"case": case, "result": result})


def _post(match: Event, kind: Notice, users: QuerySet[User], actor: audit.Actor) -> None:
    if outbox.is_set_up():
        # One that has yet to be worded will say the same.
        waiting = Message.objects.filter(subject=match.pk, kind=kind, state=Message.State.WAITING).values("user")
        users = users.filter(is_active=True).exclude(pk__in=waiting)
        outbox.post(kind, [(user, match.pk) for user in users if user != actor])


def _is_still_true(notice: Notice, case: Case) -> bool:
    if notice == Notice.WITHDRAWN:
        return case.ending == Report.Ending.WITHDRAWN
    return notice == Notice.SETTLED or case.is_unsettled or case.can_contest
