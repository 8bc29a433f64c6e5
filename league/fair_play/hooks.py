"""What fair play adds to the core and to other features."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.translation import gettext as _

from league.accounts import services as accounts
from league.core import hooks
from league.core.models import Competition, Event, Player
from league.core.services.history import BulkMatch
from league.fair_play.models import Sanction
from league.fair_play.queries.freezes import freezes_before
from league.fair_play.queries.restrictions import bars_on, restrictions_on
from league.fair_play.services import cases, policy
from league.fair_play.services.records import schedule_evaluation
from league.queues.queries import conduct
from league.reporting.queries import reporters
from league.reporting.queries.reporters import Reporter
from ratings.errors import NotAllowed

hooks.freezes_before.register(freezes_before)
hooks.before_next_season_opens.register(policy.carry_fair_play_over)
hooks.before_season_is_deleted.register(policy.hand_fair_play_back)
hooks.before_merge.register(cases.join_cases)
hooks.after_unmerge.register(cases.separate_cases)


@hooks.flagged_players.register
def sanctioned_players(moment: datetime) -> Exists:
    return Exists(Sanction.objects.filter(player=OuterRef("pk"), ends_at__gt=moment))


conduct.restrictions_on.register(restrictions_on)


@conduct.may_be_restricted.register
def is_sanctioned() -> Exists:
    return Exists(Sanction.objects.in_force().filter(player=OuterRef("pk")))


@accounts.has_record.register
def has_case(player: Player) -> bool:
    return player.fair_play_cases.exists()


@reporters.check_may_play.register
def check_sanctions(competition: Competition, named: Sequence[int], played_at: datetime, reporter: Reporter) -> None:
    """Refuse sanctioned players, without telling an opponent why or for how long.

    Only organisers can backdate past it.
    """
    if reporter.runs(competition):
        bars = [bar for bar in bars_on(competition, named, played_at) if bar.starts_at <= played_at]
    else:
        bars = bars_on(competition, [*named, *reporter.selves[:1]], min(played_at, timezone.now()))
    for bar in bars:
        if bar.player_id in reporter.selves:
            raise NotAllowed(_("A fair play sanction keeps you out of this competition. Your inbox has the notice."))
        raise NotAllowed(_("%(name)s cannot play in this competition at the moment.") % {"name": bar.player})


@hooks.results_stored.register
def evaluate_players(competition: Competition, matches: Sequence[Event | BulkMatch], *, in_bulk: bool) -> None:
    """History that arrives in bulk can open cases, but penalises nobody."""
    players = (pk for match in matches for side in match.sides for pk in side.players)
    schedule_evaluation(competition, players, cases_only=in_bulk)
