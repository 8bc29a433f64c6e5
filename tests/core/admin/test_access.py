import re
from html import unescape

import pytest
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.test import Client

from league.core.admin.pages import page_url, site
from league.core.models import Competition, Match, Player, Team
from league.core.services.adjustments import adjust_rating
from league.core.services.players import save_player
from league.core.services.recalculation import request_replay
from league.core.services.seasons import finish_competition
from league.importing.rules.report import Choices
from league.importing.services.ratings import RatingSheet
from ratings.errors import Refused
from tests.support.factories import day, play, player, season
from tests.support.forms import sides

AUTOCOMPLETE = "/admin/autocomplete/?app_label=league&model_name={}&field_name={}"


@pytest.fixture
def hers(olive):
    hers = season("hers")
    hers.organisers.add(olive.user)
    play(hers, "Ada>Shared", at=day(1))
    adjust_rating(hers, player("Ada"), 5, "Bonus", None)
    request_replay(hers, None)
    return hers


@pytest.fixture
def secret(db):
    secret, teams = (
        season("secret", visibility="private"),
        season("secret-teams", visibility="private", system="margin"),
    )
    play(secret, "Secret Sam>Shared", at=day(1))
    adjust_rating(secret, player("Shared"), 5, "Secret reason", None)
    request_replay(secret, None)
    play(teams, "Secret XI>Secret XV", (1, 0))
    player("Secret XI", team=True).members.add(player("Secret Sub"))
    save_player(Team(name="Secret reserves", is_team=True), None, [player("Secret Sam")])
    return secret


def crawl(organiser):
    """Every admin page that links lead to, by address."""
    pages, waiting = {}, {"/admin/"}
    while waiting:
        url = waiting.pop()
        pages[url] = organiser.visit(url)
        links = {unescape(link) for link in re.findall(r'<a [^>]*?href="(/admin/[^"]*)"', pages[url].html)}
        waiting |= {link for link in links if "_changelist_filters" not in link and "_popup" not in link} - pages.keys()
    return pages


def test_being_named_an_organiser_is_enough_to_sign_in(olive):
    def sign_in():
        credentials = {"login": "olive", "password": "correct horse battery", "next": "/admin/"}
        return Client().post("/accounts/login/", credentials, follow=True).wsgi_request.path

    assert sign_in() != "/admin/"
    assert olive.client.get("/admin/").status_code == 302
    season().organisers.add(olive.user)
    assert sign_in() == "/admin/"


def test_every_link_works_for_a_site_administrator(admin, hers):
    pages = crawl(admin)
    assert len(pages) > 30
    assert {url: page.status for url, page in pages.items() if page.status != 200} == {}


def test_no_page_tells_an_organiser_of_anothers_private_competition(olive, hers, secret):
    pages = crawl(olive)
    assert {url: page.status for url, page in pages.items() if page.status != 200} == {}
    for url in (AUTOCOMPLETE.format("player", "members"), page_url(hers, "names", q="s")):
        pages[url] = olive.visit(url)
        assert "Shared" in pages[url].html
    pages["competitions"] = olive.visit(AUTOCOMPLETE.format("event", "competition"))
    assert [url for url, page in pages.items() if "secret" in page.html.lower()] == []


def test_anothers_rows_are_not_found_at_any_address(olive, hers, secret):
    rows = {"competition": secret, "adjustment": secret.events.get(kind="adjustment"), "recalculation": secret.owed}
    routes = [(str(each.pattern), each.name.split("_")[1]) for each in site.pages if each.name]
    urls = [
        f"/admin/{route}".replace("<int:pk>", str(rows[model].pk))
        for route, model in routes
        if model in rows and "<int:pk>" in route
    ]
    urls += [page_url(secret), page_url(Match.objects.get(competition=secret))]
    urls += [page_url(Match, "changelist", competition=secret.pk)]
    assert {(olive.client.get(url).status_code, olive.client.post(url).status_code) for url in urls} == {(404, 404)}
    void = olive.visit(page_url(hers, "void", match=Match.objects.get(competition=secret).pk))
    assert "not in Hers" in void.text


