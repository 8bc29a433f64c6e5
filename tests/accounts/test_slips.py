"""Old passwords and addresses stop working, and a form sent twice makes one of a thing."""

from importlib import import_module

from allauth.account.models import EmailAddress
from django.apps import apps
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User

from league.accounts.models import Invitation
from league.core.admin.pages import page_url
from league.core.models import ApiToken
from league.core.queries.permissions import can_see, holder_of
from league.core.services.api_tokens import create_token
from league.reporting.queries.reporters import Reporter
from league.reporting.services.reports import replace_reporting_link
from tests.accounts.visitors import PASSWORD, Stranger, invite, link_in
from tests.importing.commands import run
from tests.support.factories import player, season


def test_changepassword_revokes_tokens_and_names_them(olive, owner, monkeypatch):
    hers, theirs = create_token(olive.user, "Bot", None), create_token(owner, "Other", None)
    monkeypatch.setattr("getpass.getpass", lambda prompt: "a brand new phrase")
    said = run("changepassword", "olive").out
    assert (holder_of(hers), holder_of(theirs)) == (None, owner)
    assert "Revoked the API token “Bot”" in said
    assert "Other" not in said


def test_a_stronger_hash_of_the_same_password_revokes_nothing(olive):
    secret = create_token(olive.user, "Bot", None)
    User.objects.update(password=(weak := make_password(PASSWORD, salt="short")))
    Stranger().sign_in("olive")
    assert User.objects.get().password != weak
    assert holder_of(secret) == olive.user


def test_an_address_that_an_administrator_replaced_no_longer_signs_in(admin, olive):
    EmailAddress.objects.create(user=olive.user, email="olive@example.com")
    assert "Another account has this" in admin.visit(page_url(olive.user)).press(email="Owner@example.com").text
    admin.visit(page_url(olive.user)).press(email="New@example.com")
    assert "signed in as olive" not in Stranger().sign_in("olive@example.com").text
    assert "signed in as olive" in Stranger().sign_in("new@example.com").text


def test_upgrading_forgets_addresses_that_were_replaced_earlier(olive):
    for address in ("old@example.com", "olive@example.com"):
        EmailAddress.objects.create(user=olive.user, email=address)
    import_module("league.migrations.0008_players_and_accounts").forget_old_addresses(apps, None)
    assert list(EmailAddress.objects.values_list("email", flat=True)) == ["olive@example.com"]


def test_reloading_the_page_of_a_new_token_makes_no_second(olive):
    visitor = Stranger()
    visitor.sign_in("olive")
    form = visitor.visit("/accounts/tokens/").press(password=PASSWORD)
    made = form.press(name="Bot")
    assert "Your new token" in made.text
    assert "was made already" in form.press(name="Bot").text
    assert ApiToken.objects.count() == 1
    made.press(name="Bot")
    assert ApiToken.objects.count() == 2


def test_reloading_the_page_of_a_new_invitation_makes_no_second(olive, hers):
    form = olive.visit(page_url(Invitation, "add", player="Ada"))
    form.press()
    assert "sent twice" in form.press().text
    assert Invitation.objects.count() == 1


def test_a_newcomer_invited_with_the_defaults_sees_the_ladder_and_stays_on_the_qr_form(admin, hers):
    hers.successors.add(season("old", visibility="private"))
    hers.successors.update(status="finished")
    replace_reporting_link(hers, admin.user)
    cy, visitor = player("Cy"), Stranger()
    visitor.visit(link_in(admin.visit(page_url(Invitation, "add", player="Cy")).press().html))
    visitor.sign_up("cy")
    assert can_see(visitor.user, hers)
    assert cy in Reporter(Stranger().user, link_token=hers.report_token).known_entrants(hers)


def test_among_several_competitions_a_newcomers_has_to_be_named(admin, hers):
    season("other", visibility="private"), player("Cy")
    assert "Choose where Cy is going to play" in invite(admin, None, player="Cy").text
    assert "The link" in invite(admin, None, player="Ada").text
