from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from league.accounts.services import create_own_player
from league.core.admin.pages import page_url
from league.core.models import Player
from league.core.queries.permissions import can_see
from league.core.services.seasons import delete_competition, next_season
from league.infra.rate_limits import Limit
from league.merging.services.anonymity import anonymise_player
from league.merging.services.merges import merge_players
from league.sign_ups.models import Entry
from league.sign_ups.services import joining
from league.sign_ups.services.organising import change_sign_up
from tests.sign_ups.people import Phone, entry, field, link, phones, signing_up, tap
from tests.support.factories import play, player, season

pytestmark = pytest.mark.django_db
LADDER = {}
ACCOUNT = {"username": "ada", "password1": "correct horse battery", "password2": "correct horse battery"}


def test_a_newcomer_joins_a_draft_once_however_often_they_tap_and_sees_nobody_else(olive):
    swiss = signing_up(olive.user)
    phones(swiss, "Bob")
    ada = Phone(swiss)
    form = ada.look()
    assert "This field is required" in form.press("_join", name=" ").text
    assert "cannot contain" in form.press("_join", name="Ada + Eve").text
    for typed in (" Ada  Lee", "ada lee"):
        page = form.press("_join", name=typed)
        assert "You are in." in page.text
    assert field(swiss) == ["Bob", "Ada Lee"]
    assert "Bob" not in page.text
    assert ada.look(swiss.get_absolute_url()).status == 404


def test_a_claim_keeps_a_place_but_gives_nothing_until_it_is_approved(olive):
    merge_players(player("Addy"), player("Ada Secret"), None)
    swiss = signing_up(olive.user, limit=1, allows_accounts=True)
    ada = Phone(swiss)
    assert "on the roster already" in ada.join("Addy").text
    assert not Entry.objects.exists()
    page = ada.claim("Addy")
    assert "A place is kept" in page.text
    assert "Secret" not in page.html
    assert "cannot be made" in ada.press("_account").text
    assert "number 1 on the waiting list" in Phone(swiss).join("Bob").text
    assert field(swiss) == []
    assert "1 sign-up for Open is waiting for your approval" in olive.visit("/admin/").text
    tap(olive, swiss, "_approve", "Ada Secret")
    assert field(swiss) == ["Ada Secret"]
    assert "waiting for your approval" not in olive.visit("/admin/").text


def test_someone_cannot_act_on_an_entry_by_claiming_its_name_until_that_is_approved(olive):
    swiss = signing_up(olive.user)
    [old_phone], new_phone, first = phones(swiss, "Ada"), Phone(swiss), entry("Ada")
    page = new_phone.claim("Ada")
    assert "no longer on the list" in page.press("_withdraw", entry=first).text
    tap(olive, swiss, "_approve", "Ada")
    assert (field(swiss), entry("Ada")) == (["Ada"], first)
    assert "You are in." in new_phone.look().text
    assert "You are in." not in old_phone.look().text


def test_an_account_gets_a_record_only_from_an_organiser_who_could_have_invited_it(olive):
    ladder = signing_up(olive.user, LADDER)
    play(ladder, "Ada>Bob")
    play(season("elsewhere"), "Bob>Cy")
    play(season("hidden", visibility="private"), "Dee>Eve")
    for name in ("Ada", "Bob", "Dee"):
        user = User.objects.create(username=name)
        Phone(ladder, user).claim(name)
        assert (can_see(user, ladder), player(name).user) == (False, None)
        page = tap(olive, ladder, "_approve", name)
    assert "cannot be used" in page.text
    assert [player(name).user_id is not None for name in ("Ada", "Bob", "Dee")] == [True, False, False]


def test_a_signed_in_player_is_in_with_one_tap_and_sees_the_ladder_until_removed(olive):
    ladder, user = signing_up(olive.user, LADDER), User.objects.create(username="ada")
    Player.objects.filter(pk=player("Ada").pk).update(user=user)
    page = Phone(ladder, user).look()
    assert "Join as Ada" in page.text
    assert "You are in." in page.press("_join").text
    assert can_see(user, ladder)
    olive.visit(page_url(ladder, "sign_up_remove", entry=entry("Ada"))).press(with_players="on")
    assert not can_see(user, ladder)
    assert Player.objects.filter(name="Ada").exists()


@pytest.mark.parametrize("host", ["olive", "admin"])
def test_a_newcomer_can_make_an_account_if_allowed_and_it_opens_only_that_competition(host, request):
    organiser = request.getfixturevalue(host).user
    ladder = signing_up(organiser, LADDER)
    [ada] = phones(ladder, "Ada")
    assert "cannot be made" in ada.press("_account").text
    change_sign_up(ladder, {"allows_accounts": True}, organiser)
    ada.press("_account").press(values=ACCOUNT)
    user = player("Ada").user
    assert can_see(user, ladder)
    other = season("other", visibility="private")
    other.organisers.add(organiser)
    play(other, "Ada>Bob")
    assert not can_see(user, other)


