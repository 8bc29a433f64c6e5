"""What people should be reminded of, and who is overdue."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone

from league.arrangements.models import Reminder
from league.arrangements.queries.people import people_in, preferences_of, running
from league.arrangements.queries.plans import Plan, read_plans, still_to_play, unrated
from league.arrangements.rules import BEFORE_DEADLINE, BEFORE_START, SWEPT_UP, Occasion
from league.core import hooks
from league.core.models import Competition, Player
from league.core.queries.calendar import end_of
from league.core.queries.permissions import can_see
from league.core.queries.plans import Errand
from league.infra import outbox
from league.infra.text import hashed

AT_RISK = timedelta(days=7)
"""A match that has no time is chased from this long before its deadline."""
BETWEEN_NUDGES = timedelta(days=1)


class Reach(StrEnum):
    """Whether a message would be sent to someone, or why not."""

    YES = "yes"
    NUDGED = "nudged"
    NO_ACCOUNT = "no_account"
    NO_ADDRESS = "no_address"
    TURNED_OFF = "turned_off"
    NOT_LET_IN = "not_let_in"
    NO_EMAIL = "site_sends_no_email"


class Straggler(NamedTuple):
    player: Player
    plans: list[Plan]
    reach: Reach


def occasion_of(subject: Plan | Errand) -> Occasion | None:
    """A match's start if that is still to come, and otherwise its deadline."""
    if isinstance(subject, Errand):
        topic = hashed(f"{subject.kind} {subject.competition.pk} {subject.address}")
        is_ahead = subject.due_at and subject.due_at > timezone.now()
        return Occasion(topic, subject.due_at, BEFORE_START) if subject.due_at and is_ahead else None
    if subject.starts_at and subject.is_ahead:
        return Occasion(f"start {subject.match.pk}", subject.starts_at, BEFORE_START)
    # One that has just begun is probably being played.
    if subject.deadline and subject.deadline > subject.now and (subject.is_overdue or not subject.starts_at):
        return Occasion(f"deadline {subject.match.pk}", subject.deadline, BEFORE_DEADLINE)
    return None


def coming_up(now: datetime) -> dict[User, list[Occasion]]:
    """For everyone who can be reminded, in a fixed number of queries. It does not ask what they may see."""
    competitions = running(unrated(Competition.objects.all()))
    if not competitions:
        return {}
    until = now + BEFORE_DEADLINE + SWEPT_UP
    ending = [pk for pk, each in competitions.items() if each.ends_on and now < end_of(each.ends_on) <= until]
    is_near = Q(starts_at__range=(now - timedelta(days=2), until)) | Q(due_at__lte=until) | Q(competition__in=ending)
    plans = read_plans(still_to_play(competitions.values()).filter(is_near), competitions)
    subjects: list[tuple[int, Plan | Errand]] = [(pk, plan) for plan in plans for pk in plan.match.player_ids]
    subjects += (each for found in hooks.errands_due(now, until) for each in found)
    people, found = people_in({pk for pk, _subject in subjects}), defaultdict(list)
    for entrant, subject in subjects:
        if occasion := occasion_of(subject):
            for person in people[entrant]:
                if person.user and reach_of(person) == Reach.YES:
                    found[person.user].append(occasion)
    return found


def reach_of(person: Player) -> Reach:
    if not outbox.is_set_up():
        return Reach.NO_EMAIL
    if not (person.user and person.user.is_active):
        return Reach.NO_ACCOUNT
    if not outbox.reaches(person.user):
        return Reach.NO_ADDRESS
    return Reach.YES if preferences_of(person.user).wants_reminders else Reach.TURNED_OFF


def needs_chasing(plan: Plan) -> bool:
    is_at_risk = plan.deadline and plan.deadline - plan.now <= AT_RISK
    return plan.is_overdue or bool(is_at_risk and plan.can_be_arranged and not plan.starts_at)


def overdue_in(competition: Competition) -> list[Plan]:
    """Matches whose time has passed without a result, and those that have no time as their deadline nears."""
    now, matches = timezone.now(), still_to_play([competition])
    if not (competition.ends_on and competition.ends_on <= timezone.localdate(now + AT_RISK)):
        matches = matches.filter(Q(starts_at__lt=now) | Q(due_at__lte=now + AT_RISK))
    return list(filter(needs_chasing, read_plans(matches, {competition.pk: competition})))


def nudge_topic(competition: Competition) -> str:
    return f"competition {competition.pk}"


def stragglers(competition: Competition, plans: Sequence[Plan]) -> list[Straggler]:
    """The people in those matches, by name."""
    people, owing = people_in({pk for plan in plans for pk in plan.match.player_ids}), defaultdict(list)
    for plan in plans:
        for person in {person for entrant in _holding_up(plan) for person in people[entrant.pk]}:
            owing[person].append(plan)
    lately = Reminder.objects.filter(is_nudge=True, sent_at__gt=timezone.now() - BETWEEN_NUDGES)
    nudged = set(lately.filter(topic=nudge_topic(competition)).values_list("user", flat=True))

    def reach(person: Player) -> Reach:
        if (found := reach_of(person)) != Reach.YES or not person.user:
            return found
        if person.user_id in nudged:
            return Reach.NUDGED
        return Reach.YES if competition.is_public or can_see(person.user, competition) else Reach.NOT_LET_IN

    return [Straggler(each, owing[each], reach(each)) for each in sorted(owing, key=lambda each: each.key)]


def _holding_up(plan: Plan) -> Iterator[Player]:
    """A side whose proposal awaits an answer has done its part."""
    waiting = plan.side_of([plan.arrangement.proposed_by_id]) if plan.times else None
    return (each for index, side in enumerate(plan.sides) if index != waiting for each in side)
