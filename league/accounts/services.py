"""What Ladderhouse adds to allauth's accounts: who may have one, which player it is, and invitations.

A one-time link creates the first administrator, so that there need be no default password. Only a hash of it, or of an
invitation's link, is stored.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from itertools import islice

from allauth.account.forms import default_token_generator
from allauth.account.models import EmailAddress
from allauth.account.utils import user_pk_to_url_str
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.cache import caches
from django.db import IntegrityError, transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from league.accounts.models import Invitation, SignInProvider
from league.accounts.queries import may_hand_over, may_remove_factor, obstacle_to_inviting, uninvited_players
from league.core import hooks
from league.core.models import Competition, Player
from league.core.queries.admissions import in_doubt
from league.core.queries.roster import players_named
from league.core.queries.two_factor import factors_of
from league.core.rules.names import check_name, tidy_name
from league.core.services import audit
from league.core.services.admissions import VOUCHING, vouch
from league.core.services.competitions import keeping_access
from league.core.services.external_ids import link_discord
from league.core.services.players import delete_player, save_player
from league.core.services.validation import validate
from league.features import Hook
from league.infra import outbox
from league.infra.batches import batches
from league.infra.models import Message
from league.infra.rate_limits import Limit
from league.infra.text import hashed
from ratings.errors import Refused

RESET = "accounts.reset"
SETUP_LINK_LIFETIME = timedelta(days=1)


def sign_up(user: User, player_name: str, invitation: Invitation | None) -> None:
    """Save a new user. `player_name`, if given, is for a new record: only an invitation leads to an existing one."""
    if not (invitation or settings.OPEN_SIGN_UP):
        raise Refused(_("You need an invitation to create an account here."))
    try:
        with transaction.atomic():
            user.save()
            audit.log(user, "user.signed_up", after={"user": user.pk})
            if invitation:
                accept_invitation(invitation, user)
            if player_name:
                create_own_player(user, player_name)
    except IntegrityError:
        raise Refused(_("Someone has just taken that name. Choose another.")) from None


def check_new_name(name: str) -> None:
    """Refuse a name that is taken, without saying by whom: they may play only in a private competition."""
    check_name(tidy_name(name), is_team=False)
    if players_named([name], teams=False):
        raise Refused(_("That name is taken. If it is yours, ask an organiser to invite you. If not, add an initial."))


def create_own_player(user: User, name: str) -> None:
    if Player.objects.filter(user=user).exists():
        raise Refused(_("You have a player record already."))
    check_new_name(name)
    try:
        save_player(Player(name=name, user=user), user)
    except IntegrityError:
        raise Refused(_("Someone has just taken that name. Choose another.")) from None
    link_discord(user)


@transaction.atomic
def change_email(user: User, address: str) -> None:
    user.email = address
    _save(user)
    audit.log(user, "user.email_changed", after={"user": user.pk})


def forget_other_addresses(user: User) -> None:
    """`User.email` is an account's one address. allauth keeps copies, and lets any of them sign in."""
    EmailAddress.objects.filter(user=user).exclude(email__iexact=user.email).delete()


def _save(user: User) -> None:
    user.email = user.email.lower()
    holders = set(User.objects.filter(email__iexact=user.email).values_list("pk", flat=True)) if user.email else ()
    if holders and user.pk not in holders:
        raise Refused(_("Another account has this address."))
    user.save()
    forget_other_addresses(user)


@transaction.atomic
def save_account(user: User, actor: User) -> None:
    if user == actor and not (user.is_active and user.is_superuser):
        raise Refused(_("You would lock yourself out. Ask another site administrator to do this."))
    user.is_staff |= user.is_superuser
    _save(user)
    rights = {name: getattr(user, name) for name in ("is_active", "is_superuser", "is_staff")}
    audit.log(actor, "user.saved", after={"user": user.pk, **rights})


@transaction.atomic
def delete_account(user: User, actor: User) -> None:
    """Delete an account, and keep its player and their results."""
    audit.log(actor, "user.deleted", before={"user": user.pk})
    with keeping_access(user.organised_competitions.all(), in_doubt().exclude(user=user.pk)):
        user.delete()


def request_password_reset(address: str) -> None:
    """A worker sends the link, so the page neither waits for the mail server nor shows whether the address is known."""
    outbox.post(RESET, [(user, None) for user in User.objects.filter(email__iexact=address, is_active=True)])


