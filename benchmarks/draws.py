"""Times the largest leagues and knockouts, uncached, through pages, the API and result entry.

Free play is held against the same players at 1,000 matches. Work that has to grow, up to a stated limit, should feel
interactive, which is taken to be a second.
"""

from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from random import Random
from time import perf_counter
from typing import Any

from benchmarks import harness

# isort: split
from django.contrib.auth.models import User
from django.core.cache import caches
from django.test import Client
from django.utils import timezone

from league.core.models import Competition, Match
from league.core.queries.previews import who_would_move
from league.core.services import history
from league.core.services.api_tokens import create_token
from league.core.services.locks import locked
from league.core.services.matches import Result
from league.core.services.players import find_or_create_players
from league.core.services.seasons import next_season, start_competition
from league.core.services.voids import propose_void
from league.tournaments.queries.state import Tournament
from league.tournaments.services.draws import propose_draw, publish_draw
from league.tournaments.services.field import set_field
from league.tournaments.services.fixtures import enter_results
from ratings.events import Side

FEW_MATCHES, MANY_MATCHES, PLAYERS = 1_000, 50_000, 300
LARGEST_FIELD = 1024

Work = Callable[[Competition], object]

random = Random(1)
organiser = User.objects.create_superuser("organiser")
client = Client(headers={"host": "localhost", "authorization": f"Bearer {create_token(organiser, 'Timing', None)}"})
client.force_login(organiser)
names = {each.pk: each.name for each in find_or_create_players(f"Entrant {n}" for n in range(LARGEST_FIELD)).values()}
roster = list(names)


def page(address: str) -> Work:
    def visit(competition: Competition) -> None:
        roots = {"public": competition.get_absolute_url(), "api": f"/api/v1/competitions/{competition.slug}/"}
        admin = f"/admin/league/competition/{competition.pk}/"
        assert (
            client.get(address.format(**roots, admin=admin, slug=competition.slug, player=roster[7])).status_code == 200
        )

    return visit


def send_result(competition: Competition, pair: tuple[int, ...] = (roster[1], roster[2])) -> None:
    sides = [{"players": [names[pk]], "score": score} for pk, score in zip(pair, (5, 3), strict=True)]
    address = f"/api/v1/competitions/{competition.slug}/matches"
    response = client.post(address, {"sides": sides}, content_type="application/json")
    assert response.status_code == 201, response.text


def preview_voiding(competition: Competition) -> None:
    first = Match.objects.filter(competition=competition, status=Match.Status.FINAL).earliest("at", "pk")
    who_would_move(propose_void(competition, [first.pk]))


EVERY_KIND = {
    "the standings page": page("{public}"),
    "standings from the API": page("{api}standings"),
    "the fixtures page": page("{public}fixtures/"),
    "an entrant's page": page("/players/{player}/?in={slug}"),
    "the organiser's page": page("{admin}change/"),
    "previewing the first match's voiding": preview_voiding,
}


def seconds(work: Callable[[], Any], runs: int = 2) -> float:
    """The best go, since noise only ever adds time."""
    return min(harness.timed(work, 1, caches["pages"].clear) for _run in range(runs))


def report_time(label: str, elapsed: float) -> None:
    harness.report(f"{label}, in seconds", elapsed, at_most=1)


def scored(pair: list[int]) -> tuple[Side, ...]:
    first = random.random() < 0.5
    return tuple(Side((pk,), *((1, 5) if (pk == pair[0]) == first else (2, random.randrange(5)))) for pk in pair)


def free_play(matches: int) -> Competition:
    league = start_competition(f"free-{matches}", {"visibility": "public", "mode": "championship"}, None)
    now, gap, outcome = timezone.now(), timedelta(days=365) / matches, league.ruleset.outcomes[0].id
    pairs = (random.sample(roster[:PLAYERS], 2) for _match in range(matches))
    with locked(league):
        played = [history.BulkMatch(now - gap * (matches - n), scored(pair), outcome) for n, pair in enumerate(pairs)]
        history.store_matches(league, played, "Generated")
    return league


def time_free_play() -> None:
    few, many = free_play(FEW_MATCHES), free_play(MANY_MATCHES)
    name = f"Free play of {MANY_MATCHES:,}"
    for label, work in (EVERY_KIND | {"a result through the API": send_result}).items():
        small, large = (seconds(partial(work, each), 4) for each in (few, many))
        detail = f"{harness.duration(large)} against {harness.duration(small)}"
        harness.report(f"{name} against {FEW_MATCHES:,}: {label}", large / small, at_most=2, detail=detail)
    half_way = timezone.localdate() - timedelta(days=180)
    for label, address in ("the table half way", f"{{public}}?at={half_way}"), ("cross table", "{public}cross-table/"):
        report_time(f"{name}: {label}", seconds(partial(page(address), many)))


def race_series(races: int) -> Competition:
    options = {"visibility": "public", "mode": "championship", "sport": "racing", "best_results": "8"}
    series = start_competition(f"races-{races}", options, None)
    now, outcome = timezone.now(), series.ruleset.outcomes[0].id
    orders = (enumerate(random.sample(roster[:20], 20), 1) for _race in range(races))
    with locked(series):
        sides = (tuple(Side((pk,), place, 60 + place / 8) for place, pk in order) for order in orders)
        history.store_matches(series, [history.BulkMatch(now, each, outcome) for each in sides], "Generated")
    return series


def time_race_series() -> None:
    small, large = (seconds(partial(page("{public}"), race_series(races)), 4) for races in (50, 5000))
    detail = f"{harness.duration(large)} against {harness.duration(small)}"
    harness.report("A series of 5,000 races against 50: the table", large / small, at_most=2, detail=detail)


