"""Messages about reported results."""

from collections.abc import Collection, Iterable

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from league.core.models import Event, Player
from league.core.queries.permissions import can_see
from league.core.queries.results import listed_by_id
from league.core.services import audit
from league.infra import outbox
from league.infra.db.prepared import prepared
from league.infra.models import Message
from league.reporting.models import Notice, Report
from league.reporting.queries.reports import Case, case_of


def tell_players(match: Event, kind: Notice, actor: audit.Actor) -> None:
    if outbox.is_set_up():
        _post(match, kind, _players_to_tell(match.pk, kind, match.player_ids), actor)


@prepared
def _players_to_tell(match: int, kind: Notice, entrants: Collection[int]) -> QuerySet[User]:
    rosters = Player.objects.filter(teams__in=entrants).values("pk")
    return _untold(User.objects.filter(Q(player__in=entrants) | Q(player__in=rosters)), match, kind)


def tell_staff(match: Event, kind: Notice, actor: audit.Actor) -> None:
    """Site administrators stand in where a competition has no organiser."""
    if outbox.is_set_up():
        organisers = match.competition.organisers.filter(is_active=True)
        staff = organisers if organisers.exists() else User.objects.filter(is_superuser=True)
        _post(match, kind, _untold(staff, match.pk, kind), actor)


def draft_notice(message: Message) -> outbox.Draft | None:
    """Describes the match as it is now, which may not be as it was when the message was posted."""
    match, user = Event.objects.filter(pk=message.subject or 0).first(), message.user
    case = case_of(match, user) if match and user and can_see(user, match.competition) else None
    if not (case and _is_still_true(Notice(message.kind), case)):
        return None
    [result] = listed_by_id(case.match.competition, [case.match.pk])
    return outbox.Draft({"case": case, "result": result})


def _untold(users: QuerySet[User], match: int, kind: Notice) -> QuerySet[User]:
    """A message that has yet to be worded will say the same."""
    waiting = Message.objects.filter(subject=match, kind=kind, state=Message.State.WAITING).values("user")
    return users.filter(is_active=True).exclude(pk__in=waiting)


def _post(match: Event, kind: Notice, users: Iterable[User], actor: audit.Actor) -> None:
    outbox.post(kind, [(user, match.pk) for user in users if user != actor])


def _is_still_true(notice: Notice, case: Case) -> bool:
    if notice == Notice.WITHDRAWN:
        return case.ending == Report.Ending.WITHDRAWN
    return notice == Notice.SETTLED or case.is_unsettled or case.can_contest
