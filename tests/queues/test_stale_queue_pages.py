"""The queue's page when it is out of date, or its buttons are pressed twice."""

import re
from html import unescape

import pytest

from league.core.models import Match, Player
from league.core.services.voids import void_matches
from league.queues.models import Lobby, Queue, QueuePenalty, Ticket, TicketMember
from league.queues.rules import Wishes
from league.queues.services import departures, ready_check, setup, tickets
from league.reporting.services.confirmations import contest_result
from league.reporting.services.reports import withdraw_report
from tests.queues.cast import accepted, drawn, join, pass_time, playing, queue_for
from tests.reporting.cast import account, confirm, report
from tests.support.api import Api
from tests.support.factories import player, season
from tests.support.html import read, words

pytestmark = pytest.mark.django_db

PAGE = "/queues/pick-up/"


@pytest.fixture
def ada(client):
    client.force_login(account("Ada"))
    return client


@pytest.fixture
def ladder():
    return season()


@pytest.fixture
def duels(ladder):
    return queue_for(ladder, team_size=1)


def button(client, label):
    """Opens the page, and returns a function that presses the button on it later."""
    address = re.search(rf'formaction="([^"]+)">{label}', client.get(PAGE).text)[1]
    return lambda: words(client.post(address, follow=True).text)


def poll(client, page=None):
    page = page or client.get(PAGE)
    address = unescape(re.search(r'id="live" hx-get="([^"]+)"', page.text)[1])
    headers = {"HX-Request": "true", "HX-Current-URL": page.wsgi_request.build_absolute_uri()}
    return lambda: client.get(address, headers=headers)


def test_a_stale_decline_does_not_become_leaving(ada, duels):
    join(duels, "Ada", "Bob")
    lobby = drawn()
    decline = button(ada, "Decline")
    ready_check.accept(lobby, player("Ada"))
    assert "You have accepted this match already" in decline()
    Api(account("Ada")).post(f"/lobbies/{lobby.pk}/decline", expects=409)
    back_out = button(ada, "Leave, and sit out")
    accepted(lobby)
    assert "The match has started meanwhile" in back_out()
    assert (Lobby.objects.get().state, QueuePenalty.objects.count()) == ("playing", 0)


def test_leaving_with_no_penalty_never_costs_one(ada, duels, monkeypatch):
    lobby = playing(duels, "Ada", "Bob")
    departures.leave_lobby(lobby, player("Bob"))
    assert "Looking for a substitute" in read(ada, PAGE)
    leave = button(ada, "Leave, with no penalty")
    join(duels, "Cy")
    pass_time(monkeypatch, 1)
    ready_check.accept(lobby, player("Cy"))
    assert "A substitute has joined the other team" in leave()
    departures.leave_lobby(lobby, player("Cy"))
    pass_time(monkeypatch, 1)
    assert "You won" in leave()
    assert not player("Ada").queue_penalties.exists()


def test_declining_twice_costs_one_wait(ada, duels):
    join(duels, "Ada", "Bob")
    drawn()
    decline = button(ada, "Decline")
    decline()
    assert "You have left that match already" in decline()
    assert QueuePenalty.objects.get().offence == "declined"


@pytest.mark.parametrize("data", [{}, {"party": ""}])
def test_joining_twice_makes_one_ticket(ada, data):
    queue_for(season())
    ada.post(PAGE + "join/", data)
    assert "You are in this queue already" in ada.post(PAGE + "join/", data, follow=True).text
    assert Ticket.objects.count() == 1


def test_a_second_tab_does_not_undo_the_choices_made_in_the_first(ada, ladder):
    join(queue_for(ladder, platforms="PC, Xbox"), "Ada", platform="PC")
    form = {"_shown": ada.get(PAGE).context["shown"], "platform": "PC"}
    ada.post(PAGE + "ticket/change/", form | {"platform": "Xbox"})
    again = ada.post(PAGE + "ticket/change/", form | {"own_window": "75"})
    assert "“Platform” has changed to “Xbox”" in again.text
    assert [again.context["form"][name].value() for name in ("platform", "own_window")] == ["Xbox", "75"]
    assert TicketMember.objects.get().wishes == Wishes(platform="Xbox")


