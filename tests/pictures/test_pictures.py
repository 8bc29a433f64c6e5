import pytest
from django.core.management import call_command
from django.test import Client

from league.core.admin.pages import page_url
from league.core.models import Player, Team
from league.core.queries.club import logo_image
from league.core.rules.initials import initials
from league.core.services.api_tokens import create_token
from league.core.services.competitions import change_options
from league.core.services.players import delete_player
from league.core.tags import avatar
from league.merging.services.anonymity import anonymise_player
from league.merging.services.merges import merge_players, unmerge_players
from league.pictures.models import Picture
from league.pictures.queries import image_of
from league.pictures.services import change_club, remove_picture, set_picture
from tests.backups.test_backups import empty_the_site
from tests.pictures.images import BLUE, RED, colour_of, upload
from tests.reporting.cast import account, organiser
from tests.support.factories import play, player, season
from tests.support.forms import Organiser

pytestmark = pytest.mark.django_db


def shown(*players):
    """The colour of each one's picture."""
    images = (image_of(Player.objects.get(pk=each.pk)) for each in players)
    return [image and colour_of(image) for image in images]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ada king lovelace", "AL"),
        ("Ada", "A"),
        ("Ada (2)", "A"),
        ("“Émile” Żak", "ÉŻ"),
        ("иван петров", "ИП"),
        ("山田 太郎", "山"),
        ("محمد علي", "م"),
        ("किरण राव", "किरा"),
        ("ßen", "ß"),
        ("👩🏽‍🚀🚀 Crew", "👩🏽‍🚀"),
        ("🇫🇷🇩🇪 Amis", "🇫🇷"),
        ("???", "?"),
    ],
)
def test_initials_suit_any_script(name, expected):
    assert initials(name) == expected


def test_an_avatar_needs_no_query_and_escapes_the_name(owner, django_assert_num_queries):
    set_picture(ada := player("Ada"), upload(), owner)
    odd = player("<<")
    with django_assert_num_queries(0):
        assert f'src="{ada.picture_url}"' in avatar(ada)
        assert 'data-initials="&lt;"' in avatar(odd)


def test_a_player_sets_and_removes_their_picture_and_their_teams():
    ada, team = Organiser(account("Ada")), player("Reds", team=True)
    team.members.add(player("Ada"))
    for subject in player("Ada"), team:
        address = f"/accounts/pictures/{subject.pk}/"
        assert address in ada.visit("/accounts/").html
        page = ada.visit(address)
        assert "Choose a file first" in page.press().text
        page = page.press(picture=upload())
        assert "not a picture" in page.press(picture=upload(content=b"Hello")).text
        assert shown(subject) == [RED]

        subject.refresh_from_db()
        red = subject.picture
        page.press(picture=upload("blue"))
        assert "has not been removed" in page.press("remove", button_value=red).text
        assert (shown(subject), subject.pictures.count()) == ([BLUE], 1)
        subject.refresh_from_db()
        for _twice in range(2):
            assert "has been removed" in page.press("remove", button_value=subject.picture).text
    assert not Picture.objects.exists()


def test_an_organiser_changes_the_pictures_only_of_those_who_play_nowhere_else():
    play(ours := season("ours"), "Ada>Bob")
    play(season("theirs"), "Bob>Cy")
    olive, ada, bob = Organiser(organiser(ours)), player("Ada"), player("Bob")
    reds = Team.objects.get(pk=player("Reds", team=True).pk)
    for each in ada, reds:
        assert page_url(each, "picture") in olive.visit(page_url(each)).html
        olive.visit(page_url(each, "picture")).press(picture=upload())
    assert page_url(bob, "picture") not in olive.visit(page_url(bob)).html
    refused = olive.client.post(page_url(bob, "picture"), {"picture": upload()}, follow=True)
    assert "also play elsewhere" in refused.text
    assert shown(ada, reds, bob) == [RED, RED, None]


def test_a_picture_is_as_private_as_its_owner(client, owner, settings, django_assert_num_queries):
    play(ladder := season(), "Ada>Bob")
    api = f"/api/v1/competitions/{ladder.slug}/standings"
    assert client.get(api).json()["items"][0]["picture_url"] is None
    set_picture(ada := player("Ada"), upload(), owner)
    address = settings.SITE_URL + ada.picture_url
    assert client.get(api).json()["items"][0]["picture_url"] == address
    assert client.get(f"/api/v1/players/{ada.pk}").json()["picture_url"] == address
    assert [each["picture_url"] for each in client.get("/api/v1/players").json()["items"]] == [address, None]
    with django_assert_num_queries(2):
        response = client.get(ada.picture_url)
    assert colour_of(response.content) == RED
    assert "private" in response["Cache-Control"]
    assert "Cookie" in response["Vary"]

    change_options(ladder, {"visibility": "private"}, None)
    assert client.get(ada.picture_url).status_code == 404
    bearer = {"Authorization": f"Bearer {create_token(account('Bob'), 'Bot', None)}"}
    assert Client().get(ada.picture_url, headers=bearer).status_code == 200
    client.get(f"/view/{ladder.view_token}/")
    assert client.get(ada.picture_url).status_code == 200
    assert client.get(f"/pictures/{player('Bob').pk}/{ada.picture}.webp").status_code == 404
    assert client.get(f"/pictures/{10**30}/{ada.picture}.webp").status_code == 404


def test_a_player_who_has_not_played_sees_their_own_picture_and_strangers_do_not(client):
    set_picture(ada := player("Ada"), upload(), user := account("Ada"))
    assert client.get(ada.picture_url).status_code == 404
    client.force_login(user)
    assert client.get(ada.picture_url).status_code == 200


@pytest.mark.parametrize(("own", "merged"), [(None, RED), (BLUE, BLUE)])
def test_a_merge_prefers_the_survivors_picture_and_undoing_it_gives_each_their_own(owner, own, merged):
    duplicate, survivor = player("Ada L"), player("Ada")
    set_picture(duplicate, upload(RED), owner)
    if own:
        set_picture(survivor, upload(own), owner)
    merge = merge_players(duplicate, survivor, owner)
    assert shown(survivor) == [merged]
    unmerge_players(merge, owner)
    assert shown(duplicate, survivor) == [RED, own]
    assert bool(player("Ada").picture) == bool(own)


def test_a_picture_that_is_removed_after_a_merge_does_not_come_back(owner):
    duplicate, survivor = player("Ada L"), player("Ada")
    set_picture(duplicate, upload(), owner)
    merge = merge_players(duplicate, survivor, owner)
    remove_picture(survivor, survivor.picture, owner)
    unmerge_players(merge, owner)
    assert not Picture.objects.exists()
    assert not Player.objects.exclude(picture="").exists()


def test_anonymising_and_deleting_erase_every_picture(owner):
    duplicate, ada, bob = players = [player(name) for name in ("Ada L", "Ada", "Bob")]
    for each in players:
        set_picture(each, upload(), owner)
    merge_players(duplicate, ada, owner)
    anonymise_player(ada, owner)
    delete_player(bob, owner)
    assert not Picture.objects.exists()
    assert not Player.objects.exclude(picture="").exists()


@pytest.mark.django_db(transaction=True)
def test_a_backup_holds_the_pictures_and_the_logo(owner, tmp_path):
    set_picture(ada := player("Ada"), upload(), owner)
    change_club("Riverside", "#123456", upload("blue"), owner)
    call_command("backup", tmp_path / "backup")
    empty_the_site()
    call_command("restore", tmp_path / "backup")
    assert (shown(ada), colour_of(logo_image())) == ([RED], BLUE)
