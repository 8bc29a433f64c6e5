"""A challenge, from being made until it is played, forfeited or called off."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from league.challenges.models import Challenge, ListState
from league.challenges.queries import CurrentList, challenges_of, is_challenge_ladder, open_challenges, settings_of
from league.challenges.services import rungs
from league.challenges.wording import challenge_in_words, too_late
from league.core.models import Competition, Event, Match, Player
from league.core.models.event import Transition
from league.core.queries.competitions import offered_outcomes
from league.core.queries.permissions import can_see
from league.core.rules.results import LONGEST_BACKDATING
from league.core.services import audit
from league.core.services.fixtures import Step, delete_scheduled, move_scheduled, schedule_matches, scheduled_match
from league.core.services.history import BulkMatch
from league.core.services.locks import locked, require_open
from league.core.services.matches import Result, edit_match
from league.core.services.rules import forfeit_outcome
from league.core.services.validation import check_in_season
from league.features import Hook
from league.infra import outbox
from league.infra.models import Message
from league.infra.rate_limits import Limit
from ratings.errors import NotAllowed, Outdated, Refused
from ratings.events import Side, players_of

State = Challenge.State
NEWS = "challenges.news"
CHALLENGES = Limit("challenges", 20, 60 * 60)
LONGEST_EXTENSION = timedelta(days=366)
TIME_TO_ANSWER = timedelta(days=1)


@Hook
def challenge_changed(challenge: Challenge) -> None:
    """It has been made, answered, extended or ended."""


class Agent(NamedTuple):
    """Who is acting."""

    user: audit.Actor
    selves: Collection[int] | None = None
    """The entrants for whom they speak. `None` is an organiser, who speaks for all."""

    @property
    def is_organiser(self) -> bool:
        return self.selves is None

    def require(self, player: Player) -> None:
        if self.selves is not None and player.pk not in self.selves:
            raise NotAllowed(_("Only %(name)s or an organiser can do that.") % {"name": player})


def require_challenge_ladder(competition: Competition) -> None:
    if not is_challenge_ladder(competition):
        raise Refused(_("%(name)s is not a challenge ladder.") % {"name": competition})


def make_challenge(competition: Competition, challenger: Player, defender: Player, agent: Agent) -> Challenge:
    """Making one that is open already changes nothing, and returns it."""
    agent.require(challenger)
    if not agent.is_organiser:
        CHALLENGES.spend(challenger.pk)
    with locked(competition) as competition:
        require_challenge_ladder(competition)
        require_open(competition)
        if same := open_challenges(competition).filter(challenger=challenger, defender=defender).first():
            return same
        _require_in_season(competition)
        rungs.refresh(competition)
        _check_challenge(CurrentList(competition), challenger, defender)
        ListState.objects.get_or_create(competition=competition)
        due_at = _in_days(settings_of(competition).days_to_accept)
        challenge = Challenge(
            competition=competition, challenger=challenger, defender=defender, made_at=timezone.now(), due_at=due_at
        )
        # An organiser or a bot that speaks for the challenger can speak for the other player too.
        is_in_person = not agent.is_organiser and agent.user in set(_accounts_of([challenger.pk]))
        challenge.is_excused = is_in_person and not _accounts_of([defender.pk]).exists()
        _announce(challenge, "challenge.made", agent.user)
    return challenge


def _accounts_of(entrants: Collection[int]) -> QuerySet[User]:
    members = Player.objects.filter(Q(pk__in=entrants) | Q(teams__in=entrants))
    return User.objects.filter(player__in=members, is_active=True)


def _require_in_season(competition: Competition) -> None:
    try:
        check_in_season(competition, timezone.now())
    except Refused:
        raise Refused(_("Challenges can be made only between the season's first and last days.")) from None


def _check_challenge(current_list: CurrentList, challenger: Player, defender: Player) -> None:
    for player in challenger, defender:
        if player.pk not in current_list.places:
            raise Refused(_("%(name)s is not in this list.") % {"name": player})
        if player.pk in current_list.busy:
            raise Outdated(_("%(name)s has an open challenge already.") % {"name": player})
        if current_list.places[player.pk].away_until:
            raise Refused(_("%(name)s is on holiday.") % {"name": player})
    if defender.pk not in current_list.ladder.within_reach(challenger.pk):
        message = _("%(name)s is out of reach. A challenge can go only upwards, by at most %(reach)s.")
        raise Refused(message % {"name": defender, "reach": current_list.ladder.settings.reach})


@contextmanager
def _reloaded(challenge: Challenge, *states: str) -> Iterator[Challenge]:
    """Take the lock, and refuse unless the challenge is still in one of these states, without a result."""
    with locked(challenge.competition) as competition:
        challenge = challenges_of(competition).get(pk=challenge.pk)
        if challenge.state not in states:
            raise Outdated(too_late(challenge))
        if challenge.has_result:
            raise Outdated(_("A result has been reported for this challenge. It has to be settled first."))
        require_open(competition)
        yield challenge


def accept_challenge(challenge: Challenge, agent: Agent) -> Challenge:
    """It can be accepted late, for as long as the timer has not made it a forfeit."""
    agent.require(challenge.defender)
    with _reloaded(challenge, State.WAITING) as challenge:
        _schedule(challenge)
        challenge.is_excused = False
        challenge.state, challenge.due_at = State.ACCEPTED, _in_days(settings_of(challenge.competition).days_to_play)
        _announce(challenge, "challenge.accepted", agent.user)
    return challenge


def decline_challenge(challenge: Challenge, agent: Agent) -> Challenge:
    agent.require(challenge.defender)
    with _reloaded(challenge, State.WAITING) as challenge:
        forfeit(challenge, State.DECLINED, agent.user)
    return challenge


def withdraw_challenge(challenge: Challenge, agent: Agent) -> Challenge:
    agent.require(challenge.challenger)
    with _reloaded(challenge, *Challenge.OPEN) as challenge:
        call_off(challenge, agent.user, State.WITHDRAWN)
    return challenge


def cancel_challenge(challenge: Challenge, actor: audit.Actor) -> Challenge:
    with _reloaded(challenge, *Challenge.OPEN) as challenge:
        call_off(challenge, actor)
    return challenge


def extend_challenge(challenge: Challenge, until: datetime, actor: audit.Actor) -> Challenge:
    with _reloaded(challenge, *Challenge.OPEN) as challenge:
        if not timezone.now() < until <= timezone.now() + LONGEST_EXTENSION:
            raise Refused(_("The new deadline must be in the next 12 months."))
        if until != challenge.due_at:
            challenge.due_at = until
            _announce(challenge, "challenge.extended", actor)
    return challenge


def arrange(match: Match, starts_at: datetime | None) -> bool:
    """Keep the time that its players agreed, if this is a challenge's match."""
    with locked(match.competition) as competition:
        if not (challenge := open_challenges(competition).filter(match=match).first()):
            return False
        if starts_at and challenge.due_at and starts_at > challenge.due_at:
            raise Refused(_("That is after the challenge's deadline. An organiser can extend it."))
        challenge.starts_at = starts_at
        challenge.is_excused |= bool(starts_at)
        challenge.save()
        move_scheduled([match.pk], starts_at or timezone.now())
    return True


