"""What challenge ladders add to the core. Other kinds of competition pay no query for it."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from django.contrib.auth.models import User
from django.db.models import OuterRef, Subquery
from django.db.models.expressions import Combinable
from django.utils.translation import gettext as _

from league.challenges.models import Challenge
from league.challenges.queries import is_challenge_ladder, open_challenges
from league.challenges.services import archives, challenges, lists, rungs
from league.challenges.wording import challenge_in_words
from league.core import hooks
from league.core.models import Competition, Event, Match, Player
from league.core.models.event import Transition
from league.core.queries.plans import Errand
from league.core.services.audit import Actor
from league.core.services.entrants import EntryList
from league.core.services.fixtures import Step, as_scheduled
from league.core.services.history import BulkMatch
from league.core.services.locks import current_writes
from ratings.errors import Refused
from ratings.events import Side

hooks.before_merge.register(lists.prepare_merge)


@hooks.entry_list.register
def list_of(competition: Competition) -> EntryList | None:
    return lists.ChallengeList(competition) if is_challenge_ladder(competition) else None


@hooks.fixture_for.register
def accepted_challenge(competition: Competition, sides: Sequence[Side]) -> Match | None:
    return challenges.fixture_between(competition, sides) if is_challenge_ladder(competition) else None


@hooks.plan_facts.register
def challenge_plans() -> dict[str, Combinable]:
    challenge = Challenge.objects.filter(match=OuterRef("pk"))
    return {name: Subquery(challenge.values(name)[:1]) for name in ("starts_at", "due_at")}


@hooks.set_start.register
def time_challenge(match: Match, starts_at: datetime | None, actor: Actor) -> bool:
    return is_challenge_ladder(match.competition) and challenges.arrange(match, starts_at)


@hooks.arranging_changed.register
def follow_arranging(match: Match, entrant: Player, step: Step) -> None:
    if is_challenge_ladder(match.competition):
        challenges.follow_arranging(match, entrant, step)


@hooks.errands_of.register
def challenges_to_answer(user: User | None, selves: Sequence[int], among: Sequence[int]) -> list[Errand]:
    return [errand for _defender, errand in _unanswered(competition__in=among, defender__in=selves)]


@hooks.errands_due.register
def challenges_running_out(since: datetime, until: datetime) -> list[tuple[int, Errand]]:
    return _unanswered(due_at__range=(since, until))


def _unanswered(**lookups: object) -> list[tuple[int, Errand]]:
    waiting = Challenge.objects.filter(state=Challenge.State.WAITING, **lookups)
    errands = []
    for each in waiting.select_related("competition", "challenger", "defender"):
        words, address = (challenge_in_words(each), _("Answer")), each.competition.get_absolute_url()
        errands.append((each.defender_id, Errand("answer_challenge", each.competition, *words, address, each.due_at)))
    return errands


@hooks.check_match.register
def keep_sides(match: Match, was: Match | None) -> None:
    """An open challenge's match is between its two players."""
    if is_challenge_ladder(match.competition) and was and open_challenges(match.competition).filter(match=was).exists():
        match.sides = tuple(as_scheduled(was.sides, match.sides))


@hooks.check_restorable.register
def refuse_unplayed(competition: Competition, matches: Sequence[Match]) -> None:
    if is_challenge_ladder(competition) and any(match.is_scheduled for match in matches):
        raise Refused(_("A match that was never played cannot be restored. Make the challenge again instead."))


@hooks.before_restoring.register
def follow_restored(competition: Competition, matches: Sequence[Match]) -> None:
    if is_challenge_ladder(competition):
        challenges.follow_restored(competition, matches)


@hooks.matches_changed.register
def follow_matches(competition: Competition, transition: Transition, changes: hooks.MatchChanges, actor: Actor) -> None:
    if is_challenge_ladder(competition) and transition in (Transition.VOID, Transition.WITHDRAW):
        challenges.follow_matches(competition, changes, actor)


@hooks.results_stored.register
def end_challenges(competition: Competition, matches: Sequence[Event | BulkMatch], *, in_bulk: bool) -> None:
    if is_challenge_ladder(competition):
        challenges.follow_results(competition, matches)


def start_afresh(competition: Competition, ids: Sequence[int] = ()) -> None:
    if is_challenge_ladder(competition):
        rungs.mark_stale(competition)


hooks.before_events_change.register(start_afresh)
hooks.replay_requested.register(start_afresh)


@hooks.after_events_change.register
def follow_events(competition: Competition, ids: Sequence[int]) -> None:
    if is_challenge_ladder(competition):
        rungs.follow_events(competition, ids)


@hooks.before_write_ends.register
def reconcile(competition: Competition) -> None:
    before = current_writes()[competition.pk].before
    if is_challenge_ladder(before) and not before.ruleset.is_same_kind(competition.ruleset):
        # Only a draft can become another kind.
        competition.list_changes.all().delete()
        competition.rungs.all().delete()
    if is_challenge_ladder(competition):
        lists.reconcile(competition)


@hooks.before_finishing.register
def cancel_open_challenges(competition: Competition, *, is_news: bool) -> None:
    for challenge in open_challenges(competition) if is_challenge_ladder(competition) else ():
        challenges.call_off(challenge, None)


@hooks.after_next_season_opens.register
def inherit_list(season: Competition, successor: Competition, actor: Actor) -> None:
    if is_challenge_ladder(season) and successor.ruleset.is_same_kind(season.ruleset):
        lists.inherit_list(successor, season)


@hooks.player_leaves.register
def leave_lists(player: Player) -> None:
    listed = player.rungs.exclude(rank=None).exclude(competition__status=Competition.Status.FINISHED)
    for rung in listed.select_related("competition").order_by("competition"):
        lists.leave_list(rung.competition, player, challenges.Agent(None))


@hooks.after_unmerge.register
def give_places_back(player: Player) -> None:
    for competition in Competition.objects.filter(pk__in=player.list_changes.values("competition")):
        rungs.mark_stale(competition)


@hooks.export_extras.register
def export_ladder(competition: Competition, players: Mapping[int, int]) -> dict[str, object]:
    return {archives.NAME: archives.export_ladder(competition, players)} if is_challenge_ladder(competition) else {}


@hooks.restore_extras.register
def restore_ladder(
    competition: Competition, extras: Mapping[str, object], players: Sequence[int], events: Sequence[int]
) -> None:
    if is_challenge_ladder(competition) and archives.NAME in extras:
        archives.restore_ladder(competition, extras[archives.NAME], players, events)