def entered(slug: str, size: int, **options: str) -> Competition:
    competition = start_competition(slug, {"visibility": "public", **options}, None)
    set_field(competition, roster[:size], None)
    return competition


def draw(competition: Competition) -> float:
    started = perf_counter()
    publish_draw(competition, propose_draw(competition), None)
    return perf_counter() - started


def waiting(competition: Competition) -> Iterator[tuple[int, tuple[int, int]]]:
    return ((game.id, game.pairing) for game in Tournament(competition).games if game.is_scheduled)


def play_in_bulk(competition: Competition) -> int:
    """Entering so many one by one would take minutes, and is not what is timed."""
    at, games = timezone.now(), waiting(competition)
    played = [Match(pk=pk, status=Match.Status.FINAL, at=at, sides=scored(list(pair))) for pk, pair in games]
    with locked(competition):
        Match.objects.bulk_update(played, ["sides"], batch_size=200)
        history.store_changed(competition, played, "Generated")
    return len(played)


def time_entry(name: str, competition: Competition) -> None:
    (_first, pair), *others = waiting(competition)
    report_time(f"{name}: the page for results", seconds(partial(page("{admin}results/"), competition)))
    report_time(f"{name}: a result through the API", seconds(partial(send_result, competition, pair), 1))
    results = {pk: Result(scored(list(pair))) for pk, pair in others[:64]}
    report_time(f"{name}: saving 64 results", seconds(partial(enter_results, competition, results, None), 1))


def time_pages(name: str, competition: Competition) -> None:
    for label, work in EVERY_KIND.items():
        report_time(f"{name}: {label}", seconds(partial(work, competition)))


def time_swiss() -> None:
    name = f"Swiss of {LARGEST_FIELD:,}"
    swiss = entered("swiss", LARGEST_FIELD, mode="championship", fixtures="swiss", tiebreaks="buchholz,head_to_head")
    for _round in range(9):
        draw(swiss)
        play_in_bulk(swiss)
    report_time(f"{name}: drawing and publishing round 10", draw(swiss))
    time_entry(name, swiss)
    time_pages(name, swiss)
    report_time(f"{name}: the chart of its rounds", seconds(partial(page("{public}cross-table/"), swiss)))
    report_time(f"{name}: its TRF file", seconds(partial(page("{admin}trf/"), swiss)))


def time_organising() -> None:
    def call(address: str, body: object = "") -> None:
        assert client.post(f"/api/v1/competitions{address}", body, content_type="application/json").status_code < 300

    settings = {"mode": "championship", "fixtures": "swiss", "sport": "chess"}
    field = [names[pk] for pk in roster[:128]]
    calls: dict[str, tuple[str, object]] = {
        "creating it": ("", {"slug": "open", "settings": settings}),
        "entering the names": ("/open/entrants", {"players": field}),
        "the draw": ("/open/draw", ""),
        "a late entry": ("/open/late-entries", {"players": ["Latecomer"]}),
        "a swap": ("/open/swaps", {"players": field[:2]}),
        "an absence": ("/open/absences", {"player": field[0], "round": 2}),
        "finishing": ("/open/finish", ""),
    }
    # The first request of a process loads the API.
    client.get("/api/v1/competitions")
    for label, arguments in calls.items():
        report_time(f"Swiss of 128 through the API: {label}", seconds(partial(call, *arguments), 1))


def time_bracket() -> None:
    name = f"Double elimination of {LARGEST_FIELD:,}"
    cup = entered("cup", LARGEST_FIELD, mode="bracket", elimination="double")
    report_time(f"{name}: drawing and publishing", draw(cup))
    time_entry(name, cup)
    while play_in_bulk(cup):
        pass
    time_pages(f"{name}, played out", cup)


def time_club_night(fixtures: str, size: int, courts: int) -> None:
    name = f"{fixtures.title()} of {size} on {courts} courts"
    night = entered(f"{fixtures}-{size}", size, mode="championship", fixtures=fixtures, courts=str(courts))
    for _round in range(10):
        slowest = draw(night)
        games = [game for game in Tournament(night).games if game.is_scheduled]
        results = {
            game.id: Result([game.sides[0]._replace(score=15), game.sides[1]._replace(place=2, score=9)])
            for game in games
        }
        enter_results(night, results, None)
    report_time(f"{name}: drawing and publishing round 10", slowest)
    report_time(f"{name}: the organiser's page, with the next draw", seconds(partial(page("{admin}night/"), night)))
    report_time(f"{name}: the standings page", seconds(partial(page("{public}"), night)))


def time_boxes(size: int) -> None:
    name = f"Boxes of {size}"
    period = entered(f"boxes-{size}", size, mode="championship", fixtures="boxes")
    report_time(f"{name}: drawing and publishing", draw(period))
    for number in (2, 3):
        play_in_bulk(period)
        for label, address in ("the boxes", "{public}"), ("the preview of the next period", "{admin}next-period/"):
            report_time(f"{name}: {label}", seconds(partial(page(address), period)))
        started = perf_counter()
        period = next_season(period, f"boxes-{size}-{number}", {}, None)
        report_time(f"{name}: starting period {number}", perf_counter() - started)


if __name__ == "__main__":
    time_free_play()
    time_race_series()
    time_swiss()
    time_organising()
    time_bracket()
    time_club_night("americano", 14, 3)
    time_club_night("americano", 128, 32)
    time_club_night("mexicano", 128, 20)
    time_boxes(128)
