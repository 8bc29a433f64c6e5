"""Answering a command or a tap. Nothing here calls out to a platform: whatever has to be posted is left to a job."""

from dataclasses import replace
from difflib import get_close_matches
from importlib import import_module
from pkgutil import iter_modules

from django.contrib.humanize.templatetags.humanize import intcomma
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.chat import commands
from league.chat.commands.context import Command, Context, Mistyped, Question, Tap, say, take
from league.chat.commands.people import explain_taken_name
from league.chat.commands.results import DIRECT_BUTTONS, direct_channel
from league.chat.models import Channel
from league.chat.rules.lineups import LONGEST_COMMAND
from league.chat.rules.messages import Incoming, Message, Strong
from league.chat.services.members import NameTaken, account_of
from league.chat.services.posts import Wording
from league.core.services.locks import SentTwice, submit_once
from league.infra.db.prepared import prepared
from league.infra.db.reads import snapshot
from league.infra.languages import in_language, language_of
from league.infra.rate_limits import LocalLimit
from ratings.errors import NotAllowed, Outdated, Refused

REQUESTS = LocalLimit("chat requests", 240, 60)
FIRST_IN_HELP = ("report", "table", "me", "vs", "why", "next", "teams")


def answer(incoming: Incoming) -> Message:
    """The reply, in the sender's language. A user's mistake is answered too, and leaves nothing changed."""
    with in_language(language_of(account_of(incoming.platform, incoming.sender.uid), incoming.sender.locale)):
        return _answer(incoming)


def _answer(incoming: Incoming) -> Message:
    try:
        REQUESTS.spend(f"{incoming.platform} {incoming.sender.uid}")
        if len(incoming.text) > LONGEST_COMMAND:
            raise Refused(_("A command can have at most %(limit)s characters.") % {"limit": intcomma(LONGEST_COMMAND)})
        return _run(incoming)
    except _Asked as asked:
        return replace(asked.question.put_to(asked.incoming), replaces=asked.incoming is not incoming)
    except NameTaken as taken:
        return explain_taken_name(incoming, taken)
    except SentTwice:
        return say(_("That has been done already."))
    except Refused as refusal:
        return say(str(refusal))


class _Asked(Exception):
    """Carries a question out of its transaction, with the request that is to run again if the answer is yes."""

    def __init__(self, question: Question, incoming: Incoming) -> None:
        self.question, self.incoming = question, incoming


def _run(incoming: Incoming) -> Message:
    context, command = _read(incoming)
    if command.writes:
        key = f"chat {incoming.platform} {incoming.sender.uid} {incoming.delivery}"
        return submit_once(key, "", lambda: _carry_out(context, command))
    if command.is_personal:
        # A snapshot cannot add a newcomer.
        _user = context.user
    with snapshot():
        return _carry_out(context, command)


def _carry_out(context: Context, command: Command) -> Message:
    try:
        return command.run(context)
    except Question as question:
        raise _Asked(question, context.incoming) from None
    except Mistyped:
        raise Refused(_("That is not quite right. For example: /ladder %(example)s") % command._asdict()) from None


@prepared
def _tied(platform: str, workspace: str, uid: str) -> QuerySet[Channel]:
    return Channel.objects.filter(active=True, platform=platform, workspace=workspace, uid=uid).select_related(
        "competition"
    )


def _read(incoming: Incoming) -> tuple[Context, Command]:
    channel = _tied.first(incoming.platform, incoming.workspace, incoming.channel)
    if incoming.action:
        name, *arguments = incoming.action.split(":")
        if name not in BUTTONS or not all(each.isdecimal() and len(each) <= 18 for each in arguments):
            raise Outdated(_("That button no longer works."))
        numbers = list(map(int, arguments))
        if channel is None and name in DIRECT_BUTTONS and numbers:
            channel = direct_channel(incoming, numbers[0])
        tap = Command(lambda context: BUTTONS[name](context, *numbers), "help", "", writes=True)
        return Context(incoming, channel, writes=True), tap
    name, *rest = incoming.text.replace("\x00", "").split() or ["help"]
    if (command := COMMANDS.get(name.lower())) is None:
        [nearest] = get_close_matches(name.lower(), COMMANDS, 1) or ["report"]
        message = _("There is no such command. Try /ladder %(example)s, or /ladder help for them all.")
        raise Refused(message % {"example": COMMANDS[nearest].example})
    return Context(incoming, channel, " ".join(rest), command.writes), command


def go_ahead(context: Context, key: int) -> Message:
    """The sender has said yes to a question, so their request runs again."""
    asked, answered = take(context.incoming, key)
    if asked.sender.uid != context.incoming.sender.uid:
        raise NotAllowed(_("That question was for somebody else."))
    again, command = _read(asked)
    return replace(_carry_out(replace(again, answered=answered), command), replaces=True)


def cancel(context: Context, key: int) -> Message:
    take(context.incoming, key)
    return Message([_("Nothing has been changed.")], replaces=True)


def show_help(context: Context) -> Message:
    is_shown = context.tied is None or context.is_organiser
    listed = [each for each in COMMANDS.values() if is_shown or not each.is_for_organisers]
    return say(*((Strong(f"/ladder {each.example}"), f" – {each.summary}") for each in listed))


_modules = [import_module(f"{commands.__name__}.{each.name}") for each in iter_modules(commands.__path__)]
_found = {name: each for module in _modules for name, each in getattr(module, "COMMANDS", {}).items()}
_found["help"] = Command(show_help, "help", gettext_lazy("List the commands"))
COMMANDS: dict[str, Command] = {
    name: _found[name] for name in (*FIRST_IN_HELP, *sorted(_found, key=lambda name: _found[name].is_for_organisers))
}
BUTTONS: dict[str, Tap] = {"go": go_ahead, "cancel": cancel} | {
    name: each for module in _modules for name, each in getattr(module, "BUTTONS", {}).items()
}
POSTS: dict[str, Wording] = {kind: each for module in _modules for kind, each in getattr(module, "POSTS", {}).items()}