def draft_reset(message: Message) -> outbox.Draft | None:
    """A request that has waited for longer than a link lasts is dropped, since nobody is expecting it any more."""
    is_recent = timezone.now() - message.created_at < timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)
    if not (is_recent and message.user and message.user.is_active):
        return None
    return outbox.Draft({"link": reset_link(message.user)})


def reset_link(user: User) -> str:
    """A link to reset the password. It stops working once the password or address changes, or the user signs in."""
    parts = {"uidb36": user_pk_to_url_str(user), "key": default_token_generator.make_token(user)}
    return settings.SITE_URL + reverse("account_reset_password_from_key", kwargs=parts)


def hand_out_reset_link(user: User, actor: User) -> str:
    if not user.is_active:
        raise Refused(_("This account is switched off. Make it active first."))
    audit.log(actor, "user.reset_link_made", after={"user": user.pk})
    return reset_link(user)


def note_new_factor(user: User, session_key: str | None) -> None:
    """The first one signs the account out elsewhere, since those sessions never took the second step."""
    if factors_of(user).count() == 1:
        _sign_out(user, keeping=session_key)
    audit.log(user, "user.factor_added", after={"user": user.pk})


@contextmanager
def replacing_app(user: User) -> Iterator[None]:
    """Any app that they have goes only if the block, which adds the new one, succeeds."""
    with transaction.atomic():
        User.objects.select_for_update(no_key=True).get(pk=user.pk)
        factors_of(user).filter(type=Authenticator.Type.TOTP).delete()
        yield


@transaction.atomic
def remove_factor(user: User, pk: int) -> None:
    # Two requests at once must not each take one of the last two.
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
    if not may_remove_factor(user):
        raise Refused(_("Organisers here must keep one. Add another before you remove it."))
    if factors_of(user).filter(pk=pk).delete()[0]:
        audit.log(user, "user.factor_removed", after={"user": user.pk})
    if not factors_of(user).exists():
        erase_factors(user)


@transaction.atomic
def reset_factors(user: User, actor: audit.Actor) -> bool:
    """Returns whether there were any. The lost phone may be signed in, so it is shut out as by a new password."""
    if user == actor:
        raise Refused(_("Change your own on your account page, or ask another site administrator."))
    if not erase_factors(user):
        return False
    _sign_out(user)
    audit.log(actor, "user.factors_reset", after={"user": user.pk})
    return True


def erase_factors(user: User) -> bool:
    """Recovery codes go too."""
    return bool(Authenticator.objects.filter(user=user).delete()[0])


def _sign_out(user: User, keeping: str | None = None) -> None:
    """Django stores a session's user only in its data, so this reads them all. It is seldom needed."""
    live = Session.objects.filter(expire_date__gt=timezone.now()).exclude(pk=keeping or "")
    theirs = [each.pk for each in live.iterator() if each.get_decoded().get(SESSION_KEY) == str(user.pk)]
    for batch in batches(theirs):
        Session.objects.filter(pk__in=batch).delete()
    hooks.signed_out_elsewhere(user)


@transaction.atomic
def save_provider(provider: SignInProvider, actor: User) -> None:
    provider.save()
    audit.log(actor, "provider.saved", after={"name": provider.name})


@transaction.atomic
def delete_provider(provider: SignInProvider, actor: User) -> None:
    audit.log(actor, "provider.deleted", before={"name": provider.name})
    provider.delete()


def has_staff() -> bool:
    return User.objects.filter(is_staff=True, is_active=True).exists()


def create_setup_link() -> str:
    """Return the path of a one-time link that creates the first administrator. Only its hash is stored."""
    token = secrets.token_urlsafe(24)
    caches["database"].set(_key(token), True, SETUP_LINK_LIFETIME.total_seconds())
    return reverse("first-run", args=[token])


def is_usable(token: str) -> bool:
    return not has_staff() and _key(token) in caches["database"]


@transaction.atomic
def create_administrator(token: str, user: User) -> User:
    """Save `user` with every right, and use the link up."""
    # Of two requests at once, only one can delete the row.
    if not (is_usable(token) and caches["database"].delete(_key(token))):
        raise Refused(_("This link has been used already, or has expired."))
    user.is_staff = user.is_superuser = True
    user.save()
    audit.log(user, "site.set_up")
    return user


def _key(token: str) -> str:
    return f"first-run:{hashed(token)}"


LIFETIME = timedelta(days=14)
INVITATION = "accounts.invitation"
MOST_AT_ONCE = 100
EMAILS = Limit("invitations by email", 200, 24 * 60 * 60)


