"""A join link, and a name that waits to be approved."""

from random import Random

from league.core.models import Competition
from league.core.models.competition import new_token
from league.demo.cast import Cast
from league.demo.guide import Scene
from league.sign_ups.models import SignUp
from league.sign_ups.queries import Visitor
from league.sign_ups.services.joining import join
from league.sign_ups.services.organising import replace_link


def build(random: Random) -> None:
    season = Competition.objects.get(slug=Scene.OFFICE.slug)
    replace_link(season, None)
    names = [Cast(["Zoe Lindqvist"], random).players[0].name]
    join(season, Visitor(device=new_token()), SignUp.objects.get(competition=season).token, names, claims=names)
