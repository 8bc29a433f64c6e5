"""A sheet goes on calling players by the names that it always used."""

import pytest

from league.core.models import Player
from league.core.models.player import FormerName
from league.core.services.players import save_player
from league.core.services.recalculation import catch_up
from league.importing.models import Import, Spelling
from league.importing.services.undo import dismiss_newcomers, undo_import
from league.merging.services.anonymity import anonymise_player
from tests.importing.commands import bring, named, run, sheet, table
from tests.support.factories import day, play, player

pytestmark = pytest.mark.django_db
ROWS = ["2024-01-01,Dara,Bo,1,0", "2024-01-02,Bo,Cy,2,0", "2024-01-03,Cy,Bo,3,0"]
GROWN = sheet(*ROWS, "2024-01-04,Cy,Dara,4,0")


@pytest.fixture
def dara():
    bring(sheet(*ROWS), "--create")
    return player("Dara")


def rename(who, name):
    who.name = name
    save_player(who, None)


def played(slug="club"):
    return {row["name"]: row["played"] for row in table(slug)}


def test_new_rows_follow_a_renamed_player(dara):
    rename(dara, "Dara Okoye")
    assert "“Dara” was read as Dara Okoye" in bring(GROWN).err
    assert played() == {"Dara Okoye": 2, "Bo": 3, "Cy": 3}


def test_they_follow_her_into_the_next_season(dara):
    rename(dara, "Dara Okoye")
    run("next_season", "club", "second")
    bring(GROWN, slug="second")
    assert played("second") == {"Dara Okoye": 1, "Cy": 1}


def test_they_follow_her_where_the_site_has_no_record_of_the_old_name(dara):
    Player.objects.filter(pk=dara.pk).update(name="Dara Okoye", key="dara okoye")
    bring(GROWN)
    assert played() == {"Dara Okoye": 2, "Bo": 3, "Cy": 3}


def test_rows_follow_two_players_who_have_swapped_names(dara):
    bo = player("Bo")
    for who, name in (dara, "Neither"), (bo, "Dara"), (dara, "Bo"):
        rename(who, name)
    bring(GROWN)
    assert played() == {"Bo": 2, "Dara": 3, "Cy": 3}


def test_the_old_name_can_be_declared_a_newcomer(dara):
    rename(dara, "Dara Okoye")
    bring(GROWN, "--same", "Dara=Dara")
    assert played() == {"Dara Okoye": 1, "Dara": 1, "Bo": 3, "Cy": 3}


def test_a_corrected_row_stays_with_an_anonymised_player(dara):
    anonymise_player(dara, None)
    said = bring(sheet("2024-01-01,Dara,Bo,0,1", *ROWS[1:]), "--changed-rows", "replace", "--same", "Dara O=Dara")
    assert played() == {dara.name: 1, "Bo": 3, "Cy": 2}
    assert "Dara" not in said.out + said.err
    assert not Player.objects.filter(key="dara").exists()
    assert not Spelling.objects.exists()


def test_so_do_her_rows_when_the_import_is_undone_and_made_again(dara):
    anonymise_player(dara, None)
    undo_import(Import.objects.get(), None)
    catch_up(named())
    dismiss_newcomers()
    bring(GROWN)
    assert played() == {dara.name: 2, "Bo": 3, "Cy": 3}


def test_a_name_that_has_passed_to_another_player_goes_by_the_rows_date(dara):
    anonymise_player(dara, None)
    FormerName.objects.update(until=day(5))
    play(named(), "Dara>Cy")
    rows = ["2024-01-01,Dara,Bo,0,1", *ROWS[1:], "2024-02-01,Dara,Bo,5,0"]
    bring(sheet(*rows), "--changed-rows", "replace")
    assert played() == {dara.name: 1, "Dara": 2, "Bo": 4, "Cy": 3}


def test_starting_ratings_point_out_a_misspelt_name_and_take_an_answer(dara):
    ratings = "name,rating\nDarra,1200"
    assert "Dara / Darra" in bring(ratings, "--dry-run", command="import_ratings").err
    bring(ratings, "--same", "Darra=Dara", command="import_ratings")
    assert named().starting_ratings.get().player == dara
