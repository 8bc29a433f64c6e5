"""What keeps the chat in step with the site."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.challenges.models import Challenge
from league.challenges.services.challenges import challenge_changed
from league.chat.models import Channel, Delivery, Post
from league.chat.platforms import platform_named
from league.chat.services import direct_messages, posts
from league.chat.services.channels import follow_season
from league.chat.services.members import forget_account
from league.core import hooks
from league.core.models import Competition, Recalculation
from league.core.models.event import Transition
from league.core.services.audit import Actor
from league.core.services.locks import current_writes
from league.core.services.unsent_messages import Unsent
from league.infra import outbox
from league.infra.models import JobQuerySet, Message

STILL_READ = timedelta(days=1)


@hooks.matches_changed.register
def follow_results(competition: Competition, transition: Transition, changes: hooks.MatchChanges, actor: Actor) -> None:
    posts.refresh(Post.RESULT, [match.pk for was, match in changes if was])


@challenge_changed.register
def follow_challenge(challenge: Challenge) -> None:
    posts.refresh(Post.CHALLENGE, [challenge.pk])


@hooks.before_write_ends.register
def follow_recalculation(competition: Competition) -> None:
    """Give their numbers to the messages that were worded meanwhile, and check those that people may still read."""
    if (owed := current_writes()[competition.pk].before.owed_id) and not competition.recalculating:
        began = Recalculation.objects.filter(pk=owed).values("created_at")
        is_due = Q(worded_at__gte=began) | Q(worded_at__gte=timezone.now() - STILL_READ) | Q(delivery__isnull=False)
        is_rated_here = Q(channel__competition=competition) | Q(channel__competition__counts_for__isnull=False)
        found = Post.objects.filter(is_due, is_rated_here, kind=Post.RESULT)
        posts.refresh(Post.RESULT, list(found.values_list("subject", flat=True)))


@hooks.after_next_season_opens.register
def move_channels_on(season: Competition, successor: Competition, actor: Actor) -> None:
    """Unless it turns private: the channels were chosen for public news."""
    if successor.is_public or not season.is_public:
        follow_season(season, successor)


@hooks.before_season_is_deleted.register
def move_channels_back(season: Competition, heir: Competition) -> None:
    if heir.is_public or not season.is_public:
        follow_season(season, heir)


@hooks.account_anonymised.register
def forget_member(account: User) -> None:
    forget_account(account)


@hooks.restored_elsewhere.register
def switch_channels_off() -> int:
    return Channel.objects.filter(active=True).update(active=False)


@outbox.more_channels.register
def reach_members() -> dict[str, outbox.Channel]:
    return {direct_messages.NAME: direct_messages.DirectMessages(platform_named)}


@hooks.unsent_messages.register
def unsent_posts() -> list[Unsent]:
    found, failed = [], Delivery.objects.failed()
    for channel in Channel.objects.filter(pk__in=failed.values("channel")).order_by("pk"):
        jobs = failed.filter(channel=channel)
        if total := Post.objects.filter(delivery__in=jobs).count():
            is_off = _("The channel “%(name)s” is switched off. Switch it on first.") % {"name": channel}
            found.append(_unsent(f"chat-{channel.pk}", str(channel), jobs, total, "" if channel.active else is_off))
    direct = Message.objects.failed().filter(channel=direct_messages.NAME)
    if total := direct.count():
        found.append(_unsent(direct_messages.NAME, _("Direct messages"), direct, total))
    return found


def _unsent(key: str, name: str, jobs: JobQuerySet, total: int, obstacle: str = "") -> Unsent:
    summary = ngettext(
        "%(count)s chat message was not sent (%(name)s).", "%(count)s chat messages were not sent (%(name)s).", total
    ) % {"count": total, "name": name}
    return Unsent(key, name, jobs, total, summary, jobs.latest("due_at").error, obstacle)
