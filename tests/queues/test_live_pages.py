"""An open page hears of what concerns it, and of nothing else."""

import time

import pytest
from django.db import connection
from django.http import QueryDict
from django.test import Client
from django.test.utils import CaptureQueriesContext

from league.core.models import Player
from league.infra import live
from league.queues.rules import Wishes
from league.queues.services import departures, ready_check, setup, tickets
from tests.queues.cast import drawn, join, pass_time, playing, queue_for
from tests.reporting.cast import account, report
from tests.support.factories import play, player, season
from tests.support.topics import question, topics_in

pytestmark = pytest.mark.django_db


class Page:
    def __init__(self, name, address="/queues/pick-up/"):
        (client := Client()).force_login(account(name))
        self.html = client.get(address).text
        self.topics = topics_in(self.html)
        assert self.topics
        assert not self.news()

    def news(self):
        changes = Client().get(question(self.topics)).json()
        return {self.topics[int(position)][0]: version for position, (version, _spread) in changes.items()}


@pytest.fixture
def queue():
    return queue_for(season(), team_size=1)


def test_a_waiting_player_is_told_which_lobby_to_accept(queue):
    join(queue, "Ada")
    ada = Page("Ada")
    join(queue, "Bob")
    assert set(ada.news()) == {"queue_crowd"}
    lobby = drawn()
    assert ada.news()["match_found"] == str(lobby.pk)

    ada = Page("Ada")
    ready_check.accept(lobby, player("Bob"))
    assert set(ada.news()) == {"queue_lobby"}


def test_other_peoples_comings_and_goings_wake_nobody(queue, monkeypatch):
    playing(queue, "Gus", "Hal")
    join(queue, "Ada", "Bob", "Cy")
    pages = [Page(name) for name in ("Ada", "Gus", "Onlooker")]
    join(queue, "Di", "Eve")
    departures.leave_queue(queue, player("Bob"))
    play(queue.competition, "Xan>Yul")
    assert [page.news() for page in pages] == [{}, {}, {}]


def test_a_party_hears_of_a_new_member_and_everyone_of_a_changed_queue():
    queue = queue_for(season())
    code = tickets.join_party(queue, player("Ada"), Wishes()).code
    ada, bob = Page("Ada"), Page("Bob")
    tickets.join_party(queue, player("Bob"), Wishes(), code=code)
    assert (set(ada.news()), set(bob.news())) == ({"queue_ticket"}, {"queue_place"})
    setup.change_queue_settings(queue, {"accept_seconds": 45}, None)
    assert "queue_set_up" in ada.news()


def test_a_page_comes_back_when_its_search_widens(queue, monkeypatch):
    pass_time(monkeypatch, 0)
    join(queue, "Ada")
    pass_time(monkeypatch, 50)
    assert 'data-every="10"' in Page("Ada").html


def test_many_pages_cost_the_queries_of_one_and_are_told_to_spread_out(queue, django_assert_num_queries):
    join(queue, *(names := ["Ada", "Bob", "Cy", "Di"]))
    asked = [live.question_in(QueryDict(question(Page(name).topics).partition("?")[2])) for name in names]
    setup.change_queue_settings(queue, {"accept_seconds": 45}, None)
    with CaptureQueriesContext(connection) as one:
        [alone] = live.news_for(asked[:1])
    with django_assert_num_queries(len(one)):
        together, *_others = live.news_for(asked)
    assert alone[0][1] == 0 < together[0][1]


def test_an_old_or_altered_topic_tells_nothing(queue, monkeypatch):
    join(queue, "Ada", "Bob")
    old, altered = Page("Ada"), Page("Bob")
    drawn()
    for topic in altered.topics:
        topic[1] += "x"
    assert set(altered.news().values()) == {"expired"}
    later = time.time() + live.SIGNED_FOR_SECONDS + 2
    monkeypatch.setattr(time, "time", lambda: later)
    assert set(old.news().values()) == {"expired"}


def test_an_inbox_hears_only_of_its_own_results_in_what_it_may_see(queue):
    ladder, private = queue.competition, season("private", visibility="private")
    private.guests.add(account("Bob"))
    play(private, "Ada>Bob")
    play(ladder, "Cy>Di")
    play(ladder, "Cy>Ada")
    # Her name is in the private one, but none of its organisers has let her in.
    Player.objects.filter(name="Ada").update(vouched_everywhere=False)
    ada, bob = Page("Ada", "/inbox/"), Page("Bob", "/inbox/")
    report(ladder, "Cy", "Cy>Di")
    report(private, "Bob", "Bob>Ada")
    assert (set(ada.news()), set(bob.news())) == (set(), {"unsettled_results"})
    report(ladder, "Cy", "Cy>Ada")
    assert set(ada.news()) == {"unsettled_results"}


def test_an_inbox_hears_of_a_match(queue):
    join(queue, "Ada", "Bob")
    ada = Page("Ada", "/inbox/")
    drawn()
    assert set(ada.news()) == {"queue_place"}
