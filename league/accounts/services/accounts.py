"""What Ladderhouse adds to allauth's accounts: who may have one, and which player it is.

A one-time link creates the first administrator, so that there need be no default password.
"""

import secrets
from datetime import timedelta

from allauth.account.forms import default_token_generator
from allauth.account.models import EmailAddress
from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.contrib.auth.models import User
from django.core.cache import caches
from django.db import IntegrityError, transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from league.accounts.models import Invitation, SignInProvider
from league.accounts.services.invitations import accept_invitation
from league.core.models import Player
from league.core.queries.admissions import in_doubt
from league.core.queries.roster import players_named
from league.core.rules.names import check_name, tidy_name
from league.core.services import audit
from league.core.services.competitions import staying_in
from league.core.services.external_ids import link_discord
from league.core.services.players import save_player
from league.infra import outbox
from league.infra.models import Message
from league.infra.text import hashed
from ratings.errors import Refused

RESET = "accounts.reset"
LIFETIME = timedelta(days=1)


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
    """The message does not say whose it is, since they may play only in a private competition."""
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
    """Its player and their results stay."""
    audit.log(actor, "user.deleted", before={"user": user.pk})
    with staying_in(user.organised_competitions.all(), in_doubt().exclude(user=user.pk)):
        user.delete()


def request_password_reset(address: str) -> None:
    """A worker sends the link, so the page neither waits for the mail server nor shows whether the address is known."""
    outbox.post(RESET, [(user, None) for user in User.objects.filter(email__iexact=address, is_active=True)])


def draft_reset(message: Message) -> outbox.Draft | None:
    return outbox.Draft({"link": reset_link(message.user)}) if message.user and message.user.is_active else None


def reset_link(user: User) -> str:
    """It stops working once the password or the address changes, or the user signs in."""
    parts = {"uidb36": user_pk_to_url_str(user), "key": default_token_generator.make_token(user)}
    return settings.SITE_URL + reverse("account_reset_password_from_key", kwargs=parts)


def hand_out_reset_link(user: User, actor: User) -> str:
    if not user.is_active:
        raise Refused(_("This account is switched off. Make it active first."))
    audit.log(actor, "user.reset_link_made", after={"user": user.pk})
    return reset_link(user)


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
    """Its path on the site. Only a hash of it is stored."""
    token = secrets.token_urlsafe(24)
    caches["database"].set(_key(token), True, LIFETIME.total_seconds())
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
