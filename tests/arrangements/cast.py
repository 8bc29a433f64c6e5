"""Shorthand for players who arrange their matches. The clock starts on Monday 3 March 2031, at 09:00."""

import re
from datetime import datetime

from django.core import mail
from django.utils import timezone

from league.arrangements.queries.plans import plan_of
from league.arrangements.services.times import pick_time, propose_times
from league.core.models import Match
from league.core.queries.permissions import with_teams
from league.infra.models import Message
from league.infra.outbox import send_message
from tests.reporting.cast import account
from tests.support.factories import player


def march(day, hour=0, minute=0):
    return datetime(2031, 3, day, hour, minute, tzinfo=timezone.get_default_timezone())


def between(competition, *names, team=False):
    wanted = {player(name, team=team).pk for name in names}
    return next(each for each in Match.objects.filter(competition=competition) if wanted <= {*each.player_ids})


def plan(match, name):
    return plan_of(Match.objects.get(pk=match.pk), with_teams(player(name)))


def agree(competition, one, other, moment, place=""):
    match = between(competition, one, other)
    propose_times(match, player(one), [moment], place)
    pick_time(match, player(other), moment, None)
    return match


def address(match):
    return f"/matches/{match.pk}/arrange/"


def delivered(*names):
    """Send what the outbox holds. Gives the subject and text of each message, for each of those people."""
    mail.outbox.clear()
    for pk in Message.objects.order_by("pk").values_list("pk", flat=True):
        send_message(pk)
    texts = [(each.to[0], re.sub("[\u2066-\u2069]", "", f"{each.subject}\n{each.body}")) for each in mail.outbox]
    return [[text for to, text in texts if to == account(name).email] for name in names]
