"""Players who were let in stay in, whatever happens among the organisers."""

import pytest
from django.contrib.auth.models import User

from league.accounts.services import delete_account
from league.core.models import Player
from league.core.queries.admissions import kept_out
from league.core.queries.permissions import can_see
from league.core.services.competitions import change_options
from league.core.services.players import save_player
from league.core.services.seasons import next_season
from league.merging.services.merges import merge_players, unmerge_players
from tests.accounts.test_gaining_sight import hand_over, signs_up_as_eve
from tests.importing.commands import bring, sheet
from tests.reporting.cast import account, organiser
from tests.support.factories import play, player, season

pytestmark = pytest.mark.django_db


@pytest.fixture
def olive():
    return organiser(season("first"))


@pytest.fixture
def pat():
    return User.objects.create_user("pat")


@pytest.fixture
def ada(olive):
    """Invited by Olive, to a public ladder."""
    play(first := olive.organised_competitions.get(slug="first"), "Ada>Bob")
    hand_over("Ada", olive, first, user := User.objects.create_user("ada"))
    return user


def run_by(*organisers, visibility="private", **options):
    competition = season("club", visibility=visibility, **options)
    competition.organisers.add(*organisers)
    return competition


def steps_down(competition, leaving):
    change_options(competition, {"organisers": competition.organisers.exclude(pk=leaving.pk)}, None)


def is_deleted(_competition, leaving):
    delete_account(leaving, None)


@pytest.mark.parametrize("visibility", ["private", "public"])
@pytest.mark.parametrize("leaves", [steps_down, is_deleted])
def test_an_organiser_who_leaves_takes_nobody_with_them_and_lets_nobody_new_in(olive, pat, ada, leaves, visibility):
    club, eve = run_by(olive, pat, visibility=visibility), signs_up_as_eve()
    play(club, "Ada>Eve")
    leaves(club, olive)
    change_options(club, {"visibility": "private"}, pat)
    play(following := next_season(club, "next", {}, pat), "Ada>Eve")
    for competition in club, following:
        assert (can_see(ada, competition), can_see(eve, competition)) == (True, False)
        assert list(kept_out(competition)) == [player("Eve")]


def test_nor_a_team_that_they_put_together_even_before_its_first_match_of_a_season(olive, pat):
    club, cy = run_by(olive, pat, entrants="teams"), account("Cy")
    save_player(Player(name="Reds", is_team=True), olive, [player("Cy")])
    play(club, "Reds>Blues")
    steps_down(following := next_season(club, "next", {}, pat), olive)
    assert can_see(cy, following)


def test_invited_users_can_be_taken_off_along_with_an_organiser(olive, pat, ada):
    play(club := run_by(olive, pat), "Cy>Di")
    club.guests.add(ada)
    change_options(club, {"organisers": [pat], "guests": []}, None)
    assert not can_see(ada, club)


def test_a_second_organiser_who_mends_a_name_shuts_nobody_out(olive, pat, ada):
    play(club := run_by(olive, pat), "Ada>Bob")
    record = player("Ada")
    record.name = "Ada L"
    save_player(record, pat)
    play(elsewhere := season("elsewhere", visibility="private"), "Ada L>Bob")
    elsewhere.organisers.add(olive)
    assert (can_see(ada, club), can_see(ada, elsewhere)) == (True, False)


def test_merging_a_team_that_somebody_else_made_leaves_the_old_members_in(olive):
    club, cy, mal = run_by(olive, entrants="teams"), account("Cy"), account("Mal")
    reds = save_player(Player(name="Reds", is_team=True), None, [player("Cy")])
    play(club, "Reds>Blues")
    merge = merge_players(save_player(Player(name="Red", is_team=True), mal, [player("Mal")]), reds, None)
    assert (can_see(cy, club), can_see(mal, club)) == (True, False)
    unmerge_players(merge, None)
    assert (can_see(cy, club), can_see(mal, club)) == (True, False)


@pytest.mark.parametrize("system", ["transfer", "championship"])
def test_an_import_doubts_nobody_who_plays_there_already_or_did_last_season(ada, system):
    play(club := run_by(visibility="public", system=system), "Ada>Bob")
    assert "roster already" not in bring(sheet(",Ada,Bob,2,1"), "--rematches", "all").err
    next_season(club, "next", {}, None)
    assert "roster already" not in bring(sheet(",Ada,Bob,3,1"), slug="next").err