def follow_arranging(match: Match, entrant: Player, step: Step) -> None:
    """Note who is holding the match up: whoever was last offered times, or last said no."""
    with locked(match.competition) as competition:
        challenge, now = open_challenges(competition).filter(match=match).first(), timezone.now()
        if not (challenge and challenge.due_at) or (challenge.starts_at and challenge.starts_at > now):
            return
        # Times that are offered at the last minute neither save a place nor win one.
        if step == "call_off" or now + TIME_TO_ANSWER <= challenge.due_at:
            challenge.is_excused = (entrant == challenge.defender) == (step == "propose")
            challenge.save()


def run_out(challenge: Challenge) -> None:
    """Its deadline has passed. Needs the lock."""
    if challenge.is_excused:
        call_off(challenge, None, State.LAPSED)
    else:
        forfeit(challenge, State.UNANSWERED if challenge.is_waiting else State.UNPLAYED, None)


def forfeit(challenge: Challenge, state: str, actor: audit.Actor) -> None:
    """The challenger wins, in a match like any other, which can be contested, corrected or voided. Needs the lock."""
    match = Match.objects.filter(pk=challenge.match_id or 0).first() or _schedule(challenge)
    challenge.state, challenge.due_at = state, None
    _announce(challenge, f"challenge.{state}", actor)
    outcome = forfeit_outcome(challenge.competition, actor)
    sides = [Side(side.players, 1 if challenge.challenger_id in side.players else 2) for side in match.sides]
    edit_match(match, Result(sides, timezone.now(), outcome), actor, "", Transition.FORFEIT, "match.forfeited")


