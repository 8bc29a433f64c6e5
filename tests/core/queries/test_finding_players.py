import pytest
from django.contrib.auth.models import AnonymousUser

from league.core.models import Player
from league.core.queries import directory, roster
from league.core.queries.directory import Directory
from league.core.services.players import find_or_create_players, save_player
from league.core.services.seasons import start_competition
from league.merging.queries import names_like
from league.tournaments.services.field import set_field
from tests.reporting.cast import account
from tests.support.factories import play, player, season


def names(players):
    return [each.name for each in players]


@pytest.mark.parametrize("most_exceptions", [0, 900])
def test_a_stranger_can_page_through_exactly_those_in_public_competitions(db, monkeypatch, most_exceptions):
    monkeypatch.setattr(directory, "MOST_EXCEPTIONS", most_exceptions)
    play(season("secret", visibility="private"), "Ada>Sam")
    assert (Directory(AnonymousUser()).count(), Directory(AnonymousUser())[0:9]) == (0, [])
    busiest = season("busiest")
    for each in ("Ada>Bob", "Cy>Ada"):
        play(busiest, each)
    play(season("teams", entrants="teams"), "Reds>Blues")
    player("Reds", team=True).members.add(player("Dan"))
    cup = start_competition("cup", {"mode": "bracket", "visibility": "public"}, None)
    set_field(cup, [player("Ed").pk, player("Bob").pk], None)
    player("Anna, who has yet to play")

    everyone, found = ["Ada", "Blues", "Bob", "Cy", "Dan", "Ed", "Reds"], Directory(AnonymousUser())
    assert found.count() == len(everyone)
    assert [names(found[start : start + 3]) for start in range(9)] == [everyone[at : at + 3] for at in range(9)]
    for typed, expected in {"A": ["Ada", "Dan"], "sam": [], "zzz": []}.items():
        found = Directory(AnonymousUser(), typed)
        assert (names(found[0:9]), found.count()) == (expected, len(expected))
    assert names(Directory(account("Bob"), "a")[0:9]) == ["Ada", "Anna, who has yet to play", "Dan"]


def test_among_too_many_names_to_rank_the_competitions_own_and_the_exact_one_are_suggested(db, monkeypatch):
    monkeypatch.setattr(roster, "CANDIDATES", 5)
    find_or_create_players([f"Aal {number}" for number in range(9)] + ["Al", "Alex"])
    play(ladder := season(), "Val>Alma")
    assert roster.suggested_names(Player.objects.all(), ladder, "AL")[:4] == ["Alma", "Val", "Al", "Alex"]


@pytest.mark.parametrize(("typed", "found"), [("zoe", ["Zoe", "Zoë"]), ("ZOË", ["Zoe", "Zoë"]), ("sor", ["Søren"])])
def test_accents_do_not_matter_in_a_search(client, owner, typed, found):
    find_or_create_players(["Zoë", "Zoe", "ガイ"])
    save_player(Player(name="Søren"), None)
    assert roster.suggested_names(Player.objects.all(), season(), typed) == found
    assert names_like(typed, player("ガイ")) == found
    client.force_login(owner)
    assert names(client.get("/admin/league/player/", {"q": typed}).context["cl"].result_list) == found
