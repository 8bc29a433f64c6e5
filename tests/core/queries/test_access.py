from django.contrib.auth.models import User

from league.core.queries.permissions import visible_competitions
from league.core.services.seasons import next_season
from tests.support.factories import play, player, season


def test_a_private_seasons_players_see_its_successor_but_not_the_one_after(db):
    first = season("first", visibility="private")
    play(first, "A>B")
    record = player("A")
    record.user = User.objects.create_user("a")
    record.save()
    second = next_season(first, "second", {}, None)
    next_season(second, "third", {}, None)

    assert set(visible_competitions(record.user)) == {first, second}
    assert not visible_competitions(User.objects.create_user("outsider"))