def call_off(challenge: Challenge, actor: audit.Actor, state: str = State.CANCELLED) -> None:
    """Nobody moves. Needs the lock."""
    if challenge.match_id and delete_scheduled([challenge.match_id]):
        challenge.match = None
    challenge.state, challenge.due_at = state, None
    _announce(challenge, f"challenge.{state}", actor)


def fixture_between(competition: Competition, sides: Sequence[Side]) -> Match | None:
    players = players_of(sides)
    theirs = open_challenges(competition).filter(challenger__in=players, defender__in=players)
    return Match.objects.filter(pk__in=theirs.values("match"), status=Event.Status.SCHEDULED).first()


def follow_results(competition: Competition, matches: Sequence[Event | BulkMatch]) -> None:
    """A final result ends the challenge between its players, whether or not that was accepted."""
    challenges = {frozenset(each.player_ids): each for each in open_challenges(competition)}
    for match in matches if challenges else ():
        players, pk = frozenset(players_of(match.sides)), match.pk if isinstance(match, Event) else None
        if not (challenge := challenges.get(players)):
            continue
        is_its_own = pk is not None and pk == challenge.match_id
        if match.at >= challenge.made_at - (LONGEST_BACKDATING if is_its_own else timedelta()):
            replaced = None if is_its_own else challenge.match_id
            challenge.state, challenge.due_at, challenge.match_id = State.PLAYED, None, pk
            challenges.pop(players).save()
            challenge_changed(challenge)
            delete_scheduled([replaced] if replaced else [])
        elif is_its_own:
            # An organiser has entered an old match between the same two, so this one is still to be played.
            _schedule(challenge)
            challenge.save()


def follow_matches(competition: Competition, changes: Sequence[tuple[Match | None, Match]], actor: audit.Actor) -> None:
    """Voiding a challenge's match cancels it. If only a report of it falls away, there is time to play it again."""
    by_match = {each.match_id: each for each in open_challenges(competition)}
    for was, match in changes:
        if not (was and (challenge := by_match.get(match.pk))):
            continue
        if was.is_scheduled and match.is_void:
            call_off(challenge, actor)
        elif was.status in Event.UNSETTLED and (match.is_void or match.is_scheduled):
            if match.is_void:
                _schedule(challenge)
            give_time(challenge, _in_days(settings_of(competition).days_to_accept))


def follow_restored(competition: Competition, matches: Sequence[Match]) -> None:
    """A report that is restored takes the place of the match that was scheduled in its stead."""
    for match in matches:
        fixture = fixture_between(competition, match.sides) if match.status in Event.UNSETTLED else None
        theirs = open_challenges(competition).filter(match=fixture, made_at__lte=match.at + LONGEST_BACKDATING)
        if fixture and theirs.update(match=match):
            delete_scheduled([fixture.pk])


def give_time(challenge: Challenge, until: datetime) -> None:
    challenge.due_at = max(challenge.due_at or until, until)
    challenge.save()


def _schedule(challenge: Challenge) -> Match:
    competition, line_ups = challenge.competition, [[pk] for pk in challenge.player_ids]
    match = scheduled_match(competition, line_ups, timezone.now(), offered_outcomes(competition)[0].id)
    schedule_matches(competition, [match])
    challenge.match, challenge.starts_at = match, None
    return match


def _in_days(days: int) -> datetime:
    return timezone.now() + timedelta(days=days)


def _announce(challenge: Challenge, action: str, actor: audit.Actor) -> None:
    """Save it, log it, and tell those who did not do it themselves."""
    challenge.save()
    challenge_changed(challenge)
    facts = {"player": challenge.challenger_id, "opponent": challenge.defender_id}
    audit.log(actor, action, challenge.competition, after=facts)
    if outbox.is_set_up():
        # One that has yet to be worded will say the same.
        waiting = Message.objects.filter(subject=challenge.pk, kind=NEWS, state=Message.State.WAITING).values("user")
        users = _accounts_of(challenge.player_ids).exclude(pk__in=waiting)
        outbox.post(NEWS, [(user, challenge.pk) for user in users if user != actor])


def draft_news(message: Message) -> outbox.Draft | None:
    """Describes the challenge as it is now."""
    challenge = Challenge.objects.filter(pk=message.subject or 0).exclude(state=State.PLAYED).first()
    if not (challenge and message.user and can_see(message.user, challenge.competition)):
        return None
    return outbox.Draft({"challenge": challenge, "news": challenge_in_words(challenge)})
