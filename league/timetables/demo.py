"""The tennis cup's next round, tomorrow on two courts."""

from datetime import timedelta
from random import Random

from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.core.models import Competition, Player
from league.core.queries.calendar import start_of
from league.core.queries.competitions import competition_named
from league.demo.access import Role
from league.demo.guide import Scene, Suggestion, still_there
from league.timetables.rules.match_day import Hours
from league.timetables.services.planning import make_timetable, new_timetable
from league.tournaments.demo import CUP


def build(random: Random) -> None:
    cup = competition_named(CUP)
    start = start_of(timezone.localdate() + timedelta(days=1)) + timedelta(hours=17)
    make_timetable(cup, new_timetable(cup, ["1", "2"], [Hours(start)], 90, 15), start, None)


def _cup(ladder: Competition, visitor: Player) -> str:
    return still_there(Competition.objects.filter(slug=CUP).first()).get_absolute_url()


SUGGESTIONS = [Suggestion("cup", Scene.TENNIS, Role.PLAYER, _("See who is left in the cup"), _cup)]
