"""Results that a phone kept while it had no signal."""

import html
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from league.core.models import Competition, Match
from league.reporting.views.form import fixture_token
from tests.reporting.cast import FORM, account, code_of, report
from tests.support.factories import play, player, season
from tests.tournaments.building import round_robin


@pytest.fixture
def ladder(db):
    ladder = season()
    play(ladder, "Ada>Bob", at=timezone.now() - timedelta(days=3))
    return ladder


@pytest.fixture
def send(client, db):
    """Ada's win over Bob, entered an hour ago."""
    client.force_login(account("Ada"))

    def send(address=FORM, **changes):
        sides = {"side1": player("Ada").pk, "side2": player("Bob").pk, "side1-score": 11, "side2-score": 7}
        kept = {"key": "one", "send": "", "_entered_by": account("Ada").pk, "_waited": 3600}
        response = client.post(address, sides | kept | changes)
        return response.json() if response.status_code == 200 else response.status_code

    return send


def age(match):
    return round((timezone.now() - match.at).total_seconds() / 60)


def test_it_is_stored_once_at_the_time_of_entry(ladder, send):
    assert send() == send(_waited=9000) == {"state": "sent", "note": "Ada beat Bob 11–7"}
    assert age(Match.objects.get(status="reported")) == 60
    Competition.objects.update(status="finished")
    assert send()["state"] == "sent"
    assert "has finished" in send(key="two")["note"]


def test_it_is_sent_only_as_whoever_entered_it(ladder, send, client):
    code = code_of(ladder)
    client.force_login(account("Bob"))
    assert (send(), send(code, _entered_by="")) == (401, 401)
    client.logout()
    assert (send(), send(code), Match.objects.count()) == (401, 401, 1)
    assert send(code, _entered_by="")["state"] == "sent"


def test_a_change_of_language_does_not_put_it_out_of_date(ladder, send, client):
    page = client.get(FORM, headers={"Accept-Language": "de"}).text
    shown = html.unescape(re.search(r'name="_shown" value="(.*?)"', page)[1])
    assert send(_shown=shown)["state"] == "sent"
    Competition.objects.update(name="Renamed")
    assert "has changed to “Renamed”" in send(key="two", _shown=shown)["note"]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"side2-score": "x"}, "Bob"),
        ({"side2": ""}, "Say who played"),
        ({"_waited": 49 * 3600}, "more than 48 hours ago"),
        ({"_waited": "9" * 18}, "more than 48 hours ago"),
    ],
)
def test_the_forms_own_rules_refuse_it(ladder, send, changes, reason):
    answer = send(**changes)
    assert (answer["state"], reason in answer["note"], Match.objects.count()) == ("refused", True, 1)
    assert answer["when"].keys() == {"played_at_0", "played_at_1"}


def test_the_opponents_copy_of_it_is_noticed(ladder, send):
    report(ladder, "Bob", "Ada>Bob", (11, 7), timezone.now() - timedelta(minutes=61))
    assert "Somebody else has reported" in send()["note"]


def test_a_fixture_takes_one_result_and_never_passes_it_to_the_next(send):
    league = round_robin(["Ada", "Bob"])
    fixture = Match.objects.get()
    address, token = f"/competitions/{league.slug}/report/", fixture_token(fixture)
    assert send(address, fixture=token)["state"] == send(address, fixture=token)["state"] == "sent"
    assert age(Match.objects.get()) == 60
    assert "has a result already" in send(address, fixture=token, key="two")["note"]
    assert "called off" in send("/matches/404/report/", key="three")["note"]
