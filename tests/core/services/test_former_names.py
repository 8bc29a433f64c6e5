import pytest
from django.template.loader import render_to_string

from league.core.models import Player
from league.core.queries.results import listed_by_id
from league.core.queries.roster import former_names, players_named
from league.core.services.players import save_player
from league.core.services.recalculation import catch_up
from league.merging.services.anonymity import anonymise_player
from league.merging.services.merges import merge_players, unmerge_players
from ratings.errors import Refused
from tests.support.factories import play, player, season

pytestmark = pytest.mark.django_db


@pytest.fixture
def ladder():
    ladder = season()
    play(ladder, "Dara Okoye>Bo")
    return ladder


def rename(old, new):
    renamed = player(old)
    renamed.name = new
    return save_player(renamed, None)


def found(seasons, *names):
    return {key: (each.player, each.is_erased) for key, each in former_names(names, seasons).items()}


@pytest.mark.parametrize("name", ["\u200b", "Bo\u200b", "\uff22\uff4f"])
def test_nobody_can_be_added_under_a_name_that_only_seems_new(ladder, name):
    with pytest.raises(Refused, match=r"cannot be empty|already belongs to Bo"):
        save_player(Player(name=name), None)


def test_every_former_name_finds_a_renamed_player_where_she_plays(ladder):
    rename("Dara Okoye", "Dara Lee")
    dara = rename("Dara Lee", "Dara Ng")
    assert found([ladder], "DARA OKOYE", "Dara Lee", "Bo") == {"dara okoye": (dara, False), "dara lee": (dara, False)}
    assert found([season("other")], "Dara Okoye") == {}


def test_a_name_that_she_takes_again_is_not_a_former_one(ladder):
    rename("Dara Okoye", "Dara Lee")
    rename("Dara Lee", "Dara Okoye")
    assert list(found([ladder], "Dara Okoye", "Dara Lee")) == ["dara lee"]


def test_former_names_follow_a_merge_and_its_undoing(ladder):
    dara, twin = rename("Dara Okoye", "Dara Lee"), player("D. Lee")
    merge = merge_players(dara, twin, None)
    assert found([ladder], "Dara Okoye") == {"dara okoye": (twin, False)}
    unmerge_players(merge, None)
    assert found([ladder], "Dara Okoye") == {"dara okoye": (dara, False)}


def test_erased_names_are_known_again_even_under_another_secret_key(ladder, settings):
    dara = rename("Dara Okoye", "Dara Lee")
    merge_players(player("Dee"), dara, None)
    catch_up(ladder)
    anonymise_player(dara, None)
    settings.SECRET_KEY = "as after restoring a backup on a new machine"
    assert found([ladder], "Dara Okoye", "dara lee", "Dee") == dict.fromkeys(
        ["dara okoye", "dara lee", "dee"], (dara, True)
    )


def test_typing_an_erased_name_leads_to_a_newcomer_and_not_to_her(ladder):
    anonymise_player(dara := player("Dara Okoye"), None)
    assert players_named(["Dara Okoye"], teams=False) == {}
    assert found([season("other")], "Dara Okoye") == {}
    assert dara.pk not in play(ladder, "Dara Okoye>Bo").player_ids


def test_a_right_to_left_name_cannot_turn_its_score_round_in_mail(ladder):
    [result] = listed_by_id(ladder, [play(ladder, "\u202eשרה>Bo", (3, 1)).pk])
    assert "\u2068שרה\u2069 (3): won" in render_to_string("reporting/mail/result.txt", {"result": result})
