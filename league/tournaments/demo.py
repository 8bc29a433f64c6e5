"""Groups that lead to play-offs on the ladder's own roster, a Swiss, an Americano and boxes."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from random import Random

from django.utils import timezone

from league.core.models import Competition
from league.core.queries.calendar import start_of
from league.core.queries.competitions import competition_named
from league.core.services.matches import Result
from league.core.services.seasons import finish_competition
from league.demo.cast import PEOPLE, Cast
from league.demo.club import start
from league.tournaments.queries.qualifiers import seed_from
from league.tournaments.queries.rounds import Stage, current_stage, stages
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.tables import tables_of
from league.tournaments.services.draws import propose_draw, publish_draw
from league.tournaments.services.field import enter_field, set_field
from league.tournaments.services.fixtures import enter_results, schedule_fixtures
from league.tournaments.services.rulings import deduction, make_rulings
from ratings.events import places_from_scores

EVENING = timedelta(hours=19)


def build(random: Random) -> None:
    cast = Cast(PEOPLE, random)
    _play_offs(_groups(cast), cast)
    _swiss(cast)
    _americano(cast, random)
    _boxes(cast)


def _groups(cast: Cast) -> Competition:
    options = {
        "mode": "championship",
        "fixtures": "round_robin",
        "groups": "3",
        "tiebreaks": "head_to_head,score_difference",
    }
    groups = start("club-cup-groups", "Club cup, groups", "Table tennis cup", **options)
    _draw(groups, seed_from(competition_named("table-tennis-2"), count=15).field)
    for days_ago in range(40, 15, -5):
        _play(groups, cast, _schedule(groups, -days_ago))
    last = tables_of(Tournament(groups))[0][-1].entrant
    latecomer = next(player for player in cast.players if player.pk == last)
    make_rulings(groups, deduction(latecomer, 1, "Arrived late twice"), None)
    finish_competition(groups, None)
    return groups


def _play_offs(groups: Competition, cast: Cast) -> None:
    options = {"mode": "bracket", "elimination": "double", "best_of": "3,5"}
    play_offs = start("club-cup", "Club cup, play-offs", "Table tennis play-offs", **options)
    enter_field(play_offs, [], lambda _named: seed_from(groups, count=8), None)
    publish_draw(play_offs, propose_draw(play_offs), None)
    for days_ago in (12, 9, 6, 3):
        _play(play_offs, cast, _schedule(play_offs, -days_ago))
    _schedule(play_offs, 2)


def _swiss(cast: Cast) -> None:
    options = {"mode": "championship", "fixtures": "swiss", "tiebreaks": "buchholz,score_difference"}
    swiss = start("pool-swiss", "Pool night", "Pool", **options)
    set_field(swiss, [player.pk for player in cast.players[:13]], None)
    for days_ago in (21, 14, 7, -1):
        publish_draw(swiss, propose_draw(swiss), None)
        stage = _schedule(swiss, -days_ago)
        if days_ago > 0:
            _play(swiss, cast, stage)


def _americano(cast: Cast, random: Random) -> None:
    options = {"mode": "championship", "fixtures": "americano", "sport": "padel"}
    night = start("padel-night", "Padel Americano", "Padel", **options)
    _draw(night, [player.pk for player in cast.players[:10]])
    for _round in range(3):
        results = {}
        for game in Tournament(night).games[-2:]:
            scores = [points := random.randint(7, 17), 24 - points]
            sides = zip(game.sides, places_from_scores(scores), scores, strict=True)
            results[game.id] = Result([side._replace(place=place, score=score) for side, place, score in sides])
        enter_results(night, results, None)
        publish_draw(night, propose_draw(night), None)


def _boxes(cast: Cast) -> None:
    boxes = start("darts-boxes", "Darts boxes", "Darts boxes", mode="championship", fixtures="boxes")
    _draw(boxes, [player.pk for player in cast.players[:15]])
    for stage in stages(Tournament(boxes)):
        _play(boxes, cast, replace(stage, games=stage.games[:6]))


def _draw(competition: Competition, field: Sequence[int]) -> None:
    set_field(competition, field, None)
    publish_draw(competition, propose_draw(competition), None)


def _schedule(competition: Competition, days_ahead: int) -> Stage:
    """The round that is next to be played."""
    stage = current_stage(stages(Tournament(competition)))
    assert stage
    evening = start_of(timezone.localdate() + timedelta(days=days_ahead)) + EVENING
    schedule_fixtures(competition, {each.game.id: evening for each in stage.engagements}, None)
    return stage


def _play(competition: Competition, cast: Cast, stage: Stage) -> None:
    results = {}
    for each in stage.engagements:
        home, away = (side.players for side in each.game.sides)
        results[each.game.id] = Result(cast.play(home, away, each.best_of // 2 + 1 if each.game.node else 3))
    enter_results(competition, results, None)
