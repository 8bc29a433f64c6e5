from datetime import timedelta
from itertools import repeat
from threading import Event

import pytest
from django.utils import timezone

from league.core.admin.pages import page_url
from league.infra import outbound
from league.infra.models import LEASE
from league.infra.receivers import Answer
from league.webhooks import services
from league.webhooks.models import Webhook, WebhookDelivery
from league.webhooks.rules import next_try
from league.webhooks.services import send_test
from tests.support.factories import day, play, season
from tests.support.forms import Organiser


def let_time_pass():
    WebhookDelivery.objects.filter(tries__gt=0).update(due_at=timezone.now())
    Webhook.objects.update(quiet_until=timezone.now())


def test_a_failure_is_retried_under_the_same_id_and_later_news_waits_behind_it(receiver):
    receiver.webhook()
    ladder = season()
    first, second = play(ladder, "Ada>Bob"), play(ladder, "Cy>Di")
    receiver.answers = [(503, {}, b"")] * 4
    for _ in range(5):
        bodies = receiver.collect()
        let_time_pass()
    assert [each["data"]["matches"][0]["id"] for each in bodies] == [first.pk, second.pk]
    assert len({each.headers["webhook-id"] for each in receiver.requests[:5]}) == 1
    assert list(WebhookDelivery.objects.order_by("pk").values_list("state", "tries")) == [("done", 5), ("done", 1)]


def test_those_further_back_in_a_line_look_again_less_often_and_still_go_in_their_turn(receiver):
    receiver.webhook()
    ladder = season()
    for _ in range(4):
        play(ladder, "Ada>Bob")
    receiver.answers = [(503, {}, b"")]
    for delivery in WebhookDelivery.objects.order_by("pk"):
        services.send_delivery(delivery.pk)
    first, *others = WebhookDelivery.objects.order_by("pk").values_list("due_at", flat=True)
    assert [(each - first) / LEASE for each in others] == [1, 2, 3]
    let_time_pass()
    assert len(receiver.collect()) == 4


def test_waits_grow_to_an_hour_and_stop_after_a_day():
    moments = [day(0)]
    while moment := next_try(Answer(500), len(moments), day(0), moments[-1]):
        moments.append(moment)
    waits = [(moments[each + 1] - moments[each]).total_seconds() for each in range(8)]
    assert waits == [10, 30, 90, 270, 810, 2430, 3600, 3600]
    assert day(1) - timedelta(hours=1) < moments[-1] <= day(1)


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("64.57", 64.57), ("Mon, 01 Jan 2024 12:02:00 GMT", 120), ("1e999", 86400), ("nan", 0), ("-5", 0), ("soon", 0)],
)
def test_retry_after_is_seconds_or_a_date(header, seconds):
    assert Answer(429, headers={"retry-after": header}).quiet_time(day(0)).total_seconds() == seconds


