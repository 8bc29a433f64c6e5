import re
from io import BytesIO

import pytest
from PIL import Image

from league.core.models import Club, Competition
from league.core.queries.club import remember_club, stored_club
from tests.reporting.cast import account
from tests.support.factories import play, season
from tests.tournaments.building import round_robin

pytestmark = pytest.mark.django_db

SPORTS = "tennis", "chess", "football", "board_game"


def icons(client):
    listed = client.get("/manifest.webmanifest").json()["icons"]
    return {(each["purpose"], each["sizes"]): Image.open(BytesIO(client.get(each["src"]).content)) for each in listed}


def test_the_app_has_the_clubs_name_colour_and_logo(client):
    assert [image.width for image in icons(client).values()] == [192, 512, 512]
    logo = Image.new("RGBA", (512, 512))
    logo.paste("red", (2, 2, 510, 510))
    logo.save(file := BytesIO(), "PNG")
    Club.objects.create(name="Hill & Dale", colour="#1e3a8a", logo=file.getvalue(), logo_token="new")
    remember_club(stored_club())
    app, maskable = client.get("/manifest.webmanifest").json(), icons(client)["maskable", "512x512"]
    assert (app["name"], app["theme_color"]) == ("Hill & Dale", "#1e3a8a")
    # The second point is on the edge of what Android promises to show.
    assert [maskable.getpixel((each, each)) for each in (256, 111)] == [(255, 0, 0), (255, 255, 255)]


def test_what_the_service_worker_caches_is_the_same_for_everyone(client):
    strangers = client.get("/offline/").content
    client.force_login(account("Ada"))
    assert client.get("/offline/").content == strangers


def test_blank_forms_hold_only_what_their_user_may_report(client):
    play(season(), "Ada>Bob")
    play(season("secret", visibility="private"), "Hidden>Unseen")
    round_robin(["Ada", "Bob", "Cy"])
    client.force_login(account("Ada"))
    html = client.get("/offline/forms/").json()["html"]
    assert (html.count("<template"), html.count("fixture=")) == (2, 2)
    assert not any(word in html for word in ("Hidden", "secret", "csrf"))


def score_fields(html):
    return set(re.findall(r'name="(side[12]-\w+|winner|outcome|played_at_\d|neutral|extra_time)"', html))


def test_a_blank_form_has_the_ordinary_forms_fields_in_each_kind_of_sport(client):
    client.force_login(account("Ada"))
    for number, sport in enumerate(SPORTS):
        Competition.objects.update(status="finished")
        season(f"s{number}", sport=sport)
        blank = score_fields(client.get("/offline/forms/").json()["html"])
        assert blank == score_fields(client.get(f"/competitions/s{number}/report/").text) != set(), sport
