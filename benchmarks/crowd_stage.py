"""Fills a queue for `benchmarks.crowd`, and arranges its matches. It runs under either commit, so it uses few imports.

It reads a number of players, and prints their sessions. It then reads lists of them to match in pairs, and at the end
prints when each was matched.
"""

import json
import sys
from datetime import timedelta
from random import Random

import django

django.setup()

from django.apps import apps  # noqa: E402
from django.contrib.auth.models import User  # noqa: E402
from django.db import transaction  # noqa: E402
from django.test import Client  # noqa: E402

try:
    from tests.queues import cast
    from tests.support.factories import player, season
except ImportError:
    # Where the released version has them.
    from tests.factories import player, season

    from tests import queue_cast as cast

Member, Seat = apps.get_model("league", "TicketMember"), apps.get_model("league", "Seat")
TOO_FAR = 10_000
members, sessions, random = [], [], Random(1)

with transaction.atomic():
    ticket = cast.join(cast.queue_for(season(), team_size=1, name="Crowd"), "Model")
    model, now = ticket.members.get(), ticket.joined_at
    ticket.delete()
    for number in range(int(input())):
        person = player(f"Player {number}")
        person.user = User.objects.create(username=f"player{number}")
        person.save()
        (client := Client()).force_login(person.user)
        sessions.append(client.cookies["sessionid"].value)
        ticket.pk, ticket.joined_at = None, now - timedelta(seconds=random.uniform(0, 60))
        ticket.save()
        facts = model.facts._replace(rating=TOO_FAR * number)
        members.append(Member.objects.create(ticket=ticket, player=person, facts=facts, wishes=model.wishes))
print(json.dumps(sessions), flush=True)

for line in sys.stdin:
    chosen = [members[number] for number in json.loads(line)]
    with transaction.atomic():
        for first, second in zip(chosen[::2], chosen[1::2], strict=True):
            Member.objects.filter(pk=second.pk).update(facts=first.facts)

matched = dict(Seat.objects.order_by("-pk").values_list("member", "lobby__created_at"))
print(json.dumps({number: matched[each.pk].timestamp() for number, each in enumerate(members) if each.pk in matched}))
