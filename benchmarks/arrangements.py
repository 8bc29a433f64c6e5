"""Times My matches, arranging, the calendar, reminders and nudging, in a small league and in the largest."""

from datetime import timedelta
from functools import partial

from benchmarks.draws import client, draw, entered, organiser, page, report_time, roster, seconds

# isort: split
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext, override_settings
from django.utils import timezone

from league.arrangements.queries.calendars import own_calendar_secret
from league.arrangements.services.reminders import send_reminders
from league.core.models import Player
from league.tournaments.services.fixtures import schedule_fixtures

SIZES = (6, 128)


def main() -> None:
    for pk in roster[1 : max(SIZES)]:
        Player.objects.filter(pk=pk).update(user=User.objects.create(username=f"user{pk}", email=f"{pk}@example.com"))
    Player.objects.filter(pk=roster[0]).update(user=organiser)
    for size in SIZES:
        draw(league := entered(f"arranged-{size}", size, mode="championship", fixtures="round_robin"))
        now, rounds = timezone.now(), league.fixtures.filter(round__lte=2).values_list("event", "round")
        schedule_fixtures(league, {pk: now + timedelta(hours=12 * number - 18) for pk, number in rounds}, None)
        match = league.fixtures.filter(round=3, event__participants__player=roster[0]).get().event_id
        addresses = {
            "My matches": "/my-matches/",
            "their places": "/my-matches/places/",
            "my matches from the API": "/api/v1/me/matches",
            "the calendar": f"/calendar/{organiser.pk}/{own_calendar_secret(organiser)}/matches.ics",
            "the page that arranges": f"/matches/{match}/arrange/",
            "who is overdue": "{admin}overdue/",
        }
        for label, address in addresses.items():
            with CaptureQueriesContext(connection) as queries:
                page(address)(league)
            label = f"Round robin of {size}: {label}, in {len(queries)} queries"
            report_time(label, seconds(partial(page(address), league)))
        time = (now + timedelta(days=3)).isoformat()
        propose = partial(client.post, f"/api/v1/matches/{match}/propose", {"times": [time]}, "application/json")
        report_time(f"Round robin of {size}: proposing a time", seconds(propose, runs=1))
        with override_settings(EMAIL_URL="dummymail://"):
            for label in ("reminding everyone", "finding nothing new to remind of"):
                report_time(f"Round robin of {size}: {label}", seconds(send_reminders, runs=1))


if __name__ == "__main__":
    main()
