"""Keeping a Discord server's voice channels and tier roles in step with the site.

Each pass compares what there should be with what the site has made. It therefore needs no word of corrections, and
catches up after an outage. It only ever changes what the site made itself.
"""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from league.chat.models import Channel, Furnishing, Member, PlatformName
from league.chat.platforms.discord import Discord, MemberGone, RoleGone
from league.chat.rules.messages import Gone, PlatformError, TryLater
from league.core.models import Competition
from league.core.queries.competitions import cached_by_revision
from league.core.queries.standings import Standings
from league.infra.languages import in_language
from league.infra.text import hashed
from league.queues.models import Lobby, Seat

logger = logging.getLogger(__name__)

VOICE, ROLE, HOLDER = "voice", "role", "holder"
VOICE_CHANNEL_TYPE = 2
PAUSE_WHEN_DOWN = timedelta(seconds=15)
PAUSE_WHEN_REFUSED = timedelta(minutes=2)
PAUSE_FOR_ABSENT_MEMBER = timedelta(hours=1)

paused_until: dict[tuple[str, str], datetime] = {}


def furnish_servers() -> None:
    channels = Channel.objects.filter(platform=PlatformName.DISCORD, active=True).select_related("competition")
    wanting = list(channels.exclude(voice_channels=False, tier_roles=False).order_by("pk"))
    furnished = Furnishing.objects.filter(kind__in=(VOICE, ROLE)).values_list("workspace", flat=True).distinct()
    # This site may be a restored copy, and what stands on those servers is then the original's.
    switched_off = set(Channel.objects.filter(active=False).values_list("workspace", flat=True))
    for uid in {*furnished, *(channel.workspace for channel in wanting)} - switched_off:
        server = Server(uid, [channel for channel in wanting if channel.workspace == uid])
        unless_paused((uid, VOICE), server.keep_voice_channels)
        unless_paused((uid, ROLE), server.keep_roles)


def unless_paused(key: tuple[str, str], work: Callable[[], object]) -> None:
    if _is_paused(key):
        return
    try:
        work()
    except TryLater as error:
        paused_until[key] = timezone.now() + (timedelta(seconds=error.seconds) if error.seconds else PAUSE_WHEN_DOWN)
    except PlatformError as error:
        logger.warning("Discord could not be brought up to date (%s): %s", " ".join(key).strip(), error)
        paused_until[key] = timezone.now() + PAUSE_WHEN_REFUSED


def _is_paused(key: tuple[str, str]) -> bool:
    return key in paused_until and paused_until[key] > timezone.now()


class Server:
    def __init__(self, uid: str, channels: Sequence[Channel]) -> None:
        self.uid, self.channels, self.discord = uid, channels, Discord()

    def keep_voice_channels(self) -> None:
        homes = {channel.competition_id: channel for channel in self.channels if channel.voice_channels}
        playing = Lobby.objects.filter(ended_at=None, state=Lobby.State.PLAYING, queue__competition__in=homes)
        teams = Seat.objects.filter(lobby__in=playing).values_list("lobby", "side", "lobby__queue__competition")
        wanted = {f"{team[0]}:{team[1]}": team for team in sorted(set(teams))}
        made = self._made(VOICE)
        for key in made.keys() - wanted:
            self._remove(VOICE, key, f"channels/{made[key]}")
        for key, (lobby, side, competition) in wanted.items():
            if key not in made:
                category = self.discord.call("GET", f"channels/{homes[competition].uid}").get("parent_id")
                with in_language():
                    name = _("Lobby %(lobby)s, team %(team)s") % {"lobby": lobby, "team": side + 1}
                body = {"name": name, "type": VOICE_CHANNEL_TYPE, "parent_id": category}
                self._make(VOICE, key, f"guilds/{self.uid}/channels", body, "channels")

    def keep_roles(self) -> None:
        # Roles are known by the channel, which stays the same from season to season.
        ladders = {each.competition: each.pk for each in reversed(self.channels) if each.tier_roles}
        ladders = {competition: channel for competition, channel in ladders.items() if competition.is_rated}
        wanted = {f"{channel}:{tier.name}": tier.name for each, channel in ladders.items() for tier in each.tiers[::-1]}
        address, roles = f"guilds/{self.uid}/roles", self._made(ROLE)
        for key in roles.keys() - wanted:
            self._remove(ROLE, key, f"{address}/{roles[key]}")
        for key, name in wanted.items():
            if key not in roles:
                self._make(ROLE, key, address, {"name": name, "permissions": 0}, address)
        roles = self._made(ROLE)
        self._rows(HOLDER).exclude(outside_id__in=roles.values()).delete()
        self._hand_out(
            {
                f"{uid}:{roles[f'{channel}:{tier}']}"
                for competition, channel in ladders.items()
                for uid, tier in _tiers_by_member(competition).items()
            }
        )

    def _hand_out(self, wanted: set[str]) -> None:
        held = self._made(HOLDER).keys()
        for key in [*(held - wanted), *sorted(wanted - held)]:
            member, role = key.split(":")
            if key in wanted and _is_paused((self.uid, member)):
                continue
            try:
                self.discord.call(
                    "PUT" if key in wanted else "DELETE", f"guilds/{self.uid}/members/{member}/roles/{role}"
                )
            except RoleGone:
                # The next pass makes it again.
                self._rows(ROLE).filter(outside_id=role).delete()
                return
            except MemberGone:
                paused_until[self.uid, member] = timezone.now() + PAUSE_FOR_ABSENT_MEMBER
                self._rows(HOLDER).filter(key=key).delete()
                continue
            if key in wanted:
                Furnishing.objects.get_or_create(workspace=self.uid, kind=HOLDER, key=key, outside_id=role)
            else:
                self._rows(HOLDER).filter(key=key).delete()

    def _rows(self, kind: str) -> QuerySet[Furnishing]:
        return Furnishing.objects.filter(workspace=self.uid, kind=kind)

    def _made(self, kind: str) -> dict[str, str]:
        return dict(self._rows(kind).values_list("key", "outside_id"))

    def _make(self, kind: str, key: str, address: str, body: object, found_under: str) -> None:
        made = {"outside_id": self.discord.call("POST", address, body)["id"]}
        if not Furnishing.objects.get_or_create(workspace=self.uid, kind=kind, key=key, defaults=made)[1]:
            # Another worker made one at the same moment.
            self.discord.call("DELETE", f"{found_under}/{made['outside_id']}")

    def _remove(self, kind: str, key: str, address: str) -> None:
        with suppress(Gone):
            self.discord.call("DELETE", address)
        self._rows(kind).filter(key=key).delete()


def _tiers_by_member(competition: Competition) -> dict[str, str]:
    members = Member.objects.filter(platform=PlatformName.DISCORD, user__player__isnull=False)
    players = list(members.order_by("pk").values_list("uid", "user__player"))

    def read() -> dict[str, str]:
        rows = Standings(competition).of(members.values_list("user__player", flat=True))
        return {uid: tier.name for uid, player in players if player in rows and (tier := rows[player].tier)}

    return cached_by_revision(competition, read, "tier roles", hashed(repr(players)))
