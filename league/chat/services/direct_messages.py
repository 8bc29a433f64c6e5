"""The outbox's channel for people who are in a chat. It sends the words of the email, and buttons where it has any."""

import re
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from league.chat.models import Channel, Member
from league.chat.rules.messages import Button, Gone, Line, Link, Message, Platform, Rejected, Strong, TryLater, action
from league.core.models.event import Transition
from league.core.models.player import is_stand_in
from league.infra import outbox
from league.infra.db.prepared import prepared
from league.reporting.queries.reports import Case
from ratings.errors import Refused

NAME = "chat"


class DirectMessages:
    def __init__(self, platform_named: Callable[[str], Platform]) -> None:
        self.platform_named = platform_named

    def is_set_up(self) -> bool:
        return bool(_any_channel())

    def carries(self, kind: str) -> bool:
        """A link that resets a password must not reach whoever has got hold of a chat account."""
        return not kind.startswith("accounts.")

    def reaches(self, user: User | None) -> bool:
        return user is not None and bool(_members(user))

    def send(self, user: User | None, draft: outbox.Draft, text: str) -> None:
        if not (user and (member := _members.first(user))):
            return
        subject, _break, body = text.partition("\n\n")
        case = draft.facts.get("case")
        is_asked = isinstance(case, Case) and case.can_contest and not (case.has_confirmed or is_reporters_side(case))
        buttons = verdict_buttons(case) if isinstance(case, Case) and is_asked else []
        lines: list[Line] = [(Strong(" ".join(subject.split())),), *map(_line, body.splitlines())]
        if is_stand_in(user) and not buttons:
            lines.append(_("You need no account: type /ladder next in the competition's channel."))
        message = Message(lines, buttons=buttons)
        try:
            self.platform_named(member.platform).send_direct(member.uid, message)
        except Gone:
            # They have left, or do not take direct messages. Nobody here can mend that.
            return
        except TryLater as error:
            if error.seconds is None:
                raise ConnectionError(str(error)) from None
            raise outbox.Postponed(str(error), timezone.now() + timedelta(seconds=error.seconds)) from None
        except Rejected as error:
            raise Refused(str(error)) from None


@prepared
def _members(user: User) -> QuerySet[Member]:
    """A platform whose channels are all switched off, as on a restored copy, gets nothing."""
    in_use = Channel.objects.filter(active=True).values("platform")
    return Member.objects.filter(user=user, platform__in=in_use).order_by("-pk")


def _line(text: str) -> Line:
    """Only the site's own addresses become links."""
    parts = re.split(rf"((?<!\S){re.escape(settings.SITE_URL)}/[\w/?=&%:.~-]*)", text, flags=re.ASCII)
    return tuple(Link(part, part) if index % 2 else part for index, part in enumerate(parts) if part)


def is_reporters_side(case: Case) -> bool:
    reporter = case.report.reporter_id
    return reporter is not None and any(case.agreeing.get(side) == reporter for side in case.own_sides)


def verdict_buttons(case: Case) -> list[Button]:
    """Confirm and Contest, as far as anybody can still use them."""
    match, until = case.match, case.report.contestable_until
    contest = Button(_("Contest"), action("contest", match.pk), "danger")
    if match.can(Transition.CONFIRM):
        return [Button(_("Confirm"), action("confirm", match.pk, case.report.version), "primary"), contest]
    return [contest] if match.is_final_match and until and until > timezone.now() and not case.disputes else []


@prepared
def _any_channel() -> QuerySet[Channel, Any]:
    return Channel.objects.filter(active=True).order_by().values_list("pk")[:1]
