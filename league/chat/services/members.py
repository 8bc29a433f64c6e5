"""Who is who. Every member of a chat acts as an account, so the usual services check what they may do.

A newcomer gets a player and a *stand-in*: an account with no password or address, to which nobody can sign in. Only
signing in on the site links a member to any other account, and so to an organiser's rights.
"""

import secrets
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib.auth.models import User
from django.core import signing
from django.db import IntegrityError, transaction
from django.db.models import ManyToOneRel, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from league.accounts.models import Invitation
from league.accounts.services import accept_invitation, create_own_player, has_record, invite
from league.chat.models import Channel, Claim, Member, Post
from league.chat.rules.messages import Person
from league.chat.services import posts
from league.core.models import Competition, ExternalId, Player
from league.core.models.player import STAND_IN, is_stand_in
from league.core.queries.permissions import can_see, player_of
from league.core.queries.roster import plain_search, players_named
from league.core.rules.names import LINE_UP_SEPARATOR, MAX_NAME_LENGTH, name_key, tidy_name
from league.core.services import audit
from league.core.services.players import delete_player, save_player
from league.core.services.validation import require_not_held_back, require_staff
from league.infra.db.prepared import prepared
from league.infra.languages import offered, preference_of, remember
from league.infra.rate_limits import Limit
from ratings.errors import NotAllowed, Outdated, Refused

LINK_LIFETIME = timedelta(minutes=15)
NEWCOMERS = Limit("players added from a chat", 1000, 24 * 60 * 60)


class NameTaken(Refused):
    """A newcomer's name is on the roster. It does not say where, since that may be a private competition."""

    def __init__(self, person: Person, name: str) -> None:
        super().__init__(_("“%(name)s” is on the roster already.") % {"name": name})
        self.person, self.name = person, name


class RecordGone(NameTaken):
    """A member's player has been merged, deleted or given to somebody's account. A new one would split their record."""


def account_of(platform: str, uid: str) -> User | None:
    """Someone who signs in to the site with Discord has proved who they are there already."""
    if member := _known_member.first(platform, uid):
        return member.user
    signed_in = SocialAccount.objects.filter(provider=ExternalId.DISCORD, uid=uid).select_related("user")
    found = signed_in.first() if platform == ExternalId.DISCORD else None
    return found.user if found else None


@prepared
def _known_member(platform: str, uid: str) -> QuerySet[Member]:
    return Member.objects.filter(platform=platform, uid=uid).select_related("user__language_preference")


@prepared
def _known_player(platform: str, uid: str) -> QuerySet[Player]:
    known = Player.objects.filter(user__chat_members__platform=platform, user__chat_members__uid=uid)
    return known.select_related("user__language_preference")


def enrol(channel: Channel, person: Person, name: str = "") -> Player:
    """The member's player, with its account. A newcomer gets `name`, or else the one that they have in the chat."""
    if person.is_bot:
        raise Refused(_("A bot cannot play."))
    if player := _known_player.first(channel.platform, person.uid):
        return _renamed(player, person)
    if not name:
        _require_newcomer(channel, person)
    try:
        with transaction.atomic():
            return _add(channel, person, name or _name_of(person))
    except IntegrityError:
        # Another request has just added the same member, or taken the name.
        if player := _known_player.first(channel.platform, person.uid):
            return player
        raise NameTaken(person, name or _name_of(person)) from None


def _require_newcomer(channel: Channel, person: Person) -> None:
    """Refuse one who is probably on the roster, though not under exactly the name that they have in the chat."""
    user, name = account_of(channel.platform, person.uid), _name_of(person)
    if (user and player_of(user)) or ExternalId.objects.filter(provider=channel.platform, uid=person.uid).exists():
        return
    if user and is_stand_in(user):
        raise RecordGone(person, name)
    if alike := Player.objects.filter(plain_key=plain_search(name), is_team=False).first():
        raise NameTaken(person, alike.name)


def _add(channel: Channel, person: Person, name: str) -> Player:
    user = _member(channel.platform, person.uid, name).user
    note_language(user, person)
    if player := player_of(user):
        return player
    # An organiser's own bot may know them already. That is not proof enough for a player who has an account.
    ids = ExternalId.objects.filter(provider=channel.platform, uid=person.uid).select_related("player")
    if listed := ids.first():
        if listed.player.user_id or listed.player.is_team or not is_stand_in(user):
            raise NameTaken(person, name)
        listed.player.user = user
        return save_player(listed.player, user)
    if players_named([name], teams=False):
        raise NameTaken(person, name)
    NEWCOMERS.spend(channel.pk)
    create_own_player(user, name)
    return Player.objects.get(user=user)


def note_language(user: User, person: Person) -> None:
    """Slack gives a locale only once, when a newcomer is looked up, and that may be because somebody mentioned them."""
    if (language := offered(person.locale)) and not preference_of(user).detected:
        remember(user, detected=language)


def _member(platform: str, uid: str, name: str) -> Member:
    user = account_of(platform, uid) or User.objects.create_user(_username(name))
    return Member.objects.get_or_create(platform=platform, uid=uid, defaults={"user": user})[0]


def _username(name: str) -> str:
    """It has the name in it for the change log's sake."""
    return f"{STAND_IN}{name[:MAX_NAME_LENGTH]}:{secrets.token_hex(4)}"


def _name_of(person: Person) -> str:
    return tidy_name(person.name.replace(LINE_UP_SEPARATOR, " "))[:MAX_NAME_LENGTH] or person.uid


def _renamed(player: Player, person: Person) -> Player:
    """A mention may come without a name. Its id stands in until a request says what they are called."""
    if player.name == person.uid != (name := _name_of(person)) and not players_named([name], teams=False):
        player.name = name
        save_player(player, player.user)
    return player


