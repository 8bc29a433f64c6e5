"""Replaying, recording, correcting and looking back, on the large site."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from benchmarks.commands import measure
from benchmarks.comparing import compare
from benchmarks.harness import duration, generate, report, table, timed
from benchmarks.replay import import_sheet, time_rewriting_replay
from benchmarks.sites import Site

# isort: split

from django.utils import timezone

from league.core.models import Competition, Event, Match, Participant
from league.core.models.event import Transition
from league.core.queries.standings import table_on
from league.core.services.competitions import change_options
from league.core.services.matches import Result, edit_match, record_match
from league.core.services.recalculation import catch_up
from league.core.services.rules import change_settings
from ratings.events import Side
from ratings.systems import SYSTEMS


def time_per_participant(season: Competition, seconds: float) -> float:
    return seconds / Participant.objects.filter(competition=season).count()


def newest_first(season: Competition) -> "list[Match]":
    return list(Match.objects.filter(competition=season, status=Event.Status.FINAL).order_by("-at", "-pk")[:10_001])


def time_flipping(season: Competition) -> float:
    pk = newest_first(season)[-1].pk

    def flip() -> None:
        match = Match.objects.get(pk=pk)
        a, b = match.sides
        edit_match(match, Result([Side(a.players, b.place, b.score), Side(b.players, a.place, a.score)]), None)
        catch_up(season)

    return timed(flip)


def time_confirming(season: Competition) -> float:
    yesterday = timezone.now() - timedelta(days=1)
    reports = iter(
        [
            record_match(season, Result(each.sides, yesterday), None, Event.Status.REPORTED)
            for each in newest_first(season)[:9]
        ]
    )

    def confirm() -> None:
        match = next(reports)
        edit_match(match, Result(match.sides), None, transition=Transition.CONFIRM)
        catch_up(season)

    return timed(confirm, runs=9)


def compare_recording(sites: Sequence[Site], size: int) -> None:
    @contextmanager
    def recording(site: Site) -> Iterator[Callable[[], object]]:
        players = list(site.season.standings.order_by("played").values_list("player_id", flat=True)[: 2 * size])
        sides = [Side(tuple(players[:size]), 1), Side(tuple(players[size:]), 2)]
        yield partial(record_match, site.season, Result(sides), None)

    found, what = compare("", sites, recording, turns=50), f"Recording the newest match, {size}v{size}"
    detail = f"{duration(found.large.seconds)} against {duration(found.small.seconds)}"
    report(f"{what}: large × small", found.ratio, at_most=1.5, detail=detail)
    report(f"{what}: queries", found.large.queries, at_most=12)


def compare_systems() -> None:
    seasons = {name: generate(f"under-{name}", 10_000, 200, system=name) for name in SYSTEMS}
    turns = [{name: time_rewriting_replay(each, runs=2) for name, each in seasons.items()} for _ in range(2)]
    times = {name: min(turn[name] for turn in turns) for name in SYSTEMS}
    for name in list(SYSTEMS)[1:]:
        report(f"Replay under {name}: × transfer", times[name] / times["transfer"], at_most=2)


def run(sites: Sequence[Site], sheet: Path | None) -> None:
    small, large = sites
    table("The history")
    for site in sites:
        change_options(site.season, {"fair_play": "off"}, None)
    for size in (1, 5):
        compare_recording(sites, size)

    season = large.season
    # Under a new K every ledger row differs, and has to be written.
    change_settings(season, {"k": season.ruleset.engine.k + 1}, None)
    replay, peak = measure(large, "replay {slug}")
    report("Replay, every row rewritten: GB", peak / 1000, at_most=1, detail=duration(replay))
    season = large.season
    pace, half_way = time_per_participant(season, replay), date.fromisoformat(large.values["half_way"])
    for what, seconds, limit in (
        ("Flipping a winner 10,000 from the end", time_flipping(season), 5),
        ("Confirming a day-old match", time_confirming(season), 1),
        ("Standings as of a date", timed(lambda: table_on(season, half_way), runs=3), 10),
    ):
        report(f"{what}: % of a replay", 100 * seconds / replay, at_most=limit, detail=duration(seconds))

    small.enter()
    if sheet:
        real = import_sheet(sheet, "sheet")
        usual_pace = time_per_participant(real, time_rewriting_replay(real))
        detail = f"{pace * 1e6:.1f} µs against {usual_pace * 1e6:.1f} µs"
        report("Replay: time per participant × the sheet's", pace / usual_pace, at_most=1.5, detail=detail)
    compare_systems()
