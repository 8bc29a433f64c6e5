"""Tying a channel to a competition. Everyone in the channel can then see that competition, and play in it."""

import re

from django.db import transaction
from django.utils.translation import gettext as _

from league.accounts.models import Invitation
from league.chat.models import LONGEST_ID, Channel
from league.core.models import AuditEntry, Competition
from league.core.queries.competitions import earlier_seasons
from league.core.services import audit
from league.core.services.locks import require_unfinished
from league.core.services.validation import require_staff
from ratings.errors import Refused


def tying_warning(competition: Competition) -> str:
    """What an organiser must be told before they tie a channel."""
    return _(
        "Everyone in the channel will see the players, results and standings of %(name)s and of its later seasons, "
        "even if it is private. They can also play in it."
    ) % {"name": competition}


@transaction.atomic
def tie_channel(competition: Competition, platform: str, workspace: str, uid: str, actor: audit.Actor) -> Channel:
    """Tying it again switches it back on. To take it from another competition, the actor must organise that too."""
    for each in workspace, uid:
        if not re.fullmatch(rf"[\w-]{{1,{LONGEST_ID}}}", each, re.ASCII):
            raise Refused(
                _("“%(text)s” is not an id. Copy the id, which has only letters and digits.") % {"text": each}
            )
    require_unfinished(competition)
    channel, _is_new = Channel.objects.select_for_update().get_or_create(
        platform=platform, workspace=workspace, uid=uid, defaults={"competition": competition}
    )
    if actor:
        require_staff(actor, competition)
        require_staff(actor, channel.competition)
    if channel.competition != competition:
        _show_members_out(channel)
        channel.posts.all().delete()
        channel.claims.all().delete()
    channel.competition, channel.tied_by, channel.active, channel.trouble = competition, actor, True, ""
    channel.save()
    audit.log(actor, "chat.tied", competition, after={"name": str(channel)})
    return channel


@transaction.atomic
def untie_channel(channel: Channel, actor: audit.Actor) -> None:
    if actor:
        require_staff(actor, channel.competition)
    audit.log(actor, "chat.untied", channel.competition, before={"name": str(channel)})
    _show_members_out(channel)
    channel.delete()


def _show_members_out(channel: Channel) -> None:
    """With its last channel, a competition loses the guests whom only a chat had let in."""
    competition = channel.competition
    if not Channel.objects.filter(competition=competition).exclude(pk=channel.pk).exists():
        seasons = [competition, *earlier_seasons(competition)]
        admitted = AuditEntry.objects.filter(competition__in=seasons, action="chat.admitted").values("actor")
        invited = Invitation.objects.filter(competition__in=seasons, accepted_by__isnull=False).values("accepted_by")
        competition.guests.remove(*competition.guests.filter(pk__in=admitted).exclude(pk__in=invited))


def follow_season(season: Competition, successor: Competition) -> None:
    Channel.objects.filter(competition=season).update(competition=successor)
