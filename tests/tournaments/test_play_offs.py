import pytest

from league.core.admin.pages import page_url
from league.core.models import Competition, Match, Player
from league.core.queries.permissions import can_see
from league.core.services.competitions import change_options
from league.tournaments.queries.placings import tournament_differences
from tests.reporting.cast import account, organiser
from tests.support.factories import player
from tests.support.forms import Organiser
from tests.tournaments.building import correct, play_out, play_round, round_robin, waiting

pytestmark = pytest.mark.django_db


@pytest.fixture
def admin(owner):
    return Organiser(owner)


@pytest.fixture
def groups():
    """A, D and E in one, and B, C and F in the other, in that order."""
    return play_out(round_robin("ABCDEF", groups=2, visibility="public"))


@pytest.fixture
def cup(admin, groups):
    assert page_url(groups, "play_offs") in admin.visit(page_url(groups, "results")).html
    admin.visit(page_url(groups, "play_offs")).press().press()
    return Competition.objects.get(mode="bracket")


def overturn(groups, winner, loser):
    match = Match.objects.filter(competition=groups, participants__player=player(winner))
    correct(match.get(participants__player=player(loser)), f"{winner}>{loser}", [2, 0])


def test_play_offs_take_the_best_and_are_run_like_their_groups(groups, cup, client):
    assert (cup.is_open, cup.is_public, cup.discipline, waiting(cup)) == (True, True, groups.discipline, ["A-C", "B-D"])
    assert client.get(groups.get_absolute_url()).text.count(">Through<") == 4
    assert client.get(f"{groups.get_absolute_url()}other-stage/").url == cup.get_absolute_url()


def test_whoever_saw_private_groups_by_playing_in_them_sees_their_play_offs(admin, groups):
    change_options(groups, {"visibility": "private"}, None)
    knocked_out, self_named, stranger = map(account, "EFX")
    Player.objects.filter(name="F").update(vouched_everywhere=False)
    admin.visit(page_url(groups, "play_offs")).press().press()
    cup = Competition.objects.get(mode="bracket")
    assert [can_see(each, cup) for each in (knocked_out, self_named, stranger)] == [True, False, False]


def test_public_groups_tell_nothing_of_private_play_offs(groups, cup, client):
    assert "Through" in client.get(groups.get_absolute_url()).text
    change_options(cup, {"visibility": "private"}, None)
    page = client.get(groups.get_absolute_url()).text
    assert ("Through" in page, "Play-offs" in page) == (False, False)
    assert client.get(f"{groups.get_absolute_url()}other-stage/").status_code == 404


def test_a_correction_in_the_groups_is_followed_once_what_it_undoes_has_been_shown(admin, groups, cup):
    play_out(cup)
    overturn(groups, "E", "D")
    for address in "/admin/", page_url(groups, "results"), page_url(groups), page_url(cup):
        assert "now put E into Groups play-offs, instead of D" in admin.visit(address).text
    asked = admin.visit(page_url(cup, "reseed"))
    assert ("B beat D" in asked.text, "A beat B" in asked.text, "A beat C" in asked.text) == (True, True, False)
    asked.press()
    cup.refresh_from_db()
    assert (waiting(cup), cup.match_count, list(tournament_differences(cup))) == (["B-E"], 1, [])
    assert "now put" not in admin.visit("/admin/").text


def test_a_result_that_arrives_meanwhile_is_not_voided_unseen(admin, groups, cup):
    overturn(groups, "E", "D")
    asked = admin.visit(page_url(cup, "reseed"))
    play_round(cup)
    assert "Look again" in asked.press().text
    assert waiting(cup) == ["A-B"]


def test_play_offs_that_are_kept_are_questioned_again_only_after_another_change(admin, groups, cup):
    overturn(groups, "E", "D")
    admin.visit(page_url(cup, "reseed")).press("_keep")
    assert ("now put" in admin.visit(page_url(cup)).text, waiting(cup)) == (False, ["A-C", "B-D"])
    overturn(groups, "F", "C")
    assert "now put E and F" in admin.visit(page_url(cup)).text


def test_an_organiser_of_the_groups_alone_cannot_change_the_play_offs(groups, cup):
    overturn(groups, "E", "D")
    other = Organiser(organiser(groups))
    assert "now put" not in other.visit(page_url(groups)).text
    assert other.visit(page_url(cup, "reseed")).status == 404
