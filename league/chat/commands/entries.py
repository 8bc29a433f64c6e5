"""Joining a competition, checking in, and challenges."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.arrangements.tags import when
from league.challenges.models import Challenge
from league.challenges.queries import challenges_of
from league.challenges.services import challenges
from league.challenges.wording import challenge_in_words
from league.chat.commands.context import Command, Context, Mistyped, mentions, say
from league.chat.models import Channel, Post
from league.chat.rules.lineups import read_names
from league.chat.rules.messages import Button, Message, action, fill
from league.chat.services import posts
from league.core.queries.permissions import selves_of
from league.core.services.locks import require_open
from league.sign_ups.queries import Party, Sheet, Status, Visitor, sign_up_of
from league.sign_ups.services import joining
from ratings.errors import Outdated, Refused


def join(context: Context) -> Message:
    """In a competition for teams, it takes a partner or the team's name."""
    competition, user = context.competition, context.user
    if not ((sign_up := sign_up_of(competition)) and sign_up.token):
        if not competition.is_rated:
            raise Refused(_("Sign-up for %(name)s is not open. Ask an organiser to add you.") % {"name": competition})
        require_open(competition)
        return say(_("You play as %(name)s. Report a result, and you are in the table.") % {"name": context.player})
    if not Sheet(sign_up).names_teams:
        partners = [
            each if isinstance(each, str) else context.find(each).name for each in read_names(context.arguments)
        ]
        names = [context.player.name, *partners]
    elif not (names := [context.arguments] if context.arguments else []):
        raise Refused(_("Give your team's name, as in /ladder join The Otters."))
    if len(names) > 2:
        raise Mistyped
    pk = joining.join(competition, Visitor(user), sign_up.token, names, claims=names[1:])
    return say(_place_in_words(joining.party_for(Sheet(sign_up), pk, None)))


def _place_in_words(party: Party) -> str:
    sentences = {
        Status.WAITING: _("You are number %(position)s on the waiting list for %(name)s."),
        Status.UNPAIRED: _("You have signed up for %(name)s, and still need a partner."),
        Status.UNAPPROVED: _("You have signed up for %(name)s. An organiser has to approve it."),
        Status.LEFT_OUT: _("The draw for %(name)s was made without you."),
    }
    facts = {"name": party.sheet.competition, "position": party.position}
    return sentences.get(party.status, _("You have a place in %(name)s.")) % facts


def check_in(context: Context) -> Message:
    competition, visitor = context.competition, Visitor(context.user)
    sign_up = sign_up_of(competition)
    if not (parties := [each for each in (Sheet(sign_up).parties_of(visitor) if sign_up else []) if each.is_live]):
        raise Refused(_("You have not signed up for %(name)s. Type /ladder join.") % {"name": competition})
    own = next((each for each in parties if any(one.player_id in visitor.selves for one in each.entries)), parties[0])
    joining.check_in(competition, own.first.pk, visitor, context.user, is_here=True)
    return say(_("You have checked in for %(name)s.") % {"name": competition})


def challenge(context: Context) -> Message:
    challenges.require_challenge_ladder(context.competition)
    if len(named := read_names(context.arguments)) != 1:
        raise Mistyped
    [challenger], [defender] = context.entrant([context.player]), context.entrant([context.find(named[0])])
    made = challenges.make_challenge(context.competition, challenger, defender, _agent(context))
    posts.show(context.channel, Post.CHALLENGE, made.pk)
    return say(_("You have challenged %(name)s.") % {"name": defender})


def challenge_message(channel: Channel, pk: int) -> Message | None:
    if not (found := challenges_of(channel.competition).filter(pk=pk).first()):
        return None
    if not (found.is_waiting and found.due_at):
        return Message([challenge_in_words(found)], is_public=True)
    name = mentions(channel, [found.defender])[found.defender_id]
    deadline = fill(_("%(name)s, answer by %(when)s."), name=name, when=when(found.due_at))
    return Message([challenge_in_words(found), deadline], buttons=answer_buttons(found), is_public=True)


def answer_buttons(challenge: Challenge) -> list[Button]:
    return [
        Button(_("Accept"), action("challenge.accept", challenge.pk), "primary"),
        Button(_("Decline"), action("challenge.decline", challenge.pk), "danger"),
    ]


def accept(context: Context, pk: int) -> Message:
    accepted = challenges.accept_challenge(_challenge(context, pk), _agent(context))
    return say(challenge_in_words(accepted))


def decline(context: Context, pk: int) -> Message:
    declined = challenges.decline_challenge(_challenge(context, pk), _agent(context))
    # It is asked last, so that only someone who could decline sees it. Asking undoes the transaction.
    context.ask(say(_("Declining counts as a loss by forfeit.")), _("Decline"))
    return say(challenge_in_words(declined))


def _agent(context: Context) -> challenges.Agent:
    return challenges.Agent(context.user, selves_of(context.user))


def _challenge(context: Context, pk: int) -> Challenge:
    if found := challenges_of(context.competition).filter(pk=pk).first():
        return found
    raise Outdated(_("That button no longer works."))


COMMANDS = {
    "challenge": Command(challenge, "challenge @bo", gettext_lazy("Challenge someone above you"), writes=True),
    "join": Command(join, "join", gettext_lazy("Sign up for this competition"), writes=True),
    "checkin": Command(check_in, "checkin", gettext_lazy("Say that you are here"), writes=True),
}
BUTTONS = {"challenge.accept": accept, "challenge.decline": decline}
POSTS = {Post.CHALLENGE: challenge_message}
