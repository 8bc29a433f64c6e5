"""Sending reminders and an organiser's nudges, and replacing the address of someone's calendar."""

import secrets
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from league.arrangements.models import Preferences, Reminder
from league.arrangements.queries import reminders
from league.arrangements.queries.calendars import opt_out_secret, own_calendar_secret
from league.arrangements.queries.people import agenda_of, preferences_of
from league.arrangements.queries.plans import Plan
from league.arrangements.queries.reminders import Reach, Straggler, occasion_of
from league.arrangements.rules import Occasion, Told, worth_telling
from league.core.models import Competition
from league.core.queries.plans import Errand
from league.core.services import audit
from league.core.services.locks import between_writes, require_open
from league.infra import outbox
from league.infra.models import Message
from ratings.errors import Outdated

REMINDER, NUDGE = "arrangements.reminder", "arrangements.nudge"
KEPT_FOR = timedelta(days=7)


def send_reminders() -> None:
    """Each person gets one message. Only what is still to come counts, so nothing piles up while the site is down."""
    now = timezone.now().replace(microsecond=0)
    if not (outbox.is_set_up() and (coming := reminders.coming_up(now))):
        return
    told = _told(Reminder.objects.all())
    for user, occasions in coming.items():
        if worth_telling(occasions, told[user.pk], now):
            _remind(user, occasions, now)


def nudge(competition: Competition, actor: audit.Actor) -> list[Straggler]:
    """Returns everyone who is overdue. Nobody is nudged twice in a day."""
    with between_writes(competition):
        competition.refresh_from_db()
        require_open(competition)
        found = reminders.stragglers(competition, reminders.overdue_in(competition))
        users = [each.player.user for each in found if each.reach == Reach.YES and each.player.user]
        now, topic = timezone.now(), reminders.nudge_topic(competition)
        _note([Reminder(user=user, is_nudge=True, topic=topic, moment=now, sent_at=now) for user in users])
        outbox.post(NUDGE, [(user, competition.pk) for user in users])
        if users:
            audit.log(actor, "players.nudged", competition, after={"people": len(users)})
    return found


def set_reminders(user: User, *, wanted: bool) -> None:
    Preferences.objects.update_or_create(user=user, defaults={"wants_reminders": wanted})


@transaction.atomic
def replace_own_calendar(user: User, seen: str) -> None:
    """Replace the secret only if it is still the one `seen`, so that a resent form does not break the new address."""
    preferences, _is_new = Preferences.objects.select_for_update().get_or_create(user=user)
    if seen != own_calendar_secret(preferences.user):
        raise Outdated(_("That address had been replaced already. This is the one that works."))
    preferences.calendar_salt = secrets.token_hex(16)
    preferences.save()


def clear_old_reminders() -> None:
    Reminder.objects.filter(moment__lt=timezone.now() - KEPT_FOR).delete()


def draft_reminder(message: Message) -> outbox.Draft | None:
    """Leaves out what has been played or has passed since the message was posted, and what they may not see."""
    if not (user := _listening(message)):
        return None
    noted = Reminder.objects.filter(
        user=user, is_nudge=False, sent_at=datetime.fromtimestamp(message.subject or 0, UTC)
    )
    topics, agenda = set(noted.values_list("topic", flat=True)), agenda_of(user)

    def is_covered(subject: Plan | Errand) -> bool:
        return bool((occasion := occasion_of(subject)) and occasion.topic in topics)

    return _draft(user, list(filter(is_covered, agenda.plans)), list(filter(is_covered, agenda.errands)))


def draft_nudge(message: Message) -> outbox.Draft | None:
    if not (user := _listening(message)):
        return None
    theirs = (each for each in agenda_of(user).plans if each.competition.pk == message.subject)
    return _draft(user, list(filter(reminders.needs_chasing, theirs)))


@transaction.atomic
def _remind(user: User, occasions: Sequence[Occasion], now: datetime) -> None:
    # The timer may be running twice.
    if not User.objects.select_for_update(no_key=True).filter(pk=user.pk).values_list("pk"):
        return
    if owed := worth_telling(occasions, _told(Reminder.objects.filter(user=user))[user.pk], now):
        _note([Reminder(user=user, topic=each.topic, moment=each.moment, sent_at=now) for each in {*owed}])
        outbox.post(REMINDER, [(user, int(now.timestamp()))])


def _told(rows: QuerySet[Reminder]) -> defaultdict[int, dict[str, Told]]:
    told: defaultdict[int, dict[str, Told]] = defaultdict(dict)
    for user, topic, moment, sent_at in rows.filter(is_nudge=False).values_list("user", "topic", "moment", "sent_at"):
        told[user][topic] = Told(moment, sent_at)
    return told


def _note(rows: Collection[Reminder]) -> None:
    Reminder.objects.bulk_create(
        rows, update_conflicts=True, update_fields=["moment", "sent_at"], unique_fields=["user", "is_nudge", "topic"]
    )


def _listening(message: Message) -> User | None:
    return message.user if message.user and preferences_of(message.user).wants_reminders else None


def _draft(user: User, plans: Sequence[Plan], errands: Sequence[Errand] = ()) -> outbox.Draft | None:
    opt_out = reverse("stop-reminders", args=[user.pk, opt_out_secret(user)])
    return outbox.Draft({"plans": plans, "errands": errands, "opt_out": opt_out}) if plans or errands else None
