from league.core.models import Competition, Match
from league.core.queries.verification import first_difference
from league.demo.club import ensure_demo
from ratings.systems import SYSTEMS


def test_the_demo_shows_every_system_with_right_numbers_and_is_built_once(db):
    ensure_demo()
    matches = Match.objects.count()
    ensure_demo()

    assert Match.objects.count() == matches
    assert {competition.ruleset.system for competition in Competition.objects.all()} >= set(SYSTEMS)
    assert {first_difference(competition) for competition in Competition.objects.all()} == {None}
