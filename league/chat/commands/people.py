"""Saying who one is, and which competition a channel is for."""

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.accounts.queries import may_hand_over
from league.chat.commands.context import Command, Context, say
from league.chat.models import Channel, Claim, Member, Post
from league.chat.rules.messages import Button, Incoming, Line, Link, Mention, Message, Strong, action, fill
from league.chat.services import members, posts
from league.chat.services.channels import tie_channel, tying_warning, untie_channel
from league.core.models import Competition
from league.core.queries.permissions import managed_competitions
from league.core.services.validation import require_not_held_back
from ratings.errors import NotAllowed, Outdated, Refused

CLAIMS_SHOWN = 5


def explain_taken_name(incoming: Incoming, taken: members.NameTaken) -> Message:
    if taken.person.uid != incoming.sender.uid:
        words = _("%(name)s has to say who they are first, as they may be on the roster. They can type /ladder me.")
        return say(fill(words, name=Mention(taken.person.uid)))
    if isinstance(taken, members.RecordGone):
        return say(
            _("The record that you played as has been merged, deleted or handed over."),
            fill(_("If you have an account, %(link)s."), link=_sign_in(incoming)),
            _("If you have none, type /ladder link and then your name."),
        )
    return say(
        str(taken),
        fill(_("If that is you and you have an account, %(link)s."), link=_sign_in(incoming)),
        _("If you have no account, type /ladder link %(name)s, and an organiser will approve it.")
        % {"name": taken.name},
        _("If that is someone else, type /ladder link and then another name for yourself."),
    )


def _sign_in(incoming: Incoming) -> Link:
    return Link(_("sign in to link it"), members.sign_in_link(incoming.platform, incoming.sender))


def link(context: Context) -> Message:
    if not context.arguments:
        words = _("If you have an account on the site, %(link)s. The link is only for you, and lasts 15 minutes.")
        return say(fill(words, link=_sign_in(context.incoming)))
    if claim := members.ask_for_name(context.channel, context.incoming.sender, context.arguments):
        posts.show(context.channel, Post.CLAIM, claim.pk)
        return say(_("An organiser has been asked to approve it."))
    return say(_("You play as %(name)s.") % {"name": context.player})


def unlink(context: Context) -> Message:
    incoming = context.incoming
    if not (member := Member.objects.filter(platform=incoming.platform, uid=incoming.sender.uid).first()):
        raise Refused(_("You have not linked an account."))
    members.unlink_member(member)
    return say(_("Your account is no longer linked to this chat."))


def claim_message(channel: Channel, pk: int) -> Message:
    """It leaves out the name, which may be from a private competition. The organiser who taps is told it."""
    if not (claim := channel.claims.filter(pk=pk).first()):
        return Message([_("A request for a name on the roster has been answered.")], is_public=True)
    words = fill(_("%(member)s says that a name on the roster is theirs."), member=Mention(claim.uid))
    return Message([words], buttons=[Button(_("Review, for organisers"), action("claims"))], is_public=True)


def list_claims(context: Context) -> Message:
    organiser = context.organiser
    lines: list[Line] = []
    buttons = []
    for number, claim in enumerate(context.channel.claims.select_related("player").order_by("pk")[:CLAIMS_SHOWN], 1):
        words = _("%(member)s asks for a record that only a site administrator can hand over.")
        if may_hand_over(organiser, claim.player):
            words = _("%(member)s says that they are %(name)s.")
            if claim.player.user_id:
                words += " " + _("Somebody else in a chat plays under that name now.")
            approval = action("claim.approve", claim.pk, claim.player_id)
            buttons.append(Button(_("Approve %(number)s") % {"number": number}, approval, "primary"))
        lines.append(fill(f"{number}. {words}", member=Mention(claim.uid), name=Strong(claim.player.name)))
        refusal = action("claim.decline", claim.pk, claim.player_id)
        buttons.append(Button(_("Decline %(number)s") % {"number": number}, refusal))
    return Message(lines or [_("Nobody is waiting for approval.")], buttons=buttons)


def approve(context: Context, pk: int, player: int) -> Message:
    claim = _claim(context, pk, player)
    members.approve_claim(claim, context.organiser)
    return say(fill(_("%(member)s now plays as %(name)s."), member=Mention(claim.uid), name=claim.player.name))


def decline(context: Context, pk: int, player: int) -> Message:
    members.decline_claim(_claim(context, pk, player), context.organiser)
    return say(_("You have declined it."))


def _claim(context: Context, pk: int, player: int) -> Claim:
    """The member may have asked for another name since the organiser looked."""
    if claim := context.channel.claims.filter(pk=pk, player=player).first():
        return claim
    raise Outdated(_("That request has been answered already."))


def tie(context: Context) -> Message:
    """It lists no competitions, since the organiser's others may be private."""
    incoming, user = context.incoming, _linked(context)
    theirs = managed_competitions(user).exclude(status=Competition.Status.FINISHED)
    if not (competition := theirs.filter(slug__iexact=context.arguments).first()):
        raise Refused(_("Name a competition that you organise as its address does, as in /ladder tie spring-ladder."))
    context.ask(say(tying_warning(competition)), _("Tie this channel"))
    tie_channel(competition, incoming.platform, incoming.workspace, incoming.channel, user)
    return say(_("This channel is now tied to %(name)s. Players can start with /ladder help.") % {"name": competition})


def _linked(context: Context) -> User:
    require_not_held_back(context.account)
    if not (context.account and managed_competitions(context.account).exists()):
        raise NotAllowed(_("Only an organiser can do that. If you are one, type /ladder link."))
    return context.account


def untie(context: Context) -> Message:
    organiser, facts = context.organiser, {"name": context.competition}
    context.ask(say(_("This channel will no longer show %(name)s, or take its results.") % facts), _("Untie it"))
    untie_channel(context.channel, organiser)
    return say(_("This channel is no longer tied to %(name)s.") % facts)


COMMANDS = {
    "link": Command(link, "link", gettext_lazy("Link your account, or add your name on the roster"), writes=True),
    "unlink": Command(unlink, "unlink", gettext_lazy("Unlink your account"), writes=True),
    "claims": Command(list_claims, "claims", gettext_lazy("Approve who is who"), is_for_organisers=True),
    "tie": Command(
        tie, "tie spring-ladder", gettext_lazy("Tie this channel to a competition"), writes=True, is_for_organisers=True
    ),
    "untie": Command(untie, "untie", gettext_lazy("Untie this channel"), writes=True, is_for_organisers=True),
}
BUTTONS = {"claims": list_claims, "claim.approve": approve, "claim.decline": decline}
POSTS = {Post.CLAIM: claim_message}
