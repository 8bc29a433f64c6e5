import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils.translation import get_language

from league.infra import environment
from league.infra.languages import language_of
from tests.support.factories import play, season

pytestmark = pytest.mark.django_db

PASSWORD = "correct horse battery"


@pytest.fixture(autouse=True)
def words(translate):
    translate("de", {"Player": "Spieler", "tier|Silver": "Silber", "tier|Bronze": "Bronzen"})
    translate("fr", {"Player": "Joueur"})


def browser_in(accepted):
    return Client(headers={"Accept-Language": accepted})


def language_on(client, address="/language/"):
    return client.get(address, follow=True).text.partition('<html lang="')[2].partition('"')[0]


def sign_in(client):
    assert client.post("/accounts/login/", {"login": "ada", "password": PASSWORD}).status_code == 302
    return client


def ada():
    return User.objects.get(username="ada")


@pytest.mark.parametrize(
    ("accepted", "expected"),
    [("de-AT,en;q=0.5", "de"), ("it,es;q=0.9", "es"), ("en-US", "en-gb"), ("de;q=0", "fr"), ("*", "fr"), ("%;", "fr")],
)
def test_a_page_follows_the_browser_and_then_the_site(settings, accepted, expected):
    settings.SITE_LANGUAGE = "fr"
    assert language_on(browser_in(accepted)) == expected
    assert get_language() == "en-gb"


def test_a_stranger_chooses_a_language_goes_back_to_their_page_and_can_undo_it():
    client = browser_in("de")
    response = client.post("/language/", {"language": "fr"}, headers={"Referer": "http://testserver/competitions/"})
    assert (response.url, language_on(client)) == ("http://testserver/competitions/", "fr")
    assert client.post("/language/", {"language": "", "next": "https://example.org/"}).url == "/"
    assert language_on(client) == "de"


def test_an_unknown_language_or_a_form_on_another_site_changes_nothing():
    client = browser_in("en")
    assert "does not have that language" in client.post("/language/", {"language": "xx"}).text
    assert client.post("/language/", {"language": "de"}, headers={"Origin": "https://example.org"}).status_code == 403
    assert language_on(client) == "en-gb"


def test_an_account_remembers_its_browser_until_it_chooses_and_takes_the_choice_to_another_device():
    User.objects.create_user("ada", password=PASSWORD)
    laptop = sign_in(browser_in("de"))
    assert language_of(ada()) == "de"
    laptop.post("/language/", {"language": "fr"})
    assert language_on(sign_in(browser_in("es"))) == language_of(ada()) == "fr"
    laptop.post("/language/", {"language": ""})
    assert language_of(ada()) == "de"


def test_cached_pages_are_kept_apart_by_language_and_cost_no_more_queries():
    play(ladder := season(), "Ada > Bob")
    counts = set()
    for code, word in [("de", "Spieler"), ("fr", "Joueur"), ("en", "Player")]:
        browser_in(code).get(ladder.get_absolute_url())
        with CaptureQueriesContext(connection) as queries:
            response = browser_in(code).get(ladder.get_absolute_url())
        assert f">{word}<" in response.text
        assert response["Vary"] == "Cookie, Accept-Language"
        counts.add(len(queries))
    assert counts == {1}


def test_the_admin_and_the_api_stay_english(settings, owner):
    settings.SITE_LANGUAGE = "de"
    (client := browser_in("de")).force_login(owner)
    assert language_on(client, "/admin/") == "en-gb"
    address = "/api/v1/competitions/none/standings?limit=x"
    assert client.get(address).json() == browser_in("en").get(address).json()


@pytest.mark.parametrize(("given", "expected"), [("", "en-gb"), ("en-US", "en-gb"), ("DE", "de"), ("fr_CA", "fr")])
def test_the_sites_language_is_read_from_the_environment(monkeypatch, given, expected):
    monkeypatch.setenv("LANGUAGE_CODE", given)
    assert environment.site_language(["en-gb", "de", "fr"]) == expected


def test_a_site_language_without_a_catalogue_is_refused(monkeypatch):
    monkeypatch.setenv("LANGUAGE_CODE", "it")
    with pytest.raises(ImproperlyConfigured, match="one of en-gb, de, not “it”"):
        environment.site_language(["en-gb", "de"])
