import re
from html import unescape
from io import BytesIO

import pytest
from django.test import Client
from PIL import Image

from league.core.models import Competition
from league.core.queries.club import Look, remember_club
from league.core.queries.results import listed_by_id
from league.infra.rate_limits import LocalLimit
from league.sharing import canvas, drawing
from league.sharing.cards import competition_card, match_card, player_card
from tests.support.factories import play, player, season
from tests.tournaments.building import bracket, correct, play_out, round_robin

pytestmark = pytest.mark.django_db


def unfurled(client, address):
    found = re.findall(r'property="og:([\w:]+)" content="(.*?)"', client.get(address, follow=True).text)
    return {name: unescape(value) for name, value in found}


def fresh(competition):
    return Competition.objects.get(pk=competition.pk)


def test_a_result_unfurls_in_the_clubs_colour_and_a_correction_gives_it_a_new_picture(client):
    remember_club(Look("Riverside", "#123456"))
    match = play(season(), "Ada>Bob", (10, 4))
    before = unfurled(client, match.get_absolute_url())
    assert (before["title"], before["site_name"]) == ("Ada beat Bob 10–4", "Riverside")
    assert before["image:alt"] == "A scoreboard: Ada beat Bob 10–4"
    response = client.get(before["image"])
    image = Image.open(BytesIO(response.content))
    assert (image.format, image.size, image.getpixel((0, 0))) == ("PNG", (1200, 630), (0x12, 0x34, 0x56))
    assert client.get(before["image"], headers={"If-None-Match": response["ETag"]}).status_code == 304

    correct(match, "Ada>Bob", (10, 8))
    after = unfurled(client, match.get_absolute_url())
    assert after["image"] != before["image"]
    assert client.get(after["image"]).content != response.content


def test_a_picture_is_gone_for_everyone_as_soon_as_its_competition_is_private(client, owner):
    match = play(season(), "Ada>Bob")
    pages = match.get_absolute_url(), "/competitions/ladder/", player("Ada").get_absolute_url()
    pictures = [unfurled(client, page)["image"] for page in pages]
    assert [client.get(each)["Cache-Control"] for each in pictures] == ["no-cache"] * 3

    Competition.objects.update(visibility="private")
    client.force_login(owner)
    assert [client.get(each).status_code for each in pictures] == [404] * 3


def test_a_view_link_unfurls_as_nothing_but_the_clubs_name(client):
    secret = season("secret", visibility="private")
    match = play(secret, "Ada>Bob")
    nothing = {"type": "website", "site_name": "Ladderhouse", "title": "Ladderhouse"}
    pages = secret.view_link, f"{secret.view_link}?tv", match.get_absolute_url(), player("Ada").get_absolute_url()
    for page in pages:
        assert unfurled(client, page) == nothing | {"description": "This page is private."}
        assert "data-share" not in client.get(page, follow=True).text


def test_a_profile_unfurls_as_a_stranger_sees_it_whoever_asks(client, owner):
    play(season(), "Ada>Bob")
    play(season("secret", visibility="private"), "Ada>Cy")
    client.force_login(owner)
    page = f"{player('Ada').get_absolute_url()}?in=secret"
    assert unfurled(client, page) == unfurled(Client(), page)
    assert "/competitions/ladder/" in unfurled(client, page)["image"]


def test_a_recap_has_the_picture_of_its_season_or_of_its_player(client):
    play(season(), "Ada>Bob")
    ada = player("Ada")
    for recap, page in ("", "/competitions/ladder/"), (f"{ada.pk}/", ada.get_absolute_url()):
        found = unfurled(client, f"/competitions/ladder/recap/{recap}")
        assert found["image"] == unfurled(client, page)["image"]
        assert "season in" in found["title"]


def test_variants_of_an_address_are_not_drawn_again_and_drawing_is_limited(client, monkeypatch):
    drawn = []
    monkeypatch.setattr(drawing, "draw_card", lambda card: drawn.append(card) or b"picture")
    monkeypatch.setattr("league.sharing.views.pictures.FOR_EVERYONE", LocalLimit("Test", 1, 10**9))
    match = play(season(), "Ada>Bob")
    for number, language in enumerate(["en", "fr", "de"]):
        response = client.get(f"/competitions/ladder/picture.png?v={number}", headers={"Accept-Language": language})
        assert response.content == b"picture"
    refused = client.get(f"/competitions/ladder/matches/{match.pk}/picture.png")
    assert (len(drawn), refused.status_code, "Retry-After" in refused) == (1, 429, True)


def test_each_kind_of_competition_has_its_own_picture():
    league, cup, ladder = fresh(play_out(round_robin("AB"))), fresh(play_out(bracket("ABC"))), season(max_sides=3)
    race = play(ladder, f"{'Long ' * 15}name>Bob>Cy", (3, 2, 1))
    cards = [
        competition_card(league),
        competition_card(cup),
        competition_card(season("empty")),
        player_card(cup, player("B")),
        match_card(ladder, *listed_by_id(ladder, [race.pk])),
    ]
    table, knockout, empty, entrant, placings = cards
    assert [(line.rank, line.players[0].name, line.figure) for line in table.body.groups[0][1]] == [
        (1, "A", "3"),
        (2, "B", "0"),
    ]
    assert (knockout.subtitle, knockout.body.rounds[-1].title) == ("A is the champion", "Final")
    assert empty.body == "No results yet"
    assert entrant.body.figures == [("Rank", "2nd"), ("W–D–L", "1–0–1")]
    assert [line.figure for line in placings.body.groups[0][1]] == ["3", "2", "1"]
    assert len({drawing.draw_card(card) for card in cards}) == len(cards)


@pytest.mark.parametrize(
    ("name", "drawn"),
    [
        ("Zoë Łukasz Nguyễn", "Zoë Łukasz Nguyễn"),
        ("Дмитрий Νίκος", "Дмитрий Νίκος"),
        ("王小明", "WangXiaoMing"),
        ("🔥Blaze🔥", "Blaze"),
        ("🔥", ":fire:"),
    ],
)
def test_a_name_that_the_font_lacks_is_spelled_out_and_not_drawn_as_boxes(name, drawn):
    assert canvas.drawable(name) == drawn


def test_a_script_that_cannot_be_shaped_here_is_spelled_out_and_not_drawn_backwards(monkeypatch):
    monkeypatch.setattr(canvas.features, "check", lambda name: False)
    monkeypatch.setattr(canvas, "_can_draw", canvas._can_draw.__wrapped__)
    assert canvas.drawable("דוד").isascii()
