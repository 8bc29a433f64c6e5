"""An invented club for `serve --demo`, built through the same services as a real one.

This module makes a ladder for each rating system. A feature adds its own part with `build(random)` in its `demo.py`.
"""

from collections.abc import Iterable
from datetime import date, datetime, timedelta
from random import Random

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from league import features
from league.core.models import Competition, Match, Player
from league.core.queries.calendar import end_of
from league.core.queries.standings import table_on
from league.core.services.disciplines import save_discipline
from league.core.services.history import BulkMatch, store_matches
from league.core.services.locks import locked
from league.core.services.matches import Result, edit_match
from league.core.services.players import save_player
from league.core.services.recalculation import catch_up
from league.core.services.schedule import take_snapshot
from league.core.services.seasons import finish_competition, next_season, start_competition
from league.core.services.voids import void_matches
from league.demo.access import PREFIX, Role
from league.demo.cast import GAMERS, PEOPLE, VISITOR, Cast
from league.demo.guide import Scene
from ratings.events import Side, places_from_scores

Played = tuple[datetime, list[Side]]


@transaction.atomic
def ensure_demo() -> None:
    """Build it, unless the database holds anything already."""
    if any(model.objects.exists() for model in (Competition, Player, User)):
        return
    _make_accounts()
    for ladder in (_foosball, _darts, _skirmish, _board_games, _table_tennis):
        ladder(Random(1))
    for part in features.load("demo"):
        part.build(Random(1))
    # The home page starts with the competition that opened last.
    for scene in reversed(Scene):
        Competition.objects.filter(slug=scene.slug).update(opened_at=timezone.now())


def start(slug: str, name: str, discipline: str, **options: str) -> Competition:
    competition = start_competition(slug, {"name": name, "visibility": "public", **options}, None)
    competition.discipline.name = discipline
    save_discipline(competition.discipline, None)
    return competition


def ago(days: int) -> date:
    return timezone.localdate() - timedelta(days=days)


def _make_accounts() -> None:
    """None has a password."""
    User.objects.create_superuser(Role.ORGANISER.username)
    for player in Cast([*PEOPLE, *GAMERS], Random()).players:
        player.user = User.objects.create_user(Role.PLAYER.username if player.name == VISITOR else PREFIX + player.key)
        save_player(player, None)


def _table_tennis(random: Random) -> None:
    cast = Cast(PEOPLE[:14], random)
    about = "The table is by the kitchen on the second floor. Play a game to 11, and report it from your phone."
    first = start("table-tennis-1", "Office table tennis, season 1", "Table tennis", description=about)
    _store(first, _games(cast, ago(120), ago(61), per_day=3, target=11))
    finish_competition(first, None, at=end_of(ago(61)))
    options = {"name": "Office table tennis", "starts_on": str(ago(60)), "carry_over": "on"}
    season = next_season(first, Scene.OFFICE.slug, options, None)
    _store(season, _games(cast, ago(60), ago(0), per_day=4, target=11))

    # Give the change log something to show.
    mistyped, duplicate = Match.objects.filter(competition=season).order_by("-at")[18:20]
    a, b = mistyped.sides
    corrected = [Side(a.players, b.place, b.score), Side(b.players, a.place, a.score)]
    edit_match(mistyped, Result(corrected), None, "The scores were the wrong way round")
    void_matches(season, [duplicate.pk], None, "Entered twice")
    catch_up(season)
    _note_last_week(season)


def _foosball(random: Random) -> None:
    season = start("foosball", "Foosball doubles", "Foosball", system="margin", team_mode="individual")
    _store(season, _games(Cast(PEOPLE[2:12], random), ago(130), ago(100), per_day=2, target=10, size=2))
    finish_competition(season, None, at=end_of(ago(100)))


def _darts(random: Random) -> None:
    season = start("darts", "Darts fortnight", "Darts", system="climb")
    _store(season, _games(Cast(PEOPLE[::2], random), ago(164), ago(151), per_day=4, target=3))
    finish_competition(season, None, at=end_of(ago(151)))


def _board_games(random: Random) -> None:
    about = "Whatever is on the shelf, four to a table. Enter everyone's points, and the highest score wins."
    options = {"system": "skill", "sport": "board_game", "description": about}
    season, cast = start(Scene.GAMES.slug, "Board-game night", "Board games", **options), Cast(PEOPLE[6:16], random)
    games = []
    for days in range(71, 0, -7):
        for minutes in (270, 210, 150, 90):
            table = cast.pick(4)
            scores = [round(random.gauss(60 + cast.skill[pk] / 15, 10)) for pk in table]
            sides = list(map(Side, [(pk,) for pk in table], places_from_scores(scores), scores))
            games.append((end_of(ago(days)) - timedelta(minutes=minutes), sides))
    _store(season, games)
    _note_last_week(season)


def _skirmish(random: Random) -> None:
    about = "Two against two, first to 13 rounds. Choose Play, and the queue finds you a fair match."
    options = {"system": "arena", "tiers": "0,1400,1550,1700,1850", "description": about}
    season = start(Scene.QUEUE.slug, "Skirmish ranked", "Skirmish", **options)
    _store(season, _games(Cast([*GAMERS, VISITOR], random), ago(25), ago(0), per_day=4, target=13, size=2))
    _note_last_week(season)


def _games(cast: Cast, first: date, last: date, per_day: int, target: int, size: int = 1) -> Iterable[Played]:
    for moment in cast.times(first, last, per_day):
        players = cast.pick(2 * size)
        yield moment, cast.play(players[:size], players[size:], target)


def _store(season: Competition, games: Iterable[Played]) -> None:
    outcome = season.ruleset.outcomes[0].id
    with locked(season):
        store_matches(season, [BulkMatch(at, sides, outcome) for at, sides in games], "Demo results")
    catch_up(season)


def _note_last_week(season: Competition) -> None:
    """The table's arrows compare with this."""
    take_snapshot(season, table_on(season, ago(6)), end_of(ago(6)))
