"""Proposing, picking and calling off the time of a match, and sharing contact details to that end.

A change is given the player who acts, and perhaps the `version` of the arrangement that they saw. Doing the same
thing twice changes nothing more.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from league.arrangements.models import Contact
from league.arrangements.queries.people import people_in
from league.arrangements.queries.plans import Plan, is_day, plan_of
from league.arrangements.rules import FURTHEST_AHEAD, LONGEST_PLACE, tidy_times
from league.core import hooks
from league.core.models import Event, Match, Player
from league.core.queries.permissions import can_see, selves_of, with_teams
from league.core.rules.names import tidy_name
from league.core.services import audit
from league.core.services.locks import between_writes, locked, require_open
from league.core.services.validation import check_in_season
from league.infra import outbox
from league.infra.models import Message
from league.infra.rate_limits import Limit
from ratings.errors import NotAllowed, Outdated, Refused

NEWS = "arrangements.news"
PROPOSALS = Limit("proposals", 60, 60 * 60)


def propose_times(
    match: Match, player: Player, times: Collection[datetime], place: str = "", version: int | None = None
) -> None:
    """These replace any that either side had proposed."""
    if len(place := tidy_name(place)) > LONGEST_PLACE or not place.isprintable():
        raise Refused(_("Give the place as plain text of at most %(limit)s characters.") % {"limit": LONGEST_PLACE})
    with between_writes(match.competition):
        match.competition.refresh_from_db()
        plan, times = _own_plan(match, player), tidy_times(times)
        arrangement = plan.arrangement
        if plan.is_own_proposal and (plan.times, arrangement.proposed_place) == (times, place):
            return
        require_arrangeable(plan)
        _require_version(plan, version)
        for moment in times:
            check_time(plan, moment)
        PROPOSALS.spend(player.pk)
        arrangement.proposed_by, arrangement.proposed_times, arrangement.proposed_place = plan.own_entrant, times, place
        _save(plan, player)
        hooks.arranging_changed(plan.match, plan.own_entrant, "propose")


def pick_time(match: Match, player: Player, moment: datetime, actor: audit.Actor, version: int | None = None) -> None:
    with _changing(match, player) as plan:
        arrangement = plan.arrangement
        if plan.is_agreed and plan.starts_at == moment and moment not in plan.times:
            return
        require_arrangeable(plan)
        _require_version(plan, version)
        if not plan.proposer or moment not in arrangement.proposed_times:
            raise Outdated(_("That is not one of the times that are proposed now."))
        if plan.is_own_proposal:
            raise NotAllowed(_("Your side proposed these times, so it is for your opponent to pick one."))
        check_time(plan, moment)
        if not plan.is_agreed:
            arrangement.replaced = None if plan.starts_at == plan.match.round_starts_at else plan.starts_at
        arrangement.agreed_at, arrangement.place = moment, arrangement.proposed_place
        _clear_proposal(plan)
        _set_start(plan, moment, actor)
        _save(plan, player)
        audit.log(actor, "time.agreed", plan.competition, event=plan.match, after={"time": moment})


def drop_proposal(match: Match, player: Player, version: int | None = None) -> None:
    """Take back one's own times, or turn down the other side's. An agreed time stands."""
    with between_writes(match.competition):
        plan = _own_plan(match, player)
        if plan.times:
            _require_version(plan, version)
            _clear_proposal(plan)
            _save(plan, player)
            hooks.arranging_changed(plan.match, plan.own_entrant, "drop")


def call_off(match: Match, player: Player, actor: audit.Actor, version: int | None = None) -> None:
    """The match loses its agreed time, and has whatever date the organisers gave it."""
    with _changing(match, player) as plan:
        if plan.is_waiting and not (plan.is_agreed or plan.is_organisers):
            return
        require_arrangeable(plan)
        _require_version(plan, version)
        arrangement = plan.arrangement
        _set_start(plan, plan.organisers_time, actor)
        arrangement.agreed_at, arrangement.place, arrangement.replaced = None, "", None
        _save(plan, player)
        hooks.arranging_changed(plan.match, plan.own_entrant, "call_off")
        audit.log(actor, "time.called_off", plan.competition, event=plan.match, before={"time": plan.starts_at})


@transaction.atomic
def share_contact(user: User, phone: str, email: str) -> None:
    """With neither, nothing is kept. It is not logged, and the lock keeps it from outliving an anonymising."""
    player = Player.objects.select_for_update(no_key=True).filter(user=user).first()
    if not (phone or email):
        Contact.objects.filter(user=user).delete()
    elif player:
        Contact.objects.update_or_create(user=user, defaults={"player": player, "phone": phone, "email": email})
    else:
        raise Refused(_("Your account is not linked to a player, so you have no opponents to share with."))


def require_arrangeable(plan: Plan) -> None:
    require_open(plan.competition)
    if not plan.is_waiting:
        raise Outdated(_("This match is no longer waiting to be played."))
    if plan.is_organisers:
        raise Refused(_("The organisers decide when this match is played. Ask them if you need another time."))
    if not plan.can_be_arranged:
        raise Refused(_("The deadline for this match has passed. Ask the organisers for more time."))


def check_time(plan: Plan, moment: datetime) -> None:
    if moment <= plan.now:
        raise Refused(_("That time has passed."))
    if moment > plan.now + FURTHEST_AHEAD:
        raise Refused(_("That is more than a year ahead. Check the year."))
    if is_day(moment):
        raise Refused(_("Give a time of day as well. For midnight, write 00:01."))
    if plan.deadline and moment > plan.deadline:
        raise Refused(_("This match has to be played by %(deadline)s.") % {"deadline": _in_words(plan.deadline)})
    check_in_season(plan.competition, moment)


def draft_news(message: Message) -> outbox.Draft | None:
    """Describes the arrangement as it is now, which may not be as it was when the message was posted."""
    match, user = Event.objects.filter(pk=message.subject or 0).first(), message.user
    plan = plan_of(match, selves_of(user)) if match and user and can_see(user, match.competition) else None
    return outbox.Draft({"plan": plan}) if plan and plan.can_be_arranged else None


@contextmanager
def _changing(match: Match, player: Player) -> Iterator[Plan]:
    with locked(match.competition) as match.competition:
        yield _own_plan(match, player)


def _own_plan(match: Match, player: Player) -> Plan:
    if plan := plan_of(match, with_teams(player)):
        return plan
    raise NotAllowed(_("Only the players of a fixture or a challenge can arrange it."))


def _require_version(plan: Plan, version: int | None) -> None:
    if version not in (None, plan.arrangement.version):
        raise Outdated(_("Someone has just changed this match's times, so nothing has been saved. Please look again."))


def _clear_proposal(plan: Plan) -> None:
    plan.arrangement.proposed_by, plan.arrangement.proposed_times, plan.arrangement.proposed_place = None, (), ""


def _set_start(plan: Plan, moment: datetime | None, actor: audit.Actor) -> None:
    if not any(hooks.set_start(plan.match, moment, actor)):
        raise Refused(_("This match cannot be given a time."))


def _save(plan: Plan, player: Player) -> None:
    """Tell everyone else in the match."""
    plan.arrangement.version += 1
    plan.arrangement.save()
    if outbox.is_set_up():
        people = {each.pk for found in people_in(plan.match.player_ids).values() for each in found} - {player.pk}
        # One that has yet to be worded will say the same.
        waiting = Message.objects.filter(subject=plan.match.pk, kind=NEWS, state=Message.State.WAITING).values("user")
        users = User.objects.filter(player__in=people, is_active=True).exclude(pk__in=waiting)
        outbox.post(NEWS, [(user, plan.match.pk) for user in users])


def _in_words(moment: datetime) -> str:
    return date_format(timezone.localtime(moment), "DATETIME_FORMAT")
