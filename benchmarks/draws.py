"""Times large draws and their pages, through the services: python -m benchmarks.draws

Each should feel interactive, which is taken to be a second or so.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from time import perf_counter, process_time

from benchmarks import harness  # noqa: F401

# isort: split
from django.db import connection
from django.test import Client

from league.models import Competition, Match
from league.queries.previews import who_would_move
from league.queries.tournaments.state import Tournament
from league.services.matches import Result
from league.services.players import find_or_create_players
from league.services.seasons import start_competition
from league.services.tournaments.draws import propose_draw, publish_draw
from league.services.tournaments.field import set_field
from league.services.tournaments.fixtures import enter_results
from league.services.voiding import propose_void
from ratings.events import Side


@contextmanager
def timed(label: str) -> Iterator[None]:
    start, cpu = perf_counter(), process_time()
    yield
    times = f"{(perf_counter() - start) * 1000:8.0f} ms {(process_time() - cpu) * 1000:8.0f} ms of CPU"
    print(f"{connection.vendor:<11}{label:<68}{times}", flush=True)


def entered(slug: str, size: int, **options: str) -> Competition:
    competition = start_competition(slug, {"visibility": "public", **options}, None)
    players = find_or_create_players(f"Entrant {number}" for number in range(size))
    set_field(competition, [player.pk for player in players.values()], None)
    return competition


def results(competition: Competition, random: Random) -> dict[int, Result]:
    found = {}
    for game in Tournament(competition).games:
        if game.is_scheduled:
            winner, loser = random.sample(game.pairing, 2)
            found[game.id] = Result([Side((winner,), 1, 5), Side((loser,), 2, random.randrange(5))])
    return found


def visit(competition: Competition, query: str = "") -> None:
    assert Client(headers={"host": "localhost"}).get(competition.get_absolute_url() + query).status_code == 200


def time_swiss(size: int, random: Random) -> None:
    swiss = entered("swiss", size, mode="championship", fixtures="swiss", tiebreaks="buchholz,head_to_head")
    visit(swiss)
    for number in range(1, 6):
        with timed(f"Swiss of {size}, round {number}: pair"):
            draw = propose_draw(swiss)
        with timed(f"Swiss of {size}, round {number}: publish"):
            publish_draw(swiss, draw, None)
        enter_results(swiss, results(swiss, random), None)
    with timed(f"Swiss of {size}: the table's page, uncached"):
        visit(swiss)


def time_largest_table(size: int, random: Random) -> None:
    league = entered("league", size, mode="championship", fixtures="round_robin")
    publish_draw(league, propose_draw(league), None)
    *played, last = results(league, random).items()
    # Entering so many one by one would take minutes, and is not what is timed.
    finals = [Match(pk=pk, status=Match.Status.FINAL, sides=tuple(result.sides)) for pk, result in played]
    Match.objects.bulk_update(finals, ["status", "sides"], batch_size=200)
    with timed(f"Round robin of {size}, played out: one result"):
        enter_results(league, dict([last]), None)
    for label in "uncached", "cached":
        with timed(f"Round robin of {size}, played out: the table's page, {label}"):
            visit(league)


def time_bracket(size: int, random: Random) -> None:
    name, cup = f"Double elimination of {size}", entered("cup", size, mode="bracket", elimination="double")
    with timed(f"{name}: draw and publish"):
        publish_draw(cup, propose_draw(cup), None)
    with timed(f"{name}: page, uncached"):
        visit(cup)
    first, *others = results(cup, random).items()
    with timed(f"{name}: one result"):
        enter_results(cup, dict([first]), None)
    with timed(f"{name}: a page of 128 results"):
        enter_results(cup, dict(others[:128]), None)
    while waiting := results(cup, random):
        enter_results(cup, waiting, None)
    for label, query in ("uncached", ""), ("cached", ""), ("following an entrant", "?q=Entrant+7"):
        with timed(f"{name}, played out: page, {label}"):
            visit(cup, query)
    with timed(f"{name}: what voiding a first match undoes"):
        assert who_would_move(propose_void(cup, [Match.objects.get(fixture__node="W1-1").pk])).undone


if __name__ == "__main__":
    time_swiss(500, Random(1))
    time_largest_table(200, Random(1))
    time_bracket(1024, Random(1))
