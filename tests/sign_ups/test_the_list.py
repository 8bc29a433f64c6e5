from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.contrib.auth.models import User
from django.db import connection

from league.core.admin.pages import page_url
from league.core.models import Player, Team
from league.core.services.seasons import finish_competition, next_season
from league.infra import outbox
from league.infra.models import Message
from league.merging.services.anonymity import anonymise_player
from league.sign_ups.hooks import check_ins
from league.sign_ups.queries import Visitor, sign_up_of
from league.sign_ups.services.joining import join
from league.tournaments.services.draws import take_back_draw
from league.tournaments.services.field import set_field
from tests.sign_ups.people import DOUBLES, Phone, entry, field, link, phones, signing_up, tap
from tests.support.api import Api
from tests.support.factories import play, player, season
from tests.tournaments.building import draw, play_round
from tests.tournaments.test_club_nights import play_round as play_night_round

pytestmark = pytest.mark.django_db
API = "/competitions/open/sign-up"


def test_the_waiting_list_moves_up_by_itself_and_tells_each_person_once(olive, settings, mailoutbox):
    settings.EMAIL_URL = "memorymail://"
    swiss = signing_up(olive.user, limit=2)
    ada, _bob = phones(swiss, "Ada", "Bob")
    for name in ("Cy", "Dee", "Eve", "Fay", "Gus"):
        Phone(swiss).join(name, email=f"{name.lower()}@example.com")
    leaving = ada.look()
    leaving.press("_withdraw")
    leaving.press("_withdraw")
    olive.visit(page_url(swiss, "sign_up_remove", entry=entry("Bob"))).press()
    olive.visit(page_url(swiss, "sign_up_options")).press(limit=3)
    assert field(swiss) == ["Cy", "Dee", "Eve"]
    set_field(swiss, [player("Eve").pk, player("Cy").pk], olive.user)
    olive.visit(page_url(swiss, "sign_up_options")).press(limit=1)
    assert field(swiss) == ["Eve", "Cy", "Fay"]
    assert Message.objects.count() == 4
    for message in Message.objects.order_by("pk"):
        outbox.send_message(message.pk)
    assert [each.to for each in mailoutbox] == [["cy@example.com"], ["eve@example.com"], ["fay@example.com"]]
    assert mailoutbox[0].subject == "You have a place in Open"


@pytest.mark.django_db(transaction=True)
def test_of_several_who_take_the_last_place_at_once_one_gets_it(olive):
    swiss = signing_up(olive.user, limit=1)
    token, start = sign_up_of(swiss).token, Barrier(3)

    def race(name):
        competition = type(swiss).objects.get(pk=swiss.pk)
        start.wait()
        try:
            join(competition, Visitor(device=name), token, [name])
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(race, "ABC"))
    entries = Api(olive.user).get(f"{API}/entries")["items"]
    assert [(each["status"], each["position"]) for each in entries] == [("in", None), ("waiting", 1), ("waiting", 2)]
    assert field(swiss) == [entries[0]["name"]]


def test_the_draw_takes_those_who_are_here_in_seed_order_and_taking_it_back_loses_nobody(olive):
    swiss = signing_up(olive.user, limit=3)
    ada, bob, _cy, _dee, eve = phones(swiss, "Ada", "Bob", "Cy", "Dee", "Eve")
    set_field(swiss, [player(name).pk for name in ("Cy", "Bob", "Ada")], olive.user)
    assert "not open" in ada.press("_here").text
    tap(olive, swiss, "_open_check_in")
    assert [each.kind for each in check_ins(None, [player("Ada").pk], [])] == ["check_in"]
    ada.press("_here")
    assert "You will play, unless" in eve.press("_here").text
    tap(olive, swiss, "_here", "Cy")
    assert "paired or approved: Bob." in olive.visit(page_url(swiss, "draw")).text
    Api(olive.user).post("/competitions/open/draw", {})
    assert field(swiss) == ["Cy", "Ada", "Eve"]
    assert "made without you" in bob.look().text
    assert "is in the draw" in ada.press("_withdraw").text
    take_back_draw(swiss, 1, olive.user)
    bob.press("_here")
    assert field(swiss) == ["Cy", "Bob", "Ada"]
    assert "number 2 on the waiting list" in eve.look().text


def test_after_the_draw_a_swiss_asks_the_organiser(olive):
    swiss = signing_up(olive.user)
    phones(swiss, *"ABCD")
    play_round(draw(swiss))
    late = Phone(swiss)
    assert "has to approve this entry" in late.join("Eve").text
    assert "Eve" not in field(swiss)
    address = page_url(swiss, "late_entry", newcomer="Eve")
    assert address in olive.visit(page_url(swiss, "sign_up")).html
    olive.visit(address).preview().press()
    assert "You are in." in late.look().text
    phones(swiss, "Fay")
    for _twice in range(2):
        assert Api(olive.user).post(f"{API}/entries/{entry('Fay')}/let-in")["status"] == "in"
    assert field(swiss) == [*"ABCD", "Eve", "Fay"]
    finish_competition(swiss, None)
    successor = next_season(swiss, "next", {}, None)
    late.press("_withdraw")
    assert sorted(field(successor)) == [*"ABCD", "Fay"]