def test_what_spans_competitions_needs_a_site_administrator(olive, hers, secret):
    assert olive.visit(page_url(player("Ada"))).press(name="Ada L").status == 200
    assert olive.visit(page_url(player("Shared"))).press(name="Mine").status == 403
    assert olive.visit(page_url(hers.discipline)).press(name="Darts").status == 200
    Competition.objects.filter(pk=secret.pk).update(discipline=hers.discipline)
    assert olive.visit(page_url(hers.discipline)).press(name="Mine").status == 403
    assert olive.visit(page_url(User, "changelist")).status == 403
    assert olive.visit(AUTOCOMPLETE.format("competition", "organisers")).status == 403
    olive.visit(page_url(hers, "options")).press(guests=olive.user.pk)
    assert not hers.guests.exists()


def test_djangos_shortcut_does_not_give_away_an_address(olive, hers, secret):
    kind = ContentType.objects.get_for_model(Competition)
    assert olive.client.get(f"/admin/r/{kind.pk}/{secret.pk}/").status_code == 404


def test_an_organiser_cannot_carry_over_from_anothers_private_season(olive, hers):
    last = season("last", visibility="private", system="margin")
    play(last, "Secret XI>Secret XV", (1, 0))
    finish_competition(last, None)
    Competition.objects.filter(pk=hers.pk).update(discipline=last.discipline)
    new = {"name": "Mine", "discipline": "Last", "visibility": "private", "system": "margin"}
    olive.visit(page_url(Competition, "add")).press(values=new)
    mine = Competition.objects.get(slug="mine")
    assert "Only a site administrator" in olive.visit(page_url(mine, "open")).text
    olive.client.post(page_url(mine, "open"))
    assert not mine.starting_ratings.exists()


def test_a_name_from_anothers_private_competition_is_refused_rather_than_taken_over(olive, hers, secret):
    asked = olive.visit(page_url(hers, "enter_match")).press(values=sides("Secret Sam", "Ada", winner="1"))
    assert "Not on the roster yet: Secret Sam" in asked.text
    refused = asked.press("_add")
    assert "“Secret Sam” cannot be used" in refused.text
    refused.press().press()
    assert not Player.objects.get(name="Secret Sam").participations.filter(competition=hers).exists()
    assert "cannot be used" in olive.visit(page_url(Player, "add")).press(name="secret sam").text
    with pytest.raises(Refused, match="“Secret Sam” cannot be used"):
        RatingSheet(hers, b"name,rating\nNew Nell,900\nSecret Sam,1200\n", Choices(), olive.user)


def test_a_name_from_anothers_private_competition_cannot_be_entered_in_a_bracket(olive, hers, secret):
    (cup := season("cup", system="bracket")).organisers.add(olive.user)
    form = olive.visit(page_url(cup, "field"))
    assert "cannot be used" in form.press(seeding="listed", names="Ada\nSecret Sam", add_newcomers="on").text
    assert not cup.entrants.exists()


@pytest.mark.parametrize("value", ["%00", "9" * 30, "-1", "x", "0001-01-01", "²"])
def test_nonsense_in_an_address_is_never_a_server_error(admin, hers, value):
    queries = {
        "match/": "competition before player since",
        "auditentry/": "competition before event",
        "player/": "q",
        "adjustment/": "competition__id__exact",
        f"competition/{hers.pk}/void/": "match",
        f"competition/{hers.pk}/names/": "q",
        f"competition/{hers.pk}/starting-ratings/": "page player",
    }
    urls = [f"/admin/league/{path}?{name}={value}" for path, names in queries.items() for name in names.split()]
    urls += [f"/admin/league/match/{value}/change/", f"/admin/league/competition/{value}/open/"]
    assert {admin.visit(url).status for url in urls} <= {200, 404}