@pytest.mark.parametrize("obstacle", ["joined again", "closed", "team size", "retired", "withdrawn"])
def test_a_rematch_that_cannot_happen_is_not_offered(ada, ladder, duels, obstacle):
    lobby = playing(duels, "Ada", "Bob")
    match = report(ladder, "Bob", "Bob>Ada")
    ask, tick = button(ada, "Ask for a rematch"), poll(ada)
    {
        "joined again": lambda: join(queue_for(name="Other"), "Bob"),
        "closed": lambda: Queue.objects.update(active=False),
        "team size": lambda: Queue.objects.update(team_size=2),
        "retired": lambda: Player.objects.filter(name="Bob").update(retired=True),
        "withdrawn": lambda: withdraw_report(match, account("Bob")),
    }[obstacle]()
    assert tick()["HX-Refresh"]
    assert "Ask for a rematch" not in ask()
    assert not Api(account("Ada")).get(f"/lobbies/{lobby.pk}")["rematch_on_offer"]


@pytest.mark.parametrize(
    ("change", "text"),
    [
        (lambda match: confirm(match, "Ada"), "See how it was worked out"),
        (lambda match: contest_result(match, account("Ada"), "No."), "Disputed"),
        (lambda match: void_matches(match.competition, [match.pk], None), "Your last match was voided"),
        (lambda match: withdraw_report(match, account("Bob")), "The result was withdrawn"),
    ],
)
def test_the_page_follows_its_result(ada, ladder, duels, monkeypatch, change, text):
    playing(duels, "Ada", "Bob")
    match = report(ladder, "Bob", "Bob>Ada")
    pass_time(monkeypatch, 100)
    assert "You lost Unconfirmed" in read(ada, PAGE)
    tick = poll(ada)
    assert "HX-Refresh" not in tick()
    change(match)
    assert tick()["HX-Refresh"]
    assert text in read(ada, PAGE)
    assert "You drew" not in read(ada, PAGE)


def test_a_withdrawn_result_can_be_reported_again_by_someone_who_is_searching(ada, ladder, duels):
    playing(duels, "Ada", "Bob")
    match = report(ladder, "Bob", "Bob>Ada")
    join(duels, "Ada")
    withdraw_report(match, account("Bob"))
    assert f'href="/matches/{Match.objects.get().pk}/report/">Report it again' in ada.get(PAGE).text


def test_the_page_follows_its_queue_to_a_new_address_and_says_when_it_is_deleted(ada, duels):
    join(duels, "Ada")
    tick = poll(ada)
    duels.slug = "duels"
    setup.change_queue(duels, None)
    assert tick()["HX-Redirect"] == "/queues/duels/"
    setup.delete_queue(duels, None)
    assert "That queue has been deleted" in read(ada, tick()["HX-Redirect"])


def test_a_queues_id_shows_nothing_that_its_address_would_not(ada, client):
    queue = queue_for(season(visibility="private"))
    assert ada.get("/queues/x/live/", {"id": queue.pk})["HX-Redirect"] == "/queues/"
    client.logout()
    assert client.get("/queues/x/live/", {"id": queue.pk}).status_code == 404


def test_a_page_that_answered_a_form_is_never_reloaded(ada, duels):
    tick = poll(ada, ada.post(PAGE + "join/", {"own_window": "-1"}))
    join(duels, "Ada")
    assert tick()["HX-Redirect"] == PAGE


def test_a_party_code_may_be_typed_in_groups_and_a_wrong_one_is_kept(ada, ladder):
    code = tickets.join_party(queue_for(ladder), player("Bob"), Wishes()).code
    typed = f" {code[:4].lower()} {code[4:]}"
    assert "Play with Bob" in read(ada, PAGE, party=typed)
    wrong = ada.get(PAGE, {"party": "AB CD"}).text
    assert all(each in wrong for each in ("No party with that code", 'value="AB CD"'))
    Api(account("Ada")).post("/queues/pick-up/ticket", {"party": typed}, 201)
    assert Ticket.objects.get().members.count() == 2


def test_a_casual_match_offers_its_end_only_once_that_is_allowed(ada, monkeypatch):
    playing(queue_for(team_size=1), "Ada", "Bob")
    assert "We have finished" not in read(ada, PAGE)
    pass_time(monkeypatch, 90)
    finish = button(ada, "We have finished")
    assert "Same teams again?" in finish()
    assert "Same teams again?" in finish()