def admit(user: User, competition: Competition) -> None:
    """Let in someone who plays from a private competition's channel. Whoever tied the channel allowed that."""
    if not (competition.is_public or can_see(user, competition) or competition.guests.contains(user)):
        competition.guests.add(user)
        audit.log(user, "chat.admitted", competition)


@transaction.atomic
def ask_for_name(channel: Channel, person: Person, name: str) -> Claim | None:
    """Take a name that is free, or else ask an organiser for the record that has it."""
    user = account_of(channel.platform, person.uid)
    own = player_of(user) if user else None
    if (player := players_named([name], teams=False).get(name_key(name))) is None:
        if own:
            raise Refused(_("You play as %(name)s already. An organiser can rename you.") % {"name": own})
        enrol(channel, person, tidy_name(name))
        return None
    if player == own:
        return None
    if player.has_account:
        raise Refused(_("That name has an account. If it is yours, type /ladder link and sign in."))
    return Claim.objects.update_or_create(channel=channel, uid=person.uid, defaults={"player": player})[0]


@transaction.atomic
def approve_claim(claim: Claim, actor: User) -> None:
    """It is an invitation that is accepted at once, so the same rules say whose record an organiser may hand over."""
    _settle(claim, actor, "chat.claim_approved")
    invitation = Invitation(
        purpose=Invitation.Purpose.CLAIM, competition=claim.channel.competition, player=claim.player
    )
    invite(invitation, actor)
    former, user = claim.player.user, _member(claim.channel.platform, claim.uid, claim.player.name).user
    accept_invitation(invitation, user)
    if former and is_stand_in(user):
        # One person can be in both Slack and Discord, but not twice in either.
        Member.objects.filter(user=former).exclude(platform=claim.channel.platform).update(user=user)
    _drop(Claim.objects.filter(player=claim.player))


@transaction.atomic
def decline_claim(claim: Claim, actor: User) -> None:
    _settle(claim, actor, "chat.claim_declined")


def _settle(claim: Claim, actor: User, action: str) -> None:
    require_staff(actor, claim.channel.competition)
    if not _drop(Claim.objects.filter(pk=claim.pk, player=claim.player_id)):
        raise Outdated(_("That request has been answered already."))
    audit.log(actor, action, claim.channel.competition)


def _drop(claims: QuerySet[Claim]) -> int:
    posts.refresh(Post.CLAIM, list(claims.values_list("pk", flat=True)))
    return claims.delete()[0]


class Offer(NamedTuple):
    """What a sign-in link holds."""

    platform: str
    uid: str
    name: str
    account: int | None
    """Whom the member acted as when they asked. Using the link changes that, so it works only once."""


def sign_in_link(platform: str, person: Person) -> str:
    token = signing.dumps(Offer(platform, person.uid, person.name, _account_id(platform, person.uid)), salt=__name__)
    return f"{settings.SITE_URL}{reverse('chat-link')}?token={token}"


def read_offer(token: str) -> Offer:
    with suppress(signing.BadSignature):
        offer = Offer(*signing.loads(token, salt=__name__, max_age=LINK_LIFETIME))
        if offer.account == _account_id(offer.platform, offer.uid):
            return offer
    raise Outdated(_("This link has been used already, or has expired. Type /ladder link for a new one."))


def _account_id(platform: str, uid: str) -> int | None:
    return Member.objects.filter(platform=platform, uid=uid).values_list("user", flat=True).first()


@transaction.atomic
def link_member(offer: Offer, user: User) -> Player | None:
    """From now on the member acts as this account. Returns a second record of theirs, if one is left to be merged."""
    require_not_held_back(user)
    former = account_of(offer.platform, offer.uid)
    Member.objects.update_or_create(platform=offer.platform, uid=offer.uid, defaults={"user": user})
    _drop(Claim.objects.filter(channel__platform=offer.platform, uid=offer.uid))
    audit.log(user, "chat.linked", after={"user": user.pk, "service": offer.platform})
    if not (former and is_stand_in(former)):
        return None
    if not former.is_active:
        raise NotAllowed(_("Your account here has been switched off."))
    player = player_of(former)
    if not (player and player_of(user)):
        _take_over(former, user)
        return None
    if any(has_record(player)):
        raise Refused(
            _("You already play as %(name)s. Ask a site administrator to merge the two records.") % {"name": player}
        )
    Player.objects.filter(pk=player.pk).update(user=None)
    _close(former)
    with suppress(Refused):
        if not player.teams.exists():
            delete_player(player, user)
            return None
    return Player.objects.get(pk=player.pk)


def _take_over(stand_in: User, user: User) -> None:
    """The account gets the stand-in's player, its part in reports and the change log, and any choices it lacks."""
    for competition in Competition.objects.filter(guests=stand_in):
        competition.guests.add(user)
    for relation in User._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel) and not relation.field.model._meta.auto_created:
            rows, field = relation.field.model._base_manager, relation.field.name
            if relation.one_to_many or not rows.filter(**{field: user}).exists():
                rows.filter(**{field: stand_in}).update(**{field: user})
    stand_in.delete()


def _close(stand_in: User) -> None:
    """It is kept without its name, since reports and objections point at it."""
    User.objects.filter(pk=stand_in.pk).update(is_active=False, username=_username(str(stand_in.pk)))


@transaction.atomic
def unlink_member(member: Member) -> None:
    if is_stand_in(member.user):
        raise Refused(_("You have not linked an account."))
    member.delete()
    audit.log(member.user, "chat.unlinked", after={"user": member.user_id, "service": member.platform})


def forget_account(user: User) -> None:
    """Erase whatever says who this account is in a chat."""
    Member.objects.filter(user=user).delete()
    if is_stand_in(user):
        _close(user)
