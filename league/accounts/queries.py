"""Finding an invitation, who may make one, and who may do without two-factor sign-in."""

from django.contrib.auth.models import User
from django.contrib.sessions.backends.base import SessionBase
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from league.accounts.models import Invitation
from league.core.models import Competition, Player
from league.core.models.player import stand_ins
from league.core.queries.organisers import may_change_player, players_in, plays_in
from league.core.queries.permissions import Visitor, managed_competitions
from league.core.queries.two_factor import factors_of, is_administrator, needing_factor

IN_SESSION = "invitation"


def usable_invitation(token_hash: str) -> Invitation | None:
    """Find an invitation that still works. It stops working if its sender loses the right to make it."""
    usable = Invitation.objects.usable().select_related("competition", "player", "invited_by")
    invitation = usable.filter(token_hash=token_hash).first()
    return invitation if invitation and not obstacle_to_inviting(invitation) else None


def pending_invitation(session: SessionBase) -> Invitation | None:
    """The invitation whose link this visitor followed last."""
    return usable_invitation(session[IN_SESSION]) if IN_SESSION in session else None


def accepted_invitation(session: SessionBase, user: Visitor) -> Invitation | None:
    """The invitation whose link this visitor followed last, if they have accepted it."""
    return Invitation.objects.filter(token_hash=session.get(IN_SESSION, ""), accepted_by=user.pk or 0).first()


def obstacle_to_inviting(invitation: Invitation) -> str:
    sender, player = invitation.invited_by, invitation.player
    is_theirs = managed_competitions(sender).filter(pk=invitation.competition_id or 0).exists()
    if not (is_theirs or is_administrator(sender)):
        return _("Choose a competition that you organise.")
    if player is None:
        return ""
    if player.is_team or player.alias_of_id:
        return _("Only a player on the roster can be given an account.")
    if player.has_account:
        message = _("%(name)s has an account already. If it is someone else's, a site administrator can take it off.")
        return message % {"name": player}
    if not may_hand_over(sender, player):
        return _("%(name)s is not only in your competitions, so a site administrator must invite them.") % {
            "name": player
        }
    return ""


def may_hand_over(user: User, player: Player) -> bool:
    """Whether the sender may invite someone to become this player.

    The account takes over the player's results everywhere, so the sender must run all of their competitions. A player
    who is in none yet may be meant for another organiser's, so the sender must have added them.
    """
    if user.is_superuser:
        return True
    is_theirs = player.vouched_by_id == user.pk or plays_in(player, Competition.objects.all())
    return is_theirs and may_change_player(user, player)


def uninvited_players(competition: Competition) -> QuerySet[Player]:
    """Those who play in it, in person or in a team, with neither an account nor an invitation that still works."""
    invited = Exists(Invitation.objects.usable().filter(player=OuterRef("pk")))
    playing = players_in(Competition.objects.filter(pk=competition.pk))
    has_none = Q(user=None) | Q(user__in=stand_ins())
    return playing.filter(~invited, has_none, is_team=False, retired=False, alias_of=None).order_by("key")


def would_see_nothing(player: Player) -> bool:
    """Whether the player is in no running competition yet, on a site where some of those are private."""
    running = Competition.objects.filter(status=Competition.Status.OPEN)
    followed = Competition.objects.filter(pk__in=running.values("predecessor"))
    has_private = running.filter(visibility=Competition.Visibility.PRIVATE).exists()
    return has_private and not plays_in(player, running | followed)


def may_remove_factor(user: User) -> bool:
    return factors_of(user).count() > 1 or not User.objects.filter(needing_factor(), pk=user.pk).exists()