@transaction.atomic
def invite(invitation: Invitation, actor: User) -> str | None:
    """Returns the link, unless it goes by email."""
    invitation.invited_by, invitation.expires_at = actor, timezone.now() + LIFETIME
    if obstacle := obstacle_to_inviting(invitation):
        raise Refused(obstacle)
    if invitation.email and not settings.EMAIL_URL:
        raise Refused(_("This site cannot send email. Pass the link on yourself."))
    link = give_new_link(invitation)
    validate(invitation)
    invitation.save()
    _log(actor, "invitation.made", invitation)
    if not invitation.email:
        return link
    EMAILS.spend(actor.pk)
    outbox.post(INVITATION, [(None, invitation.pk)])
    return None


@transaction.atomic
def invite_players(competition: Competition, actor: User) -> list[tuple[Player, str | None]]:
    """Make a link for each of the competition's players who needs one, and whom the actor may invite."""
    uninvited = uninvited_players(competition)
    wanted = list(islice(filter(partial(may_hand_over, actor), uninvited.iterator(MOST_AT_ONCE)), MOST_AT_ONCE))
    links = [
        (player, invite(Invitation(purpose=Invitation.Purpose.CLAIM, competition=competition, player=player), actor))
        for player in wanted
    ]
    if not links:
        raise Refused(_("Everyone whom you can invite has an account or an invitation already."))
    return links


def draft_invitation(message: Message) -> outbox.Draft | None:
    """Makes the link now, so that it is never stored."""
    if not (invitation := Invitation.objects.usable().filter(pk=message.subject).first()):
        return None
    link = give_new_link(invitation)
    invitation.save(update_fields=["token_hash"])
    return outbox.Draft({"invitation": invitation, "link": link}, invitation.email)


def give_new_link(invitation: Invitation) -> str:
    """It replaces any earlier link once `token_hash` is saved."""
    token = secrets.token_urlsafe(24)
    invitation.token_hash = hashed(token)
    return settings.SITE_URL + reverse("invitation-link", args=[token])


@transaction.atomic
def revoke_invitation(invitation: Invitation, actor: User) -> None:
    if not Invitation.objects.usable().filter(pk=invitation.pk).update(revoked_at=timezone.now()):
        raise Refused(_("This invitation has been used or revoked already, or has expired."))
    _log(actor, "invitation.revoked", invitation)


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> None:
    # Of two requests at once, only one finds it usable.
    usable = Invitation.objects.usable().filter(pk=invitation.pk)
    if not usable.update(accepted_at=timezone.now(), accepted_by=user) or obstacle_to_inviting(invitation):
        raise Refused(_("This invitation no longer works. Ask for a new one."))
    if invitation.player:
        _claim(invitation.player, user, invitation)
    if competition := invitation.competition:
        if invitation.purpose == Invitation.Purpose.ORGANISE:
            competition.organisers.add(user)
        elif invitation.purpose == Invitation.Purpose.VIEW or not competition.is_public:
            competition.guests.add(user)
    _log(user, "invitation.accepted", invitation)


def _claim(player: Player, user: User, invitation: Invitation) -> None:
    if own := Player.objects.filter(user=user).exclude(pk=player.pk).first():
        _give_way(own, player, user)
    if not Player.objects.filter(pk=player.pk, user=player.user).update(user=user):
        raise Refused(_("%(name)s has an account already.") % {"name": player})
    vouch(player, invitation.invited_by if invitation.vouches else user)
    player.save(update_fields=VOUCHING)
    link_discord(user)


@Hook
def has_record(player: Player) -> bool:  # type: ignore[empty-body]
    """Whether another feature knows something about the player that an invitation must not let them shed."""


def _give_way(own: Player, claimed: Player, user: User) -> None:
    """Delete the user's current player, but only if it is unused, like one that they made on signing up."""
    in_use = _("You already play as %(name)s. Ask a site administrator to merge the two records.") % {"name": own}
    if own.teams.exists() or any(has_record(own)):
        raise Refused(in_use)
    own.external_ids.update(player=claimed)
    try:
        delete_player(own, user)
    except Refused:
        raise Refused(in_use) from None


def _log(actor: User, action: str, invitation: Invitation) -> None:
    about = {"player": invitation.player_id} if invitation.player_id else {}
    audit.log(actor, action, invitation.competition, after={"invited_to": invitation.purpose, **about})
