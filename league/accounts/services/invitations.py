"""Making, revoking and accepting invitations. Only a hash of each link is kept."""

import secrets
from datetime import timedelta
from itertools import islice

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from league.accounts.models import Invitation
from league.accounts.queries import may_hand_over, obstacle_to_inviting, uninvited_players
from league.core.models import Competition, Player
from league.core.services import audit
from league.core.services.admissions import VOUCHING, vouch
from league.core.services.external_ids import link_discord
from league.core.services.players import delete_player
from league.core.services.validation import validate
from league.infra import outbox
from league.infra.hooks import Hook
from league.infra.models import Message
from league.infra.rate_limits import Limit
from league.infra.text import hashed
from ratings.errors import Refused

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
    """A link for each of the competition's players who needs one, and is the actor's to hand over."""
    wanted = (each for each in uninvited_players(competition) if may_hand_over(actor, each))
    links = [
        (player, invite(Invitation(purpose=Invitation.Purpose.CLAIM, competition=competition, player=player), actor))
        for player in islice(wanted, MOST_AT_ONCE)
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
        _claim(invitation.player, user, invitation.invited_by)
    if competition := invitation.competition:
        if invitation.purpose == Invitation.Purpose.ORGANISE:
            competition.organisers.add(user)
        elif invitation.purpose == Invitation.Purpose.VIEW or not competition.is_public:
            competition.guests.add(user)
    _log(user, "invitation.accepted", invitation)


def _claim(player: Player, user: User, sender: User) -> None:
    if own := Player.objects.filter(user=user).first():
        _give_way(own, player, user)
    if not Player.objects.filter(pk=player.pk, user=None).update(user=user):
        raise Refused(_("%(name)s has an account already.") % {"name": player})
    vouch(player, sender)
    player.save(update_fields=VOUCHING)
    link_discord(user)


@Hook
def has_record(player: Player) -> bool:  # type: ignore[empty-body]
    """Whether another feature knows something about the player that an invitation must not let them shed."""


def _give_way(own: Player, claimed: Player, user: User) -> None:
    """Only a record with nothing on it, such as one that they made on signing up."""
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
