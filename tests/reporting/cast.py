"""Players with accounts, and shorthand for what they do."""

import re
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from league.core.models import Match
from league.core.queries.pages import header_of
from league.reporting.models import Report
from league.reporting.queries.reporters import Reporter
from league.reporting.services.confirmations import confirm_result, finalise_due_reports
from league.reporting.services.reports import replace_reporting_link, report_result
from tests.support.factories import player, result
from tests.support.forms import Organiser

FORM = "/competitions/ladder/report/"


def account(name):
    person = player(name)
    if person.user is None:
        person.user = User.objects.create_user(f"user{person.pk}", f"user{person.pk}@example.com")
        person.save()
    return person.user


def organiser(competition):
    user = User.objects.create_user(f"runs-{competition.slug}", f"{competition.slug}@example.com")
    competition.organisers.add(user)
    return user


def report(competition, name, text, scores=None, at=None, scheduled=None):
    return report_result(competition, result(competition, text, scores, at), Reporter(account(name)), scheduled)


def version(match):
    return Report.objects.get(pk=match.pk).version


def confirm(match, name):
    return confirm_result(match, account(name), version(match))


def status(match):
    return Match.objects.get(pk=match.pk).status


def wait(monkeypatch, **time):
    """Let time pass, and run the timer."""
    later = timezone.now() + timedelta(**time)
    monkeypatch.setattr(timezone, "now", lambda: later)
    finalise_due_reports()


def count_to_confirm(user):
    return header_of(user)["to_confirm"]


def as_player(name):
    return Organiser(account(name))


def text_of(page):
    return re.sub("[\u2066-\u2069]", "", page.text)


def between(*names):
    return "?" + "&".join(f"side{number}={player(name).pk}" for number, name in enumerate(names, start=1))


def code_of(competition):
    replace_reporting_link(competition, competition.organisers.first() or organiser(competition))
    return f"/report/{competition.report_token}/"
