"""The public pages, the admin and the API."""

from datetime import timedelta

import pytest
from django.core.cache import caches
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from league.challenges.models import Challenge
from league.core.admin.pages import page_url
from league.core.models import AuditEntry, Competition
from tests.challenges.club import NAMES, challenge, club, order, state
from tests.reporting.cast import account, as_player
from tests.sign_ups.people import Phone, signing_up
from tests.support.api import Api, duel
from tests.support.factories import day, play, player
from tests.support.html import read, words

pytestmark = pytest.mark.django_db
C = "/competitions/ladder"


def test_a_move_explains_itself_on_every_page(client):
    ladder = club()
    match, held = play(ladder, "Ed>Cy"), play(ladder, "Ada>Bo")
    for address in ladder, match, player("Ed"), f"{C}/tv/", f"{C}/standings.csv":
        assert "Up 2: beat Cy, who was 3rd" in read(client, address)
    assert "Down 1: Ed climbed past from 5th" in read(client, player("Di"))
    assert "The winner stood higher already" in read(client, held)
    assert "up to 3 places above you" in read(client, f"{C}/rules/")
    assert "Ed" in read(client, f"{C}/matches/")


def test_the_list_costs_the_same_after_a_longer_history():
    ladder, visitor = club(), as_player("Ed")

    def queries():
        caches["pages"].clear()
        with CaptureQueriesContext(connection) as captured:
            visitor.visit(f"{C}/")
        assert not any(str(each["sql"]).startswith('SELECT "league_event"') for each in captured)
        return len(captured)

    before = queries()
    for number in range(10):
        play(ladder, "Flo>Ada" if number % 2 else "Ada>Flo", at=day(number))
    assert queries() == before


def test_a_player_is_offered_only_what_they_can_do_and_a_stale_button_says_what_happened():
    ladder, ed = club(), as_player("Ed")

    def send(address, **data):
        return words(ed.client.post(address, {"player": player("Ed").pk, **data}, follow=True).text)

    assert "You are 5th 2 Bo Challenge Bo 3 Cy Challenge Cy 4 Di Challenge Di Take a" in read(ed.client, ladder)
    challenge(ladder, "Cy", "Bo")
    answer = send(f"{C}/list/challenge/", opponent=player("Bo").pk)
    assert "Bo has an open challenge already" in answer
    assert "You are 5th 4 Di Challenge Di Take a" in answer
    assert "Only Flo or an organiser" in send(f"{C}/list/leave/", player=player("Flo").pk)
    assert "Choose the last day" in send(f"{C}/list/holiday/", last_day="soon")
    assert "You are on holiday until" in send(f"{C}/list/holiday/", last_day=timezone.localdate())
    assert "Welcome back" in send(f"{C}/list/holiday/", back="")
    for _time in range(2):
        assert "They have no account here" in send(f"{C}/list/challenge/", opponent=player("Di").pk)
    address = reverse("withdraw-challenge", args=[Challenge.objects.get(challenger=player("Ed")).pk])
    assert ["Nothing more has been done" in send(address) for _time in range(2)] == [False, True]
    assert "You have left the list" in send(f"{C}/list/leave/")


def test_an_organiser_creates_orders_and_changes_the_list(admin):
    page = admin.visit(page_url(Competition, "add")).press(
        name="Ladder", sport="squash", mode="challenge", visibility="public"
    )
    assert "Starting order" in page.text
    page.press(names="Ada\nBo\nCy")
    ladder = Competition.objects.get()
    adding = admin.visit(page_url(ladder, "add_to_list")).press(names="Di")
    assert "Not on the roster yet: Di" in adding.text
    adding.press(add_newcomers="on")
    moving = admin.visit(page_url(ladder, "list_entrant", player=player("Di").pk))
    assert "This field is required" in moving.press(action="place").text
    moving = moving.press(action="place", place=2)
    assert ("Di 4 → 2 ▲2 Bo 2 → 3 ▼1" in moving.text, order(ladder)) == (True, "Ada Bo Cy Di")
    moving.press()
    assert "sent twice" in moving.press().text
    admin.visit(page_url(ladder, "list_entrant", player=player("Ada").pk)).press(action="leave").press()
    assert order(ladder) == "Di Bo Cy"
    admin.visit(page_url(ladder, "take_back_list_change", change=ladder.list_changes.latest("pk").pk)).press()
    reordering = admin.visit(page_url(ladder, "starting_order")).preview(names="Cy\nBo\nAda\nDi")
    assert "Cy 4 → 1" in reordering.text
    reordering.press()
    assert order(ladder) == "Cy Di Bo Ada"
    for name in "change", "rules", "finish", "next_season", "verify", "challenge_list", "enter_match", "options":
        assert admin.visit(page_url(ladder, name)).status == 200


