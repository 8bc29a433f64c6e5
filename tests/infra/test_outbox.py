"""Messages are stored as ids, and worded when they are sent."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from league.accounts.models import Invitation
from league.accounts.services import invite, request_password_reset
from league.core.admin.pages import page_url
from league.infra import outbox
from league.infra.db import old_schemas
from league.infra.models import Message
from league.queues.models import Seat
from tests.accounts.visitors import send_owed_mail
from tests.fair_play.cast import guarded_season, sanction
from tests.queues.cast import drawn, join, queue_for
from tests.reporting.cast import account
from tests.support.factories import play
from tests.support.forms import Organiser


@pytest.fixture
def with_mail(settings):
    settings.EMAIL_URL = "consolemail://"


@pytest.mark.parametrize(
    "kind", ["accounts.invitation", "fair_play.sanction", "queues.lobby", "reporting.settled", "removed.feature"]
)
def test_nothing_is_sent_if_the_subject_or_its_feature_has_gone(db, with_mail, mailoutbox, kind):
    outbox.post(kind, [(account("Ada"), 404)])
    send_owed_mail()
    assert (Message.objects.get().state, mailoutbox) == ("done", [])


def test_a_channel_that_fails_does_not_repeat_another(db, with_mail, mailoutbox, monkeypatch):
    class Broken(outbox.Mail):
        def send(self, user, draft, text):
            raise ValueError

    monkeypatch.setitem(outbox.CHANNELS, "pager", Broken())
    monkeypatch.setattr(outbox, "render_to_string", lambda template, context: template)
    request_password_reset(account("Ada").email)
    for _ in range(2):
        send_owed_mail()
        Message.objects.update(due_at=timezone.now())
    assert [mail.subject for mail in mailoutbox] == ["accounts/mail/reset.txt"]
    assert dict(Message.objects.values_list("channel", "failures")) == {"mail": 0, "pager": 2}


def test_old_messages_are_cleared_unless_they_wait_for_a_decision(db):
    now = timezone.now()
    Message.objects.create(kind="old", created_at=now - timedelta(days=16), state="done", finished_at=now)
    Message.objects.create(kind="unsent", created_at=now - timedelta(days=16), state="failed")
    Message.objects.create(kind="new", state="done", finished_at=now)
    outbox.clear_old_messages()
    assert {each.kind for each in Message.objects.all()} == {"unsent", "new"}


def test_an_account_is_deleted_with_its_messages(owner, with_mail):
    request_password_reset((ada := account("Ada")).email)
    Organiser(owner).visit(page_url(ada, "delete")).press()
    assert not User.objects.filter(pk=ada.pk).exists()
    assert not Message.objects.exists()


def test_the_list_of_invitations_says_whose_email_failed(owner, with_mail):
    ladder = guarded_season()
    for address in ("a@example.com", "b@example.com"):
        invite(last := Invitation(purpose=Invitation.Purpose.VIEW, competition=ladder, email=address), owner)
    Message.objects.filter(subject=last.pk).update(state="failed")
    text = Organiser(owner).visit(page_url(Invitation, "changelist")).text
    assert "Sent to a@example.com" in text
    assert text.count("The email could not be sent") == 1


@pytest.mark.django_db(transaction=True)
def test_upgrading_keeps_the_mail_that_was_owed(owner, settings, mailoutbox):
    ada, ladder = account("Ada"), guarded_season()
    match, penalty = play(ladder, "Ada>Bob"), sanction(ladder, "Ada", 2)
    join(queue_for(None), "Ada", "Bob", "Cy", "Di")
    drawn()
    seats = {seat.player.name: seat.pk for seat in Seat.objects.all()}
    invite(invitation := Invitation(purpose=Invitation.Purpose.VIEW, competition=ladder), owner)
    Invitation.objects.update(email="new@example.com")

    executor, before = MigrationExecutor(connection), ("league", "0008_players_and_accounts")
    executor.migrate([before])
    try:
        old = executor.loader.project_state(before).apps
        for table, row in [
            ("AccountMail", {"user_id": ada.pk}),
            ("AccountMail", {"user_id": ada.pk, "state": "done", "finished_at": timezone.now()}),
            ("AccountMail", {"invitation_id": invitation.pk}),
            ("LobbyMail", {"seat_id": seats["Ada"]}),
            ("LobbyMail", {"seat_id": seats["Di"]}),
            ("Notice", {"user_id": ada.pk, "event_id": match.pk, "kind": "settled"}),
            ("SanctionMail", {"user_id": ada.pk, "sanction_id": penalty.pk, "state": "failed", "error": "Refused."}),
        ]:
            old.get_model("league", table).objects.create(**row)
    finally:
        with old_schemas.holding_every_table():
            old_schemas.migrate_forward()

    assert list(Message.objects.order_by("pk").values_list("kind", "subject", "user", "state", "error")) == [
        ("accounts.reset", None, ada.pk, "waiting", ""),
        ("accounts.invitation", invitation.pk, None, "waiting", ""),
        ("queues.lobby", seats["Ada"], ada.pk, "waiting", ""),
        ("reporting.settled", match.pk, ada.pk, "waiting", ""),
        ("fair_play.sanction", penalty.pk, ada.pk, "failed", "Refused."),
    ]
    Message.objects.retry()
    send_owed_mail()
    assert sorted(mail.to[0] for mail in mailoutbox) == sorted([ada.email] * 4 + ["new@example.com"])


def test_a_password_reset_that_was_asked_for_days_ago_is_not_sent(db, with_mail, mailoutbox):
    request_password_reset(account("Ada").email)
    Message.objects.update(created_at=timezone.now() - timedelta(days=2))
    send_owed_mail()
    assert (mailoutbox, Message.objects.get().state) == ([], Message.State.DONE)
