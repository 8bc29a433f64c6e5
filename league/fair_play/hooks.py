"""What fair play adds to the core."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import Exists, OuterRef

from league.core import hooks
from league.core.models import Competition, Event
from league.core.services.history import BulkMatch
from league.fair_play.models import Sanction
from league.fair_play.queries.freezes import freezes_before
from league.fair_play.services import cases, policy
from league.fair_play.services.records import owe_evaluation

hooks.freezes_before.register(freezes_before)
hooks.before_next_season_opens.register(policy.carry_fair_play_over)
hooks.before_season_is_deleted.register(policy.hand_fair_play_back)
hooks.before_merge.register(cases.join_cases)
hooks.after_unmerge.register(cases.separate_cases)


@hooks.flagged_players.register
def sanctioned_players(moment: datetime) -> Exists:
    return Exists(Sanction.objects.filter(player=OuterRef("pk"), ends_at__gt=moment))


@hooks.results_stored.register
def evaluate_players(competition: Competition, matches: Sequence[Event | BulkMatch], *, in_bulk: bool) -> None:
    """History that arrives in bulk can open cases, but penalises nobody."""
    players = (pk for match in matches for side in match.sides for pk in side.players)
    owe_evaluation(competition, players, cases_only=in_bulk)
