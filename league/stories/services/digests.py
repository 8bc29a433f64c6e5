"""The weekly digest: switching it on, sending it, and stopping it."""

from datetime import date, time, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from league.core.models import Competition, Player
from league.core.queries.calendar import end_of
from league.core.queries.permissions import selves_query, takes_part, visible_competitions
from league.core.services import audit
from league.core.services.locks import between_writes
from league.infra import outbox
from league.infra.db.reads import snapshot
from league.infra.models import Job, Message
from league.stories.models import Digest, DigestReader, Week
from league.stories.queries.recaps import entrants_of, week_of, week_recap
from league.stories.services.chronicles import behind

DIGEST = "stories.digest"
SENT_ON_MONDAY_AT = time(9)
MOST_COMPETITIONS = 10
WEEK = timedelta(days=7)


def week_due() -> date:
    """The Monday of the latest week whose digest may be sent, by the site's clock."""
    now = timezone.localtime(timezone=timezone.get_default_timezone())
    is_early = now.weekday() == 0 and now.time() < SENT_ON_MONDAY_AT
    return week_of(now.date()) - (2 if is_early else 1) * WEEK


def switch_digest(competition: Competition, actor: audit.Actor, *, on: bool) -> None:
    """The first one goes out next Monday, and not the moment that it is switched on."""
    with between_writes(competition):
        if on:
            has_changed = Digest.objects.get_or_create(competition=competition, defaults={"last_week": week_due()})[1]
        else:
            has_changed = bool(Digest.objects.filter(competition=competition).delete()[0])
        if has_changed:
            audit.log(actor, "digest.switched_on" if on else "digest.switched_off", competition)


def carry_digest_over(season: Competition, successor: Competition) -> None:
    if Digest.objects.filter(competition=season).exists():
        Digest.objects.create(competition=successor, last_week=week_due())


def wants_digest(user: User) -> bool:
    return not DigestReader.objects.filter(user=user, is_wanted=False).exists()


def choose_digest(user: User, *, wanted: bool) -> None:
    DigestReader.objects.update_or_create(user=user, defaults={"is_wanted": wanted})


def stop_secret(user: User) -> str:
    """It lets whoever has a digest stop it, and do nothing else. A restored backup can reuse an id, but not a time."""
    return salted_hmac(DIGEST, f"{user.pk} {user.date_joined.timestamp()}", algorithm="sha256").hexdigest()[:32]


def send_digests() -> None:
    """Each person gets one message for all their competitions. Weeks missed while the site was down are dropped."""
    monday = week_due()
    is_read = Q(competition__chronicle__read_at__gt=end_of(monday + timedelta(days=6)))
    is_read |= Q(competition__chronicle__state=Job.State.DONE) & ~Q(competition__in=behind())
    for digest in Digest.objects.filter(is_read, last_week__lt=monday).select_related("competition"):
        if Week.objects.filter(competition=digest.competition, monday=monday).exists() and outbox.is_set_up():
            for user in readers_of(digest.competition):
                _post_once(user, monday)
        Digest.objects.filter(pk=digest.pk).update(last_week=monday)


def readers_of(competition: Competition) -> QuerySet[User]:
    """Its players and organisers, apart from those who have stopped the digest or retired."""
    entrants = entrants_of(competition).filter(retired=False)
    plays = Q(player__in=entrants) | Q(player__in=entrants.filter(is_team=True).values("members"))
    people = User.objects.filter(plays & Q(player__retired=False) | Q(pk__in=competition.organisers.values("pk")))
    return people.filter(is_active=True).exclude(pk__in=DigestReader.objects.filter(is_wanted=False).values("user"))


@transaction.atomic
def _post_once(user: User, monday: date) -> None:
    # The timer may be running twice. Only one of them gets to change the row.
    DigestReader.objects.get_or_create(user=user)
    if DigestReader.objects.filter(user=user).exclude(last_week__gte=monday).update(last_week=monday):
        outbox.post(DIGEST, [(user, monday.toordinal())])


def draft_digest(message: Message) -> outbox.Draft | None:
    """It tells only of what the reader may see now."""
    user, monday = message.user, date.fromordinal(message.subject or 1)
    if not (user and user.is_active and wants_digest(user)):
        return None
    with snapshot():
        visible = visible_competitions(user)
        selves = Player.objects.filter(pk__in=selves_query(user), retired=False)
        plays = Exists(selves.filter(takes_part(competition=OuterRef(OuterRef("pk")), player=OuterRef("pk"))))
        theirs = visible.filter(plays | Q(pk__in=user.organised_competitions.values("pk")), digest__isnull=False)
        played = theirs.filter(weeks__monday=monday).order_by("name", "pk")[:MOST_COMPETITIONS]
        weeks = [week_recap(competition, monday, visible) for competition in played]
    stop = reverse("stop-digest", args=[user.pk, stop_secret(user)])
    return outbox.Draft({"weeks": weeks, "stop": stop}) if weeks else None