@pytest.mark.parametrize(
    "kind", [{"system": "championship", "fixtures": "americano"}, {"system": "championship"}, {"system": "challenge"}]
)
def test_where_the_format_allows_it_people_come_and_go_by_themselves(olive, kind):
    competition = signing_up(olive.user, kind, limit=5)
    ada, *_others = phones(competition, *"ABCD")
    if competition.ruleset.needs_a_draw:
        draw(competition)
    phones(competition, "Eve", "Fay")
    assert field(competition) == [*"ABCD", "Eve"]
    if competition.ruleset.needs_a_draw:
        # Leaving now would call off the match, and its score could not be entered.
        assert "To withdraw, tell an organiser" in ada.look().text
        play_night_round(competition)
    ada.press("_withdraw")
    assert field(competition) == [*"BCD", "Eve", "Fay"]


def test_a_knockout_under_way_takes_nobody(olive):
    cup = signing_up(olive.user, {"system": "bracket"})
    phones(cup, *"ABCD")
    play_round(draw(cup))
    assert "nobody can be added" in Phone(cup).join("Eve").text
    assert not Player.objects.filter(name="Eve").exists()


def test_doubles_enter_as_a_pair_or_are_paired_evenly(olive):
    cup = signing_up(olive.user, DOUBLES, limit=3)
    ada = Phone(cup)
    assert "two different people" in ada.join("Ada", partner="ada").text
    ada.join("Ada", partner="Bob")
    cy, *_others = phones(cup, "Cy", "Dee", "Eve", "Fay")
    assert "number 1 on the waiting list" in Phone(cup).join("Gus", partner="Hal").text
    assert field(cup) == ["Ada & Bob"]
    ladder = season()
    type(ladder).objects.filter(pk=ladder.pk).update(discipline=cup.discipline)
    for text in ("Cy>Eve", "Cy>Fay", "Dee>Fay"):
        play(ladder, text)
    form = olive.visit(page_url(cup, "sign_up_pairs"))
    assert "needs exactly two" in form.press(**{f"pair_of_{entry('Dee')}": 1}).text
    form.press()
    assert field(cup) == ["Ada & Bob", "Cy & Fay", "Dee & Eve"]
    assert sorted(Team.objects.get(name="Cy & Fay").members.values_list("name", flat=True)) == ["Cy", "Fay"]
    cy.press("_withdraw")
    assert "Fay Needs a partner" in olive.visit(page_url(cup, "sign_up")).text
    assert not Team.objects.filter(name="Cy & Fay").exists()
    ada.press("_withdraw")
    assert field(cup) == ["Dee & Eve", "Gus & Hal"]
    anonymise_player(player("Eve"), None)
    assert "Dee Needs" not in olive.visit(page_url(cup, "sign_up")).text
    assert len(field(cup)) == 2


def test_naming_a_partner_from_the_roster_needs_approval_and_gives_no_hold_on_their_record(olive):
    cup = signing_up(olive.user, DOUBLES, allows_accounts=True)
    team = player("Smashers", team=True)
    team.members.set([player("Bob"), player("Ada")])
    ada = Phone(cup)
    ada.claim("Ada", partner="Bob")
    assert field(cup) == []
    tap(olive, cup, "_approve", "Ada")
    assert field(cup) == ["Smashers"]
    assert "cannot be made" in ada.look().press("_account", entry=entry("Bob")).text


def test_a_program_runs_the_list_and_a_player_sees_only_their_own_entry(olive):
    swiss, user = signing_up(olive.user), User.objects.create(username="ada")
    Player.objects.filter(pk=player("Ada").pk).update(user=user)
    player("Bob")
    bot, ada = Api(olive.user), Api(user)
    assert bot.post(API, {"limit": 1, "checks_in": True}, method="put")["link"].endswith(link(swiss))
    ada.post(f"{API}/join", {"link": "wrong"}, expects=404)
    assert bot.post(f"{API}/join", {}, as_player="Bob")["status"] == "in"
    for _twice in range(2):
        assert ada.post(f"{API}/join", {"link": link(swiss)})["position"] == 1
    assert [each["name"] for each in ada.get(f"{API}/entries")["items"]] == ["Ada"]
    ada.post(f"{API}/withdraw", {"entry": entry("Bob")}, expects=422)
    ada.post(f"{API}/withdraw", {}, expects=403, as_player="Bob")
    assert not bot.post(f"{API}/check-in", {"here": False}, as_player="Bob")["checked_in"]
    assert field(swiss) == ["Ada"]
    assert bot.post(f"{API}/withdraw", {}, as_player="Bob")["status"] == "withdrawn"
    assert ada.post(f"{API}/check-in", {})["status"] == "in"
    assert bot.post(API, {"link": "off"}, method="put")["link"] is None