def test_approving_a_name_does_not_let_in_an_account_that_had_taken_it(olive):
    ladder, squatter = signing_up(olive.user, LADDER), User.objects.create(username="eve")
    create_own_player(squatter, "Ada")
    Phone(ladder).claim("Ada")
    assert "Signed up 1" in tap(olive, ladder, "_approve", "Ada").text
    assert not can_see(squatter, ladder)


def test_junk_goes_with_its_player_unless_that_has_results(olive):
    ladder = signing_up(olive.user, LADDER)
    phones(ladder, "Junk", "Ada")
    play(ladder, "Ada>Bob")
    form = olive.visit(page_url(ladder, "sign_up_remove", entry=[entry("Junk"), entry("Ada")]))
    assert "since they are in use: Ada" in form.press(with_players="on").text
    assert "sent twice" in form.press(with_players="on").text
    assert sorted(Player.objects.values_list("name", flat=True)) == ["Ada", "Bob"]


def test_a_replaced_link_stops_but_those_who_used_it_can_still_withdraw(olive):
    swiss = signing_up(olive.user)
    [ada], bob = phones(swiss, "Ada"), Phone(swiss)
    open_form, stale = bob.look(), olive.visit(page_url(swiss, "sign_up"))
    stale.press("_replace")
    new = link(swiss)
    assert "had changed" in stale.press("_replace").text
    assert link(swiss) == new
    assert open_form.press("_join", name="Bob").status == 404
    assert "See your place in Open" in ada.look().text
    page = ada.look("/competitions/open/sign-up/")
    assert "replaced or switched off" in page.press("_join", name="Eve", entry=None).text
    page.press("_withdraw")
    assert field(swiss) == []


def test_after_the_deadline_an_open_form_keeps_what_was_typed(olive):
    swiss = signing_up(olive.user)
    form = Phone(swiss).look()
    change_sign_up(swiss, {"closes_at": timezone.now() - timedelta(minutes=1)}, olive.user)
    page = form.press("_join", name="Ada")
    assert "deadline for signing up has passed" in page.text
    assert 'value="Ada"' in page.html
    assert not Player.objects.exists()
    olive.visit(page_url(swiss, "sign_up_add")).press(name="Ada")
    assert field(swiss) == ["Ada"]


def test_a_leaked_link_cannot_flood_the_roster(olive, monkeypatch):
    assert min(limit.times for limit in joining.JOINS) >= 60
    monkeypatch.setattr(joining, "JOINS", [Limit("few", 3, 10**9)])
    monkeypatch.setattr(joining, "MOST_BY_ONE_VISITOR", 2)
    phone = Phone(ladder := signing_up(olive.user, LADDER))
    assert "at most 2 people" in [phone.join(name) for name in "ABC"][-1].text
    assert [Phone(ladder).join(name).status for name in "DE"] == [200, 429]
    assert Player.objects.count() == 3


def test_the_link_and_the_phones_last_into_the_next_season(olive):
    ladder = signing_up(olive.user, LADDER, limit=1)
    ada, bob = phones(ladder, "Ada", "Bob")
    successor = next_season(ladder, "next", {}, olive.user)
    assert "Next" in ada.look().text
    ada.press("_withdraw")
    assert "You are in." in bob.look().text
    assert "number 1 on the waiting list" in ada.join("Ada").text
    delete_competition(successor, olive.user)
    assert "Open" in ada.look().text


def test_merging_and_anonymising_leave_one_entry_and_no_address(olive, settings):
    settings.EMAIL_URL = "memorymail://"
    ladder = signing_up(olive.user, LADDER, limit=2)
    Phone(ladder).join("Ada", email="ada@example.com")
    phones(ladder, "Ada L", "Bob")
    merge_players(player("Ada L"), player("Ada"), None)
    assert "Waiting list" not in olive.visit(page_url(ladder, "sign_up")).text
    anonymise_player(player("Ada"), None)
    assert list(Entry.objects.values_list("player__name", "email")) == [("Bob", "")]


def test_someone_who_has_signed_out_since_opening_the_form_is_asked_who_they_are(olive):
    swiss, user = signing_up(olive.user), User.objects.create(username="ada")
    Player.objects.filter(pk=player("Ada").pk).update(user=user)
    phone = Phone(swiss, user)
    page = phone.look()
    phone.client.logout()
    assert "is on the roster already" in page.press("_join").text
    assert field(swiss) == []


def test_a_ladder_offers_its_link_only_where_it_is_shared(olive):
    ladder = signing_up(olive.user, LADDER)
    assert "Sign-up" not in olive.visit(page_url(ladder, "change")).text
    assert page_url(ladder, "sign_up") in olive.visit(page_url(ladder, "view_link")).html
