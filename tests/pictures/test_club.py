import re
from email import message_from_bytes, policy
from pathlib import Path

import pytest
from django.db import OperationalError, connection
from django.test import RequestFactory
from hypothesis import example, given
from hypothesis import strategies as st

import league
from league.core.models import Club
from league.core.queries.club import current_club
from league.core.rules.colours import BLACK, WHITE, contrast, dark_shades, light_shades
from league.core.rules.initials import FILLS
from league.core.views.operations import server_error
from league.infra.outbox import Draft, Mail
from league.pictures.services import change_club
from tests.pictures.images import RED, colour_of, upload
from tests.support.factories import play, season

PAGE = "/admin/league/club/"
THEME = (Path(league.__file__).parent / "static/core/theme.css").read_text()


def themed(*names):
    """The stylesheet's light values of these colours, and its dark ones."""
    pairs = [re.search(rf"--{name}: light-dark\((#\w+), (#\w+)\)", THEME).groups() for name in names]
    return [
        [each if len(each) == 7 else "#" + "".join(2 * c for c in each[1:]) for each in theme]
        for theme in zip(*pairs, strict=True)
    ]


def test_contrast_is_measured_as_in_wcag():
    assert contrast(WHITE, BLACK) == pytest.approx(21)
    assert contrast("#777777", WHITE) == pytest.approx(4.48, abs=0.005)
    assert min(contrast(fill, WHITE) for fill in FILLS) >= 4.5


@given(st.binary(min_size=3, max_size=3).map(lambda channels: f"#{channels.hex()}"))
@example(WHITE)
@example(BLACK)
@example("#ffff00")
@example("#0000ff")
@example("#777777")
def test_text_can_be_read_with_any_colour_in_both_themes(colour):
    themes = (light_shades(colour), dark_shades(colour))
    for shades, grounds, inks in zip(themes, themed("page", "surface", "sunken"), themed("text", "muted"), strict=True):
        assert contrast(shades.on_brand, shades.brand) >= 4.5
        assert min(contrast(shades.brand_text, each) for each in (*grounds, shades.brand_soft)) >= 4.5
        assert min(contrast(ink, shades.brand_soft) for ink in inks) >= 4.5


def test_a_new_owner_gives_the_site_its_look(admin, client):
    assert "Make it yours" in admin.visit("/admin/").text
    blank, look = admin.visit(PAGE), {"name": " Ash & <Oak> ", "colour": "#FFEE00"}
    page = blank.press(**look, new_logo=upload())
    assert "Saved." in page.text
    assert "sent twice" in blank.press(**look, new_logo=upload()).text
    assert "Make it yours" not in admin.visit("/admin/").text
    club = current_club()
    for html in page.html, client.get("/accounts/login/").text, client.get("/nowhere/").text:
        assert "Ash &amp; &lt;Oak&gt;</title>" in html
        assert club.logo_url in html
        assert club.stylesheet_url in html
    assert "--brand: light-dark(#ffee00" in client.get(club.stylesheet_url).text
    assert colour_of(client.get(club.logo_url).content) == RED
    assert "Changed the club’s name" in admin.visit("/admin/league/auditentry/").text

    page.press(name="Ash")
    assert current_club().logo_url == club.logo_url
    admin.visit(PAGE).press(removes_logo="on")
    assert client.get(club.logo_url).url == current_club().logo_url == "/static/core/icon.svg"


@pytest.mark.parametrize(
    ("values", "problem"),
    [
        ({"name": "\u200b"}, "cannot be empty"),
        ({"name": "x" * 61}, "at most 60"),
        ({"colour": "red;}"}, "Write a colour such as"),
        ({"new_logo": upload(content=b"<svg/>")}, "SVG files cannot be used"),
        ({"new_logo": upload(), "removes_logo": "on"}, "not both"),
    ],
)
def test_a_bad_form_says_why_and_changes_nothing(admin, values, problem):
    change_club("Ash", "#123456", upload(), admin.user)
    before = list(Club.objects.values())
    assert problem in admin.visit(PAGE).press(**{"name": "Oak"} | values).text
    assert list(Club.objects.values()) == before


def test_a_stale_page_does_not_undo_another_administrators_change(admin):
    page = admin.visit(PAGE)
    change_club("Ash", "#14532d", None, admin.user)
    page = page.press(colour="#123456", new_logo=upload())
    assert "out of date" in page.text
    assert "Choose its file again" in page.text
    page.press()
    assert (current_club().name, current_club().colour) == ("Ash", "#123456")


def test_a_change_by_another_process_reaches_a_cached_page(db, client, settings):
    play(ladder := season(), "Ada>Bob")
    client.get(ladder.get_absolute_url())
    Club.objects.create(pk=Club.ONLY, name="Riverside")
    assert "Riverside" not in client.get(ladder.get_absolute_url()).text
    settings.CLUB_KEPT_SECONDS = 0
    assert "Riverside</title>" in client.get(ladder.get_absolute_url()).text


def test_the_error_page_keeps_the_look_without_a_database(owner, client, settings):
    def fail(*query):
        raise OperationalError

    change_club("Riverside", "#123456", None, owner)
    settings.CLUB_KEPT_SECONDS = 0
    with connection.execute_wrapper(fail):
        assert "Riverside</title>" in server_error(RequestFactory().get("/")).text
        assert "#123456" in client.get(current_club().stylesheet_url).text


@pytest.mark.parametrize(
    ("configured", "name"), [("league@example.com", 'Café "Échecs", Lyon'), ("Jo <league@example.com>", "Jo")]
)
def test_mail_comes_from_the_club_unless_its_sender_has_a_name(owner, settings, mailoutbox, configured, name):
    settings.DEFAULT_FROM_EMAIL = configured
    change_club('Café "Échecs", Lyon', "#123456", None, owner)
    Mail().send(owner, Draft({}), "Subject\n\nBody")
    (sender,) = message_from_bytes(mailoutbox[0].message().as_bytes(), policy=policy.default)["From"].addresses
    assert (sender.display_name, sender.addr_spec) == (name, "league@example.com")