@pytest.mark.parametrize(
    "answer",
    [(429, {"Retry-After": "65"}, b""), (200, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset-After": "64.57"}, b"")],
)
def test_a_rate_limit_holds_back_everything_for_that_webhook(receiver, answer):
    webhook, ladder = receiver.webhook(format="discord"), season()
    play(ladder, "Ada>Bob")
    receiver.answers = [answer]
    receiver.collect()
    test = send_test(webhook)
    assert receiver.collect() == []
    test.refresh_from_db()
    assert test.due_at - test.created_at > timedelta(seconds=30)


@pytest.mark.parametrize("version", ["", "/v6", "/v10"])
def test_discord_is_called_at_version_10_and_told_who_calls(receiver, settings, version):
    send_test(receiver.webhook(f"/api{version}/webhooks/12/to-ken?thread_id=7", format="discord"))
    receiver.collect()
    [request] = receiver.requests
    assert request.path == "/api/v10/webhooks/12/to-ken?thread_id=7&wait=true"
    assert request.headers["User-Agent"].startswith(f"DiscordBot ({settings.SITE_URL}, ")


def test_slack_gets_a_second_between_messages(receiver):
    webhook, before = receiver.webhook(format="slack"), timezone.now()
    play(season(), "Ada>Bob", (3, 1))
    [body] = receiver.collect()
    assert body["blocks"][0]["text"]["text"] == "Result · Ladder\nAda beat Bob 3–1"
    webhook.refresh_from_db()
    assert webhook.quiet_until >= before + timedelta(seconds=1)


@pytest.mark.parametrize(
    ("kind", "status", "stays_on"),
    [("discord", 404, False), ("slack", 410, False), ("discord", 400, True), ("json", 404, True), ("json", 307, True)],
)
def test_a_refusal_is_not_retried_and_a_redirect_not_followed(receiver, kind, status, stays_on):
    receiver.webhook(format=kind)
    play(season(), "Ada>Bob")
    receiver.answers = [(status, {"Location": "/elsewhere"}, b"no\x00pe\xff")]
    assert len(receiver.collect()) == 1
    delivery = WebhookDelivery.objects.get()
    assert (delivery.state, delivery.status_code, delivery.webhook.active) == ("failed", status, stays_on)


def test_an_endless_answer_is_cut_short(receiver):
    send_test(receiver.webhook())
    receiver.answers = [(200, {}, repeat(b"x" * 100))]
    receiver.collect()
    assert WebhookDelivery.objects.get(state="done").answer == "x" * outbound.ANSWER_BYTES


def test_an_answer_that_trickles_is_given_up_on(receiver, monkeypatch):
    monkeypatch.setattr(outbound, "SECONDS_IN_ALL", 0.3)
    send_test(receiver.webhook())
    receiver.answers = [(200, {}, (Event().wait(0.02) or b"x" for _ in range(900)))]
    receiver.collect()
    assert "took too long" in WebhookDelivery.objects.get().error


def test_the_log_is_pruned_after_thirty_days(receiver):
    old, new = (send_test(receiver.webhook()) for _ in range(2))
    WebhookDelivery.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=31))
    services.clear_old_deliveries()
    assert WebhookDelivery.objects.get() == new


def test_an_administrator_adds_a_webhook_tests_it_and_reads_the_log(receiver, owner):
    admin = Organiser(owner)
    url = f"http://127.0.0.1:{receiver.port}/token"
    assert "Send a test" in admin.visit(page_url(Webhook, "add")).press(name="Chat", format="discord", url=url).text
    listing = admin.visit(page_url(Webhook, "changelist"))
    assert "Every public one" in listing.text
    assert "/token" not in listing.html
    receiver.answers = [(400, {}, b"<b>Bad form</b>")]
    sent = admin.visit(page_url(Webhook.objects.get(), "test")).press()
    receiver.collect()
    assert "&lt;b&gt;Bad form" in admin.visit(sent.url).html
    assert "not getting through" in admin.visit("/admin/").text

    admin.visit(page_url(WebhookDelivery.objects.get(), "retry")).press()
    receiver.collect()
    assert "Done" in admin.visit(page_url(WebhookDelivery, "changelist")).text
    assert "not getting through" not in admin.visit("/admin/").text


def test_the_log_costs_the_same_at_any_length(receiver, owner, django_assert_max_num_queries):
    webhook, admin = receiver.webhook(), Organiser(owner)
    for count in (60, 600):
        WebhookDelivery.objects.bulk_create(WebhookDelivery(webhook=webhook, topic="test") for _ in range(count))
        with django_assert_max_num_queries(8):
            listing = admin.visit(page_url(WebhookDelivery, "changelist"))
    assert "500 webhook deliveries" in listing.text


def test_an_organiser_sees_no_webhook(receiver, django_user_model):
    ladder, olive = season(), Organiser(django_user_model.objects.create_user("olive"))
    ladder.organisers.add(olive.user)
    webhook = receiver.webhook(competition=ladder)
    urls = [page_url(webhook, "test"), page_url(Webhook, "changelist"), page_url(send_test(webhook), "retry")]
    assert {olive.client.post(url).status_code for url in urls} == {403}
