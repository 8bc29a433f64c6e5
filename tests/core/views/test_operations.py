from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import OperationalError, connection
from django.utils import timezone

from league.accounts import services as accounts
from league.core.models import Recalculation
from league.core.services.recalculation import catch_up, request_replay
from league.webhooks.models import Webhook
from tests.support.factories import season

pytestmark = pytest.mark.django_db

ADA = {"username": "ada", "password1": "correct horse battery", "password2": "correct horse battery"}


def test_the_link_creates_an_administrator_and_signs_them_in(client):
    link = accounts.create_setup_link()
    assert b"Create account" in client.get(link).content
    response = client.post(link, ADA, follow=True)
    assert response.redirect_chain == [("/admin/", 302)]
    assert response.context["user"] == User.objects.get(username="ada", is_staff=True, is_superuser=True)


def test_the_link_works_once_even_if_its_account_goes(client):
    link = accounts.create_setup_link()
    client.post(link, ADA)
    User.objects.all().delete()
    assert client.post(link, ADA).status_code == 404
    assert not User.objects.exists()


def test_no_link_works_once_there_is_staff(client, owner):
    response = client.post(accounts.create_setup_link(), ADA)
    assert response.status_code == 404
    assert b"has its administrator already" in response.content
    assert User.objects.get() == owner


def test_a_wrong_or_expired_link_creates_nobody(client, monkeypatch):
    monkeypatch.setattr(accounts, "SETUP_LINK_LIFETIME", timedelta(seconds=-5))
    for link in (accounts.create_setup_link(), "/setup/guess/"):
        assert client.post(link, ADA).status_code == 404
    assert not User.objects.exists()


@pytest.mark.parametrize("mistake", [{"password1": "password", "password2": "password"}, {"username": "a\0"}])
def test_a_mistake_in_the_form_does_not_use_the_link_up(client, mistake):
    link = accounts.create_setup_link()
    assert client.post(link, ADA | mistake).context["form"].errors
    assert client.post(link, ADA).status_code == 302


def test_health_gives_the_age_of_the_oldest_owed_job(client):
    ladder = season()
    request_replay(ladder, None)
    Recalculation.objects.update(created_at=timezone.now() - timedelta(hours=1), state="failed")
    assert client.get("/healthz").json()["oldest_owed_job_seconds"] >= 3600
    catch_up(ladder)
    assert client.get("/healthz").json() == {"database": "ok", "oldest_owed_job_seconds": None}


def test_health_counts_a_webhook_only_once_its_next_try_is_due(client):
    webhook, now = Webhook.objects.create(name="Dead", url="https://example.invalid/"), timezone.now()
    webhook.deliveries.create(topic="test", created_at=now - timedelta(hours=20), due_at=now + timedelta(hours=1))
    assert client.get("/healthz").json()["oldest_owed_job_seconds"] is None
    webhook.deliveries.update(due_at=now - timedelta(hours=1))
    assert client.get("/healthz").json()["oldest_owed_job_seconds"] // 3600 == 1


def test_health_fails_when_the_database_does_and_tells_no_secrets(client):
    def refuse(*query):
        raise OperationalError("password authentication failed")

    with connection.execute_wrapper(refuse):
        response = client.get("/healthz")
    assert response.status_code == 503
    assert response.json() == {"database": "unreachable", "oldest_owed_job_seconds": None}
