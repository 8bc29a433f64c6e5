"""A message that was not sent stays on the admin's home page until somebody decides about it."""

import pytest
from django.core.management import call_command

from league.core.admin.pages import page_url
from league.infra.models import Message
from league.infra.outbox import send_message
from league.webhooks.models import Webhook, WebhookDelivery
from tests.support.factories import play, season
from tests.support.forms import Organiser

MISSED = "1 message did not reach the webhook “Hook”."


@pytest.fixture
def admin(owner):
    return Organiser(owner)


@pytest.fixture
def ladder(receiver):
    """Its first result was refused, and its second got through."""
    receiver.webhook()
    ladder = season()
    receiver.answers = [(400, {}, b"")]
    for line_up in ("Ada>Bob", "Cy>Di"):
        play(ladder, line_up)
        receiver.collect()
    return ladder


def decide(admin):
    return admin.visit(page_url(Message, "changelist"))


def test_a_later_success_does_not_hide_it_and_it_can_be_sent_again(admin, ladder, receiver):
    assert MISSED in admin.visit("/admin/").text
    page = decide(admin)
    assert "error 400" in page.text
    assert MISSED not in page.press().text
    [body] = receiver.collect()
    assert body["data"]["matches"][0]["sides"][0]["players"][0]["name"] == "Ada"
    assert "No unsent message" in page.press().text
    assert receiver.collect() == []


def test_it_can_be_dismissed_and_still_be_sent_from_the_log(admin, ladder, receiver):
    assert MISSED not in decide(admin).press(action="dismiss").text
    assert receiver.collect() == []
    admin.visit(page_url(WebhookDelivery.objects.get(state="failed"), "retry")).press()
    assert len(receiver.collect()) == 1


def test_one_that_failed_after_the_page_was_opened_is_not_dismissed_unseen(admin, ladder, receiver):
    page = decide(admin)
    receiver.answers = [(400, {}, b"")]
    play(ladder, "Ada>Cy")
    receiver.collect()
    assert "2 messages did not reach" in page.press(action="dismiss").text
    assert WebhookDelivery.objects.failed().count() == 2


def test_a_webhook_that_is_off_has_to_be_switched_on_first(admin, ladder):
    Webhook.objects.update(active=False)
    assert "Switch it on first" in decide(admin).press().text


def test_email_that_failed_is_listed_too(admin, mailoutbox):
    mail = Message.objects.create(kind="accounts.reset", user=admin.user, state="failed", error="Wrong password.")
    assert "1 email was not sent." in admin.visit("/admin/").text
    decide(admin).press()
    send_message(mail.pk)
    assert len(mailoutbox) == 1


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("address", "stays_on"), [("https://league.example", True), ("https://copy.example", False)])
def test_a_restored_site_sends_nothing_that_was_owed(
    receiver, owner, tmp_path, settings, monkeypatch, address, stays_on
):
    settings.SITE_URL = "https://league.example"
    monkeypatch.setenv("SITE_URL", settings.SITE_URL)
    receiver.webhook()
    play(season(), "Ada>Bob")
    Message.objects.create(kind="accounts.reset", user=owner)
    call_command("backup", tmp_path / "site.backup")
    call_command("flush", interactive=False)

    settings.SITE_URL = address
    call_command("restore", tmp_path / "site.backup")
    assert receiver.collect() == []
    assert not Message.objects.due().exists()
    assert Webhook.objects.get().active == stays_on
    home = Organiser(owner).visit("/admin/").text
    assert MISSED in home
    assert "1 email was not sent." in home