def test_an_organiser_runs_a_challenge_for_players_without_accounts(admin):
    ladder = club()
    admin.visit(page_url(ladder, "make_challenge", player=player("Cy").pk)).press(opponent=player("Ada").pk)
    made = Challenge.objects.get()
    stale = admin.visit(page_url(made, "decide"))
    admin.visit(stale.url).press(action="accept")
    stale.press(action="cancel")
    assert state(made) == "accepted"
    admin.visit(stale.url).press(action="extend", extend=(last_day := timezone.localdate() + timedelta(days=30)))
    assert (state(made), timezone.localdate(made.due_at)) == ("accepted", last_day)
    admin.visit(stale.url).press(action="cancel")
    assert (state(made), order(ladder)) == ("cancelled", NAMES)
    assert "Opponent Ada" in admin.visit(page_url(AuditEntry, "changelist")).text


def test_a_bot_acts_for_players_with_only_their_rights(owner):
    ladder, bot = club(), Api(owner)

    def names(answer):
        return " ".join(each["name"] for each in answer["items"])

    assert names(bot.get(f"{C}/challenges/opponents", as_player="Cy")) == "Ada Bo"
    made = bot.post(f"{C}/challenges", {"opponent": "Ada"}, 201, as_player="Cy")
    assert (made["state"], made["challenger"]["name"], made["match_id"]) == ("waiting", "Cy", None)
    bot.post(f"{C}/challenges", {"opponent": "Ada"}, 409, as_player="Bo")
    bot.post(f"/challenges/{made['id']}/accept", expects=403, as_player="Cy")
    Api(account("Bo")).post(f"/challenges/{made['id']}/cancel", expects=403)
    match = Api(account("Ada")).post(f"/challenges/{made['id']}/accept")["match_id"]
    assert bot.report(duel("Cy", "Ada"))["id"] == match
    assert bot.get(f"{C}/challenges", open=True)["count"] == 0
    assert [(each["rank"], each["name"]) for each in bot.get(f"{C}/standings")["items"][:2]] == [(1, "Cy"), (2, "Ada")]
    long_away = {"last_day": str(timezone.localdate() + timedelta(days=90))}
    bot.post(f"{C}/list/holiday", long_away, 422, "put", as_player="Bo")
    assert bot.post(f"{C}/list/holiday", long_away | {"player": "Bo"}, method="put")["items"][2]["away_until"]
    bot.post(f"{C}/list/place", {"player": "Flo", "place": 1}, method="put")
    assert names(bot.post(f"{C}/list/leave", {}, as_player="Di")) == "Flo Cy Ada Bo Ed"
    bot.post(f"{C}/list/changes/{bot.get(f'{C}/list/changes')['items'][0]['id']}", method="delete")
    assert order(ladder) == "Flo Cy Ada Bo Di Ed"


def test_a_program_creates_one_and_enters_its_players(owner):
    api = Api(owner)
    api.post("/competitions", {"slug": "ladder", "name": "Squash", "settings": {"mode": "challenge", "reach": 2}}, 201)
    for names in ["Ada", "Bo"], ["Cy", "Ada"]:
        api.post(f"{C}/entrants", {"players": names})
    api.post(f"{C}/draw")
    api.report(duel("Cy", "Bo", played_at="2024-01-01"))
    assert order(Competition.objects.get()) == "Ada Cy Bo"
    assert api.post(f"{C}/finish")["status"] == "finished"


def test_the_join_link_puts_a_newcomer_at_the_bottom(admin):
    ladder = signing_up(admin.user, {"system": "challenge"})
    play(ladder, "Ada>Bo")
    Phone(ladder).join("Cy")
    assert order(ladder) == "Ada Bo Cy"


def test_anyone_on_a_teams_roster_acts_for_it():
    ladder, ada = club("Reds Blues", entrants="teams"), as_player("Ada")
    reds, blues = (player(name, team=True) for name in ("Reds", "Blues"))
    blues.members.add(player("Ada"))
    assert "Blues is 2nd 1 Reds Challenge" in read(ada.client, ladder)
    ada.client.post(f"{C}/list/challenge/", {"player": blues.pk, "opponent": reds.pk})
    assert Api(ada.user).post(f"/challenges/{Challenge.objects.get().pk}/withdraw")["state"] == "withdrawn"
