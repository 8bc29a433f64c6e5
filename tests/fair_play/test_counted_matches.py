"""Fair play in a ladder that a league counts for."""

from league.core.models import Competition
from league.core.queries.previews import ladder_gains
from league.core.queries.verification import first_difference
from league.core.services.matches import propose_match
from tests.fair_play.cast import guarded_season, sanction
from tests.support.factories import play, ratings, result, season


def test_a_frozen_player_gains_nothing_through_a_league(db):
    ladder = guarded_season()
    league = season("league", system="championship", counts_for=ladder.slug)
    play(ladder, "Bob>Cy")
    sanction(ladder, "Ada", 1, days=2)
    promised = ladder_gains(propose_match(league, result(league, "Ada>Bob")), Competition.objects.all())
    play(league, "Ada>Bob")
    assert ratings(ladder)["Ada"] == 1000
    assert {gain.player.name: gain.after for gain in promised.gains}.items() <= ratings(ladder).items()
    assert first_difference(ladder) is None
