"""The tennis club's cup, and a chess Swiss whose round waits for its last result."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from random import Random

from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from league.core.admin.pages import page_url
from league.core.models import Competition, Event, Player
from league.core.queries.calendar import start_of
from league.core.services.matches import Result
from league.core.services.voids import void_matches
from league.demo.access import Role
from league.demo.cast import PEOPLE, VISITOR, Cast
from league.demo.club import ago, start
from league.demo.guide import Scene, Suggestion, still_there
from league.tournaments.queries.open_fixtures import has_rounds_to_draw, is_played_out, latest_round
from league.tournaments.queries.rounds import current_stage, stages
from league.tournaments.queries.state import Tournament
from league.tournaments.services.draws import propose_draw, publish_draw, take_back_draw
from league.tournaments.services.field import set_field
from league.tournaments.services.fixtures import enter_results, schedule_fixtures
from ratings.events import Side

EVENING = timedelta(hours=19)
CUP = "tennis-cup"
Play = Callable[[Sequence[int], Sequence[int]], list[Side]]


def build(random: Random) -> None:
    _cup(Cast([*PEOPLE[14:21], VISITOR], random))
    _swiss(Cast([*PEOPLE[3:23:2], VISITOR, PEOPLE[0]], random))


def _cup(cast: Cast) -> None:
    about = "Eight players, one cup. Each match is the best of three sets."
    cup = start(CUP, "Tennis cup", "Cup tennis", mode="bracket", sport="tennis", description=about)
    set_field(cup, [player.pk for player in cast.players], None)
    publish_draw(cup, propose_draw(cup), None)
    _date_round(cup, days_ago=9)
    _play(cup, cast.play_tennis)
    _date_round(cup, days_ago=2)
    _play(cup, cast.play_tennis, leaving=1)


def _swiss(cast: Cast) -> None:
    about = "Seven rounds, one each week. Each player has 60 minutes, and 30 seconds more for each move."
    options = {"mode": "championship", "fixtures": "swiss", "swiss_rounds": "7", "sport": "chess", "description": about}
    swiss = start(Scene.CHESS.slug, "Chess championship", "Chess", **options)
    set_field(swiss, [player.pk for player in cast.players], None)
    for days_ago in (22, 15, 8, 1):
        publish_draw(swiss, propose_draw(swiss), None)
        _date_round(swiss, days_ago)
        _play(swiss, cast.play_chess, leaving=days_ago == 1)


def _date_round(competition: Competition, days_ago: int) -> None:
    stage = still_there(current_stage(stages(Tournament(competition))))
    evening = start_of(ago(days_ago)) + EVENING
    schedule_fixtures(competition, {each.game.id: evening for each in stage.engagements}, None)


def _play(competition: Competition, play: Play, leaving: int = 0) -> None:
    waiting = list(competition.events.filter(status=Event.Status.SCHEDULED).order_by("pk"))[leaving:]
    results = {each.pk: Result(play(*(side.players for side in each.sides))) for each in waiting}
    enter_results(competition, results, None)


def _last_result(swiss: Competition, visitor: Player) -> str:
    """Leave one game of a round to enter, with a round still to come. The last round is taken back to make room."""
    if not has_rounds_to_draw(swiss):
        last = latest_round(swiss)
        _void(swiss, last)
        take_back_draw(swiss, last, None)
    if is_played_out(swiss):
        _void(swiss, latest_round(swiss), most=1)
    _play(swiss, Cast((), Random()).play_chess, leaving=1)
    return page_url(swiss, "results")


def _void(swiss: Competition, number: int, most: int | None = None) -> None:
    played = swiss.fixtures.filter(round=number).exclude(event__status=Event.Status.SCHEDULED)
    if ids := list(played.values_list("event", flat=True)[:most]):
        void_matches(swiss, ids, None)


def _cross_table(swiss: Competition, visitor: Player) -> str:
    return reverse("cross-table", args=[swiss.slug])


SUGGESTIONS = [
    Suggestion("pair", Scene.CHESS, Role.ORGANISER, _("Enter the last result, and pair the next round"), _last_result),
    Suggestion("cross-table", Scene.CHESS, Role.PLAYER, _("Read the cross table"), _cross_table),
]
