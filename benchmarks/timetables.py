"""Times making a timetable for 128 entrants through the API, and the pages and results of its day."""

from functools import partial

from django.utils import timezone

from benchmarks.draws import client, draw, entered, page, report_time, seconds, send_result, waiting
from league.core.models import Competition

GROUPS = {"mode": "championship", "fixtures": "round_robin"}
PAGES = {"Now and next": "{public}courts/", "the TV view": "{public}tv/", "the organiser's list": "{admin}timetable/"}


def make(competition: Competition, courts: int) -> None:
    names = [f"{competition.slug} {number}" for number in range(courts)]
    body = {"start": timezone.now().isoformat(), "courts": names, "match_minutes": 30, "rest_minutes": 15}
    response = client.post(f"/api/v1/competitions/{competition.slug}/timetable", body, content_type="application/json")
    assert response.status_code == 200, response.text


def time_day(name: str, slug: str, courts: int, **options: str) -> None:
    competition = entered(slug, 128, **options)
    draw(competition)
    name = f"{name} on {courts} courts"
    report_time(f"{name}: making it", seconds(partial(make, competition, courts)))
    for label, address in PAGES.items():
        report_time(f"{name}: {label}", seconds(partial(page(address), competition)))
    _match, pair = next(waiting(competition))
    report_time(f"{name}: a result, which calls the next match", seconds(partial(send_result, competition, pair), 1))
    client.delete(f"/api/v1/competitions/{slug}/timetable")


if __name__ == "__main__":
    time_day("16 groups of 8", "groups", 12, groups="16", **GROUPS)
    time_day("16 groups of 8", "wide", 50, groups="16", **GROUPS)
    time_day("Double elimination of 128", "cup", 12, mode="bracket", elimination="double")
    time_day("Round robin of 128", "all", 32, **GROUPS)
