"""What keeps the chat in step with the site. A queue that was never pinned costs no query."""

from collections.abc import Sequence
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
from league.queues.models import Lobby, Queue
from league.queues.services.news import LobbyNews, announce_lobbies, queue_changed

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
    if (owed := current_writes()[competition.pk].before.owed_id) and owed != competition.owed_id:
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


@queue_changed.register
def refresh_queue(queue: Queue, lobby_ids: Sequence[int]) -> None:
    posts.refresh(Post.QUEUE, [queue.pk])
    posts.refresh(Post.LOBBY, lobby_ids)


@announce_lobbies.register
def show_lobbies(queue: Queue, news: LobbyNews, ids: Sequence[int]) -> None:
    """A lobby is shown wherever its queue is pinned, and so is its result, even if that was reported on the site."""
    if not (queue.is_followed and ids):
        return
    results = []
    if news == LobbyNews.ENDED:
        finished = queue.lobbies.filter(pk__in=ids, state=Lobby.State.FINISHED, match__isnull=False)
        results = list(finished.values_list("match", flat=True))
    pinned = Channel.objects.filter(
        competition=queue.competition_id or 0, posts__kind=Post.QUEUE, posts__subject=queue.pk
    )
    for channel in pinned.order_by("pk"):
        posts.show(channel, Post.LOBBY, *ids)
        posts.show(channel, Post.RESULT, *results)


@hooks.matches_changed.register
def ask_for_result_again(
    competition: Competition, transition: Transition, changes: hooks.MatchChanges, actor: Actor
) -> None:
    if transition == Transition.WITHDRAW:
        lobbies = Lobby.objects.filter(match__in=[match.pk for _was, match in changes], queue__is_followed=True)
        posts.refresh(Post.LOBBY, list(lobbies.values_list("pk", flat=True)))
