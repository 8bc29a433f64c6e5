"""Who may act on a case, and keeping two of them from acting at once."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from league.core.models import Competition
from league.core.services.validation import require_staff
from league.fair_play.models import FairPlayCase, Sanction
from league.fair_play.queries.cases import may_lift, moved_on_to, too_close_to
from ratings.errors import NotAllowed, Outdated, Refused


@contextmanager
def guarded(competition: Competition, others: Iterable[int] = ()) -> Iterator[None]:
    """Lock the competitions in a fixed order. Unlike `locked`, it makes no new revision, as no public page changes."""
    with transaction.atomic():
        rows = Competition.objects.filter(pk__in=[competition.pk, *others]).order_by("pk")
        list(rows.select_for_update(no_key=True).values_list("pk"))
        competition.refresh_from_db()
        yield


@contextmanager
def reviewing(case: FairPlayCase, user: User, others: Iterable[int] = ()) -> Iterator[None]:
    competition = case.competition
    require_impartial(user, competition, case.player_id)
    with guarded(competition, others):
        case.refresh_from_db()
        if case.competition_id != competition.pk:
            raise Outdated(_("A new season has just begun. Please try again."))
        yield


def require_impartial(user: User, competition: Competition, player: int) -> None:
    require_staff(user, competition)
    if player in too_close_to(user):
        raise NotAllowed(_("This is about you or your team, so another organiser has to do it."))


def require_on(competition: Competition) -> None:
    if not competition.watches_fair_play:
        raise Refused(_("Fair play is not turned on in %(name)s.") % {"name": competition})


def require_latest(competition: Competition) -> None:
    if successor := moved_on_to(competition):
        raise Outdated(_("Fair play has moved on to the next season, %(name)s. Go there.") % {"name": successor})


def require_may_penalise(case: FairPlayCase) -> None:
    if not case.competition.enforces_fair_play:
        raise Refused(
            _("Nobody is penalised in %(name)s until fair play is set to enforce.") % {"name": case.competition}
        )
    require_open_case(case)


def require_open_case(case: FairPlayCase) -> None:
    if case.joined_to_id:
        raise Outdated(_("This case has become part of case %(id)s.") % {"id": case.joined_to_id})
    if not case.is_open:
        raise Outdated(_("This case has been closed."))


def require_may_lift(user: User, sanction: Sanction) -> None:
    if not may_lift(user, sanction):
        raise NotAllowed(_("This sanction reaches beyond your competitions. Ask a site administrator."))
