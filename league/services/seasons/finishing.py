"""Archiving a season's final places, and taking that back."""

from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.db import writing
from league.models import Competition, Event, Match, Standing
from league.models.fields import to_json
from league.models.recalculation import BEGINNING
from league.models.webhook import Topic
from league.queries.cascade import Cascade
from league.queries.inbox import contested
from league.queries.previews import Proposal
from league.queries.standings import Standings
from league.queries.states import latest_states
from league.services import audit
from league.services.ledger import STANDING_FIELDS, publish
from league.services.locking import locked, require_open
from league.services.queues.seasons import awaited_results, close_queues
from league.services.recalculation import owe
from league.services.tournaments.finishing import archive_places, unfinished_business
from league.services.webhooks.announcing import announce
from ratings.errors import Refused


def obstacles_to_finishing(competition: Competition, *, hands_on: bool = False) -> list[str]:
    """A season `hands_on` if the next one starts with it, and takes over the matches that its queues are playing."""
    obstacles = (
        awaited_results(competition, hands_on=hands_on) if competition.is_rated else unfinished_business(competition)
    )
    unsettled = competition.events.filter(Event.pending(*Event.UNSETTLED)).count()
    # Told the competition, SQLite would walk its history rather than the few disputes.
    disputed_in = contested(Match.objects.filter(status=Event.Status.FINAL)).values_list("competition", flat=True)
    unsettled += list(disputed_in).count(competition.pk)
    if unsettled:
        obstacles.append(
            ngettext(
                "%(count)s result is still reported or disputed.",
                "%(count)s results are still reported or disputed.",
                unsettled,
            )
            % {"count": unsettled}
        )
    if competition.recalculating:
        obstacles.append(_("A recalculation has not finished."))
    return obstacles


def finish_competition(
    competition: Competition,
    actor: audit.Actor,
    at: datetime | None = None,
    *,
    is_news: bool = True,
    hands_on: bool = False,
) -> None:
    """Archive the final places. Decay and absence are counted up to `at`: by default now, or where it was paused."""
    with locked(competition) as competition:
        require_open(competition)
        if obstacles := obstacles_to_finishing(competition, hands_on=hands_on):
            raise Refused(" ".join([_("%(name)s cannot finish yet.") % {"name": competition}, *obstacles]))
        close_queues(competition)
        competition.finished_at, competition.paused_at = at or competition.paused_at or timezone.now(), None
        archive = [
            (
                competition.pk,
                row.player.pk,
                to_json(row.state),
                row.rating,
                row.state.played,
                row.state.last_day,
                row.state.remembered.queued_days,
                row.state.remembered.decayed,
                bool(row.rank),
                row.rank,
            )
            for row in Standings(competition)
        ]
        writing.replace(Standing, (*STANDING_FIELDS, "final_rank"), archive)
        if not competition.is_rated:
            archive_places(competition)
        competition.status = Competition.Status.FINISHED
        audit.log(actor, "competition.finished", competition)
        if is_news:
            announce(competition, Topic.FINISHED, [competition.pk])


def require_finished(competition: Competition) -> None:
    if not competition.is_finished:
        raise Refused(_("%(name)s is not finished.") % {"name": competition})


def propose_reopening(competition: Competition) -> Proposal:
    """The replay that reopening starts. It moves nobody unless the engine has changed since."""
    return Proposal(competition, ruleset=competition.ruleset)


def reopen_competition(competition: Competition, actor: audit.Actor, reason: str = "") -> None:
    with locked(competition) as competition:
        require_finished(competition)
        competition.status = Competition.Status.OPEN
        competition.paused_at, competition.finished_at = competition.finished_at, None
        if competition.is_rated:
            # The archive has the last decay written into it, which an open season would count a second time.
            publish(competition, Cascade(competition.ruleset, is_full_replay=True, states=latest_states(competition)))
        competition.opened_at = timezone.now()
        competition.former_ids.all().delete()
        competition.final_places.all().delete()
        owe(competition, BEGINNING, _("Reopened"))
        audit.log(actor, "competition.reopened", competition, reason=reason)
