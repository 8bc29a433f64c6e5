"""Times the forecast's job on leagues and knockouts up to the largest, and then its pages and calls, uncached."""

from functools import partial
from time import process_time

from benchmarks import harness
from benchmarks.draws import draw, entered, page, report_time, scored, seconds, waiting

# isort: split
from league.core.models import Competition
from league.core.services.matches import Result
from league.forecasts.models import Forecast
from league.forecasts.services import work_out_outlook
from league.tournaments.services.fixtures import enter_results

LEAGUE, KNOCKOUT = {"mode": "championship", "promoted": "2", "play_off_places": "4"}, {"mode": "bracket"}
ROUND_ROBIN, SWISS = LEAGUE | {"fixtures": "round_robin"}, LEAGUE | {"fixtures": "swiss", "tiebreaks": "buchholz"}
FIELDS = [
    ("Round robin", 6, ROUND_ROBIN),
    ("Double round robin", 33, ROUND_ROBIN | {"legs": "2"}),
    ("Round robin", 128, ROUND_ROBIN),
    ("32 groups", 128, ROUND_ROBIN | {"groups": "32", "play_off_places": "64"}),
    ("Swiss", 16, SWISS),
    ("Swiss", 128, SWISS),
    ("Double elimination", 128, KNOCKOUT | {"elimination": "double"}),
    ("Single elimination", 1024, KNOCKOUT),
]
ADDRESSES = {
    "the forecast page": "{public}forecast/",
    "the fixtures page": "{public}fixtures/",
    "the forecast from the API": "{api}forecast",
    "fixtures' chances from the API": "{api}forecast/fixtures",
}
LONGEST_JOB = 10


def under_way(slug: str, size: int, options: dict[str, str]) -> Competition:
    draw(competition := entered(slug, size, **options))
    first = list(waiting(competition))[: size // 2]
    enter_results(competition, {pk: Result(scored(list(pair))) for pk, pair in first}, None)
    return competition


def main() -> None:
    for number, (kind, size, options) in enumerate(FIELDS):
        competition, name = under_way(f"forecast-{number}", size, options), f"{kind} of {size:,}"
        started = process_time()
        outlook = work_out_outlook(competition)
        detail = f"{len(outlook.fixtures):,} fixtures, {outlook.odds.runs:,} runs"
        harness.report(f"{name}: the job, in CPU seconds", process_time() - started, at_most=LONGEST_JOB, detail=detail)
        Forecast.objects.create(competition=competition, outlook=outlook)
        for label, address in ADDRESSES.items() if size > 100 else ():
            report_time(f"{name}: {label}", seconds(partial(page(address), competition)))


if __name__ == "__main__":
    main()
