import pytest
from django.test import Client

from tests.reporting.cast import account


@pytest.mark.parametrize(
    ("email_url", "warning"), [("", "This site sends no email"), ("smtp://localhost", "reminders cannot reach you")]
)
def test_someone_with_notifications_is_not_told_that_reminders_cannot_reach_them(service, settings, email_url, warning):
    settings.EMAIL_URL, bob = email_url, account("Bob")
    bob.email = ""
    bob.save()
    (client := Client()).force_login(bob)
    assert warning in client.get("/my-matches/settings/").text
    service.subscribe(bob, client=client)
    assert warning not in client.get("/my-matches/settings/").text
