import time
from datetime import timedelta

import pytest
from allauth.mfa.models import Authenticator
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import json

from league.accounts.services import note_new_factor, request_password_reset
from league.core import hooks
from league.core.services.unsent_messages import hold_owed_messages, unsent
from league.infra.models import Message
from league.merging.services.anonymity import anonymise_player
from league.push.models import PushKey, Subscription
from league.push.rules import notification_from
from league.push.services.devices import MOST_DEVICES, clear_closed_accounts
from league.queues.services.news import LobbyNews, announce_lobby
from tests.accounts.visitors import send_owed_mail
from tests.challenges.club import challenge, club
from tests.push.conftest import PAGE
from tests.queues.cast import drawn, join, queue_for
from tests.reporting.cast import account, report
from tests.support.factories import play, player, season
from tests.timetables.conftest import clock, day  # noqa: F401
from tests.tournaments.building import bracket

PASSWORD = "correct horse battery"


@pytest.fixture
def tell_bob(service):
    """Ada reports a result, and this returns what Bob's devices were sent."""
    ladder = season()
    play(ladder, "Ada>Bob")

    def tell_bob():
        tell_bob.match = report(ladder, "Ada", "Ada>Bob", (11, 7))
        send_owed_mail()
        return service.received()

    return tell_bob


def test_a_result_to_confirm_reaches_each_device_signed_and_encrypted(service, tell_bob):
    shown = service.subscribe(account("Bob")).answer
    service.subscribe(account("Bob"), "tablet")
    tablet, phone = tell_bob()
    assert (tablet.to, phone.to, phone.urgency) == ("tablet", "phone", "normal")
    assert (phone.title, phone.path) == ("Please confirm your result in Ladder", tell_bob.match.get_absolute_url())
    assert ("(11): won" in phone.body, "here" in phone.body, "http" in phone.body) == (True, False, False)
    assert 47 * 3600 < phone.ttl <= 48 * 3600
    assert f'data-site-key="{phone.site_key}"' in shown
    assert PushKey.objects.get().private not in shown
    assert time.time() < phone.claims["exp"] < time.time() + 24 * 3600
    assert phone.claims["sub"].startswith("https://")


def test_a_challenge_is_pushed_but_a_password_link_is_not(service):
    ladder = club("Ada Bob Cy")
    service.subscribe(ada := account("Ada"))
    challenge(ladder, "Bob", "Ada")
    request_password_reset(ada.email)
    send_owed_mail()
    [told] = service.received()
    assert ("Bob" in told.title, told.path) == (True, ladder.get_absolute_url())


def test_a_call_to_court_is_urgent_and_soon_stale(service, day, clock):  # noqa: F811
    cup = day(bracket())
    service.subscribe(account("A"))
    cup.make()
    clock(0)
    Message.objects.update(created_at=timezone.now(), due_at=timezone.now())
    send_owed_mail()
    [told] = service.received()
    assert (told.title, told.urgency, told.path[:9]) == ("Court 1 is ready for you", "high", "/matches/")
    assert 14 * 60 < told.ttl <= 15 * 60


@pytest.mark.django_db(transaction=True)
def test_a_ready_check_needs_no_worker_and_lasts_only_its_seconds(service, settings):
    settings.EMAIL_URL = "memorymail://"
    service.subscribe(account("Ada"))
    join(queue := queue_for(None, team_size=1), "Ada", by_mail=True)
    join(queue, "Bob")
    lobby = drawn()
    for _ in range(200):
        time.sleep(0.05)
        if service.requests and Message.objects.filter(channel="push", state="done").exists():
            break
    announce_lobby(lobby, LobbyNews.CHANGED)
    [told] = service.received()
    assert (told.urgency, told.path) == ("high", queue.get_absolute_url())
    assert 0 < told.ttl <= queue.options.accept_seconds
    assert sorted(Message.objects.values_list("channel", "state")) == [("mail", "waiting"), ("push", "done")]


def test_a_ready_check_that_has_run_out_is_not_sent(service, travel):
    service.subscribe(account("Ada"))
    join(queue := queue_for(None, team_size=1), "Ada", "Bob")
    drawn()
    travel(seconds=queue.options.accept_seconds + 1)
    send_owed_mail()
    assert (service.received(), Message.objects.get().state) == ([], "done")


