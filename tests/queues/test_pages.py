import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from league.core.models import Match
from league.queues.models import QueueRegion, QueueRole, TicketMember
from league.queues.queries.situation import HOLD_UPS
from league.queues.rules import HoldUp, Wishes
from league.queues.services import endings, tickets
from league.queues.services.timers import run_queues
from tests.fair_play.cast import guarded_season, sanction, staff_of
from tests.queues.cast import join, party, pass_time, playing, queue_for, situation
from tests.reporting.cast import account
from tests.support.api import Api
from tests.support.factories import player, season
from tests.support.html import read, words

pytestmark = pytest.mark.django_db

PAGE = "/queues/pick-up/"


@pytest.fixture
def ada(client):
    client.force_login(account("Ada"))
    return client


def test_every_hold_up_has_words():
    assert {*HOLD_UPS, HoldUp.PLAYERS} == set(HoldUp)


def test_a_plain_queue_asks_nothing_about_what_is_not_set_up(ada):
    queue_for(season())
    assert not {"Region", "Platform", "role"} & set(read(ada, PAGE).split())
    assert ada.get("/competitions/ladder/queues/").url == PAGE


def test_a_players_choices_are_stored_and_offered_again(ada):
    parts = [QueueRegion(name="eu"), QueueRole(name="tank"), QueueRole(name="healer")]
    queue_for(season(), parts=parts, platforms="PC, Xbox")
    assert "This field is required" in ada.post(PAGE + "join/").text
    ada.post(PAGE + "join/", {"platform": "Xbox", "role_1": "healer", "role_2": "tank", "region": "eu"})
    assert TicketMember.objects.get().wishes[:2] == (("healer", "tank"), "Xbox")
    assert "You are queueing in Pick-up" in read(ada, "/inbox/")
    ada.post(PAGE + "ticket/leave/")
    assert '<option value="Xbox" selected>' in ada.get(PAGE).text


def test_offers_appear_as_buttons_that_work(ada, monkeypatch):
    parts = [QueueRegion(name="eu"), QueueRegion(name="us"), QueueRole(name="keeper", minimum=1), QueueRole(name="out")]
    queue = queue_for(season(), parts=parts)
    party(queue, "Bob", "Ada", roles=("out",))
    pass_time(monkeypatch, 3100)
    offers = {"role": "I can play keeper", "anywhere": "Play in any region", "renew": "Keep searching"}
    assert all(each in read(ada, PAGE) for each in offers.values())
    for action, text in offers.items():
        assert text not in words(ada.post(f"{PAGE}ticket/{action}/", {"role": "keeper"}, follow=True).text)
    assert situation(queue, "Ada").member.wishes.cross_region


def test_a_partys_link_says_whose_it_is(ada):
    queue = queue_for(season())
    code = tickets.join_party(queue, player("Bob"), Wishes()).code
    assert "Play with Bob" in read(ada, PAGE, party=code)
    assert "Play with" not in read(ada, PAGE, party="NOSUCH")


def test_the_page_gives_the_result_and_offers_no_rematch_to_someone_who_is_barred(ada):
    ladder = guarded_season()
    playing(queue_for(ladder, team_size=1), "Ada", "Bob")
    Api(staff_of(ladder)).post(
        f"/matches/{Match.objects.get().pk}/report",
        {"sides": [{"players": ["Ada"], "score": 3}, {"players": ["Bob"], "score": 10}]},
    )
    assert all(each in read(ada, PAGE) for each in ("You lost 3–10", "Ask for a rematch"))
    sanction(ladder, "Ada", 2)
    assert "Ask for a rematch" not in (page := read(ada, PAGE))
    assert "A fair play sanction keeps you out" in page


def test_polling_replaces_the_figures_until_the_buttons_must_change(ada):
    queue = queue_for(season(), team_size=1)
    join(queue, "Ada")
    layout = ada.get(PAGE).context["layout"]
    assert "Waiting for 1 more player." in read(ada, PAGE + "live/", layout=layout)
    join(queue, "Bob")
    run_queues()
    assert ada.get(PAGE + "live/", {"layout": layout})["HX-Refresh"] == "true"


def test_the_page_costs_the_same_in_a_long_queue_and_with_a_long_history(ada):
    queue, counts = queue_for(season(), team_size=1, casual=True), []
    for size in (1, 6):
        for _ in range(size):
            endings.finish_unrated(playing(queue, "Ada", "Bob"))
        with CaptureQueriesContext(connection) as out:
            assert "Your recent matches" in read(ada, PAGE)
        counts.append(len(out))
    join(queue, "Ada")
    for size in (1, 20):
        join(queue, *(f"{size} {number}" for number in range(size)))
        with CaptureQueriesContext(connection) as waiting:
            read(ada, PAGE)
        counts.append(len(waiting))
    assert counts[::2] == counts[1::2]


@pytest.mark.parametrize("data", [{"party": "\x00"}, {"party": "x" * 999}, {"own_window": "9" * 99}])
def test_a_bad_form_joins_nothing(ada, data):
    queue_for(season())
    assert "errorlist" in ada.post(PAGE + "join/", data).text
    assert not TicketMember.objects.exists()


def test_a_view_link_shows_a_queue_but_does_not_admit_to_it(ada):
    private = season(visibility="private")
    queue_for(private)
    ada.get(f"/view/{private.view_token}/")
    assert "you need an organiser" in ada.post(PAGE + "join/").text
    assert not TicketMember.objects.exists()
