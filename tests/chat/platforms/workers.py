"""Connecting as a script would, and doing what the workers would."""

from io import StringIO

from django.core.management import call_command

from league.chat.models import Delivery
from league.infra.job_alerts import due_jobs
from league.infra.tasks import runner_of
from tests.chat import discord_stand_in, slack_stand_in

PLACES = {
    "slack": (slack_stand_in.WORKSPACE, slack_stand_in.CHANNEL),
    "discord": (discord_stand_in.SERVER, discord_stand_in.CHANNEL),
}


def connect(platform, competition, *more):
    workspace, channel = PLACES[platform]
    arguments = ["--workspace", workspace, "--channel", channel, "--competition", competition.slug, *more]
    call_command("connect_chat", platform, *arguments, stdout=StringIO(), stderr=StringIO())
    return competition


def send_posts():
    for label, job in due_jobs([Delivery]):
        runner_of(label).function(job)