def test_a_busy_service_is_tried_again_and_a_gone_subscription_is_dropped(service, tell_bob, travel):
    bob = service.subscribe(account("Bob"))
    service.answers = [(429, {"Retry-After": "600"}), (410, {})]
    assert len(tell_bob()) == 1
    assert Message.objects.get().due_at > timezone.now() + timedelta(minutes=9)
    assert "could not be sent" in bob.get(PAGE).text
    travel(minutes=11)
    send_owed_mail()
    assert (len(service.received()), Subscription.objects.count(), Message.objects.get().state) == (1, 0, "done")


def test_the_address_is_checked_when_it_is_given_and_again_when_it_is_used(service, tell_bob, settings):
    bob = service.subscribe(account("Bob"))
    settings.WEBHOOK_NETWORKS = []
    assert tell_bob() == []
    tested = bob.post(PAGE, {"test": Subscription.objects.get().pk}, follow=True).text
    assert ("The site could not reach" in tested, service.requests) == (True, [])
    assert "not a public address" in service.subscribe(account("Ada"), "other").answer


def test_a_subscription_that_cannot_work_is_refused(service):
    (bob := Client()).force_login(account("Bob"))
    good = service.subscription("phone")
    slips = [("https", "http"), ("//", "//a:b@"), ("phone", "\0"), (str(service.port), "99999")]
    for bad in [
        *({"endpoint": good["endpoint"].replace(*each)} for each in slips),
        *({"public_key": each} for each in ["A" * 87, "é", "A", ""]),
        {"auth_secret": good["auth_secret"][:8]},
    ]:
        assert 'error" role="status"' in service.subscribe(None, client=bob, **bad).answer, bad
    assert not Subscription.objects.exists()


def test_devices_are_limited_and_only_their_owner_tests_them_or_turns_them_off(service):
    bob = [service.subscribe(account("Bob"), f"device{number}") for number in range(MOST_DEVICES + 1)]
    assert f"at most {MOST_DEVICES} devices" in bob[-1].answer
    assert "are on for this device" in service.subscribe(None, "renewed", bob[0]).answer
    pk, ada = Subscription.objects.latest("pk").pk, service.subscribe(account("Ada"))
    for client, received, left in (ada, [], MOST_DEVICES + 1), (bob[-1], ["renewed"], MOST_DEVICES):
        client.post(PAGE, {"test": pk})
        client.post(PAGE, {"off": pk})
        assert ([each.to for each in service.received()], Subscription.objects.count()) == (received, left)


def sign_in_after_the_session_ended(client, name):
    del client.cookies["sessionid"]
    assert client.post("/accounts/login/", {"login": account(name).username, "password": PASSWORD}).status_code == 302


def change_password(user):
    user.set_password(PASSWORD)
    user.save()


def add_factor(user):
    Authenticator.objects.create(user=user, type=Authenticator.Type.TOTP, data={})
    note_new_factor(user, None)


def close_account(user):
    User.objects.filter(pk=user.pk).update(is_active=False)
    clear_closed_accounts()


ENDINGS = {
    "signing out": lambda client: client.post("/accounts/logout/"),
    "somebody else signing in": lambda client: sign_in_after_the_session_ended(client, "Ada"),
    "a first second factor": lambda client: add_factor(account("Bob")),
    "a new password": lambda client: change_password(account("Bob")),
    "anonymising": lambda client: anonymise_player(player("Bob"), None),
    "deactivating": lambda client: close_account(account("Bob")),
    "a restore elsewhere": lambda client: hooks.restored_elsewhere(),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_these_end_a_subscription(service, ending):
    change_password(account("Ada"))
    change_password(account("Bob"))
    client = service.subscribe(account("Bob"))
    sign_in_after_the_session_ended(client, "Bob")
    assert Subscription.objects.count() == 1
    ENDINGS[ending](client)
    assert Subscription.objects.count() == 0


def test_a_copy_at_another_address_pushes_nothing(service, tell_bob, settings):
    service.subscribe(account("Bob"))
    settings.SITE_URL = "https://copy.example"
    assert tell_bob() == []


def test_what_a_restore_holds_back_is_offered_to_the_administrator(service):
    service.subscribe(account("Bob"))
    report(season(), "Ada", "Ada>Bob")
    hold_owed_messages()
    assert [each.summary for each in unsent()] == ["1 notification was not sent."]


@settings(max_examples=30)
@given(st.text(), st.text(), st.integers(1, 500))
def test_any_text_fits_one_push_and_opens_a_page_of_this_site(subject, body, times):
    text = f"{subject * times}\n\n{body * times}\nhttps://club.example/{'x' * times}"
    notification = notification_from(text, "https://club.example", "1")
    assert notification.path == f"/{'x' * times}"
    assert len(json.encode(notification._asdict())) <= 3993
