"""An invented club for `serve --demo`, built through the same services as a real one.

This module makes a ladder for each rating system. A feature adds its own part with `build(random)` in its `demo.py`.
"""

from datetime import date, timedelta
from random import Random

from django.db import transaction
from django.utils import timezone

from league import features
from league.core.models import Competition, Match
from league.core.queries.calendar import end_of
from league.core.queries.standings import table_on
from league.core.services.adjustments import adjust_rating
from league.core.services.disciplines import save_discipline
from league.core.services.history import BulkMatch, store_matches
from league.core.services.locks import locked
from league.core.services.matches import Result, edit_match, record_match
from league.core.services.players import save_player
from league.core.services.recalculation import catch_up
from league.core.services.schedule import take_snapshot
from league.core.services.seasons import finish_competition, next_season, start_competition
from league.core.services.voids import void_matches
from league.demo.cast import GAMERS, PEOPLE, TEAMS, Cast
from ratings.events import Side, Statistics


@transaction.atomic
def ensure_demo() -> None:
    if Competition.objects.exists():
        return
    # The home page lists the newest competitions first, so a part can ask to be built before the ladders.
    early = [part.build for part in features.load("demo") if getattr(part, "BEFORE_LADDERS", False)]
    late = [part.build for part in features.load("demo") if part.build not in early]
    for build in (*early, _ladders, *late):
        build(Random(1))


def _ladders(random: Random) -> None:
    for season in (_foosball, _volleyball, _darts, _skirmish, _squash, _table_tennis):
        competition = season(random)
        catch_up(competition)
        take_snapshot(competition, table_on(competition, _ago(6)), end_of(_ago(6)))


def start(slug: str, name: str, discipline: str, **options: str) -> Competition:
    competition = start_competition(slug, {"name": name, "visibility": "public", **options}, None)
    competition.discipline.name = discipline
    save_discipline(competition.discipline, None)
    return competition


def _table_tennis(random: Random) -> Competition:
    cast = Cast(PEOPLE[:-1], random)
    earlier = start("table-tennis-1", "Table tennis, season 1", "Table tennis", starts_on=str(_ago(180)))
    _fill(earlier, cast, _ago(180), _ago(91), per_day=4, target=11)
    finish_competition(earlier, None, at=end_of(_ago(91)))
    options = {"name": "Table tennis, season 2", "starts_on": str(_ago(90)), "carry_over": "on"}
    season = next_season(earlier, "table-tennis-2", options, None)
    _fill(season, cast, _ago(90), _ago(0), per_day=5, target=11)

    # Add some entries to the change log, and a new player who is not ranked yet.
    mistyped, duplicate = Match.objects.filter(competition=season).order_by("-at")[8:10]
    a, b = mistyped.sides
    corrected = [Side(a.players, b.place, b.score), Side(b.players, a.place, a.score)]
    edit_match(mistyped, Result(corrected), None, "The scores were the wrong way round")
    void_matches(season, [duplicate.pk], None, "Entered twice")
    adjust_rating(season, cast.players[3], -15, "Missed a challenge", None, end_of(_ago(20)))
    cast = Cast(PEOPLE, random)
    for opponent in cast.players[:2]:
        record_match(season, Result(cast.play([cast.players[-1].pk], [opponent.pk], 11)), None)
    return season


def _foosball(random: Random) -> Competition:
    season = start("foosball", "Foosball doubles", "Foosball", team_mode="individual")
    _fill(season, Cast(PEOPLE[4:20], random), _ago(75), _ago(0), per_day=3, target=10, size=2)
    return season


def _volleyball(random: Random) -> Competition:
    season = start("volleyball", "Volleyball ladder", "Volleyball", system="margin")
    cast, people = Cast(TEAMS, random, teams=True), Cast(PEOPLE, random).players
    for index, team in enumerate(cast.players):
        save_player(team, None, roster=people[index :: len(TEAMS)])
    _fill(season, cast, _ago(60), _ago(0), per_day=1, target=3)
    return season


def _darts(random: Random) -> Competition:
    season = start("darts", "Darts fortnight", "Darts", system="climb")
    _fill(season, Cast(PEOPLE[::2], random), _ago(12), _ago(0), per_day=5, target=3)
    return season


def _squash(random: Random) -> Competition:
    season = start("squash-ladder", "Squash ladder", "Squash singles", system="skill")
    _fill(season, Cast(PEOPLE[1::2], random), _ago(45), _ago(0), per_day=2, target=11)
    return season


def _skirmish(random: Random) -> Competition:
    season = start("skirmish", "Skirmish ranked", "Skirmish", system="arena", tiers="0,1400,1550,1700,1850")
    cast = Cast(GAMERS, random)
    for moment in cast.times(_ago(40), _ago(0), per_day=2):
        lobby = cast.pick(10)
        statistics = {
            pk: Statistics(
                kd=round(random.lognormvariate(cast.skill[pk] / 900 - 0.2, 0.3), 2), ping=random.randint(15, 90)
            )
            for pk in lobby
        }
        record_match(season, Result(cast.play(lobby[:5], lobby[5:], 13), moment, statistics=statistics), None)
    return season


def _fill(season: Competition, cast: Cast, first: date, last: date, per_day: int, target: int, size: int = 1) -> None:
    matches = []
    for moment in cast.times(first, last, per_day):
        players = cast.pick(2 * size)
        matches.append(
            BulkMatch(moment, cast.play(players[:size], players[size:], target), season.ruleset.outcomes[0].id)
        )
    with locked(season):
        store_matches(season, matches, "Demo results")
    catch_up(season)


def _ago(days: int) -> date:
    return timezone.localdate() - timedelta(days=days)
