import re
import subprocess
import sys
from io import BytesIO

import pytest
from allauth.mfa.models import Authenticator
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from league.accounts import two_factor_forms
from league.accounts.models import Invitation
from league.accounts.services import create_own_player, reset_link
from league.backups import rules
from league.backups.services import write_backup
from league.core.admin.pages import page_url
from league.core.models import AuditEntry
from league.core.queries.organisers import known_players
from league.core.queries.permissions import can_see, is_staff_of
from league.core.services.api_tokens import create_token
from league.core.services.validation import require_staff
from league.merging.services.anonymity import anonymise_player
from ratings.errors import NotAllowed
from tests.accounts.visitors import PASSWORD, Stranger, app_code, give_app, invite, link_in
from tests.chat.room import address_in, room, text_of
from tests.support.factories import player, season
from tests.support.forms import Page

__all__ = ["room"]

HOME, SECOND_STEP = "/accounts/two-factor/", "/accounts/two-factor/sign-in/"


def key_on(page):
    return re.search(r"\b[A-Z2-7]{32}\b", page.text)[0]


@pytest.mark.django_db(transaction=True)
def test_setting_up_an_app_needs_the_password_and_signs_out_elsewhere(olive, admin):
    laptop = Stranger()
    laptop.sign_in("olive")
    form = laptop.visit(f"{HOME}app/").press(password=PASSWORD)
    assert "issuer=Ladderhouse" in form.html
    assert key_on(laptop.visit(form.url)) == key_on(form)
    assert "That code is wrong" in form.press(code="nonsense").text
    codes = form.press(code=app_code(key_on(form)))
    assert len(re.findall(r"\b\d{8}\b", codes.text)) == 10
    assert "It is on" in form.press(code=app_code(key_on(form))).text
    assert olive.visit("/accounts/").url.startswith("/accounts/login/")
    assert admin.visit("/accounts/").url == "/accounts/"
    assert AuditEntry.objects.filter(action="user.factor_added").count() == 1


def test_an_organiser_with_a_new_phone_replaces_their_only_app(olive, hers, required):
    visitor, codes = Stranger(), give_app(olive.user)
    visitor.sign_in("olive").press(code=codes[0])
    form = visitor.visit(f"{HOME}app/").press(password=PASSWORD)
    assert form.press(code=app_code(key_on(form))).url == HOME
    assert Stranger().sign_in("olive").press(code=app_code()).url == SECOND_STEP
    assert Stranger().sign_in("olive").press(code=app_code(key_on(form))).url == "/"


def test_each_code_signs_in_once(olive):
    for code in (give_app(olive.user)[0], app_code()):
        first, second = Stranger(), Stranger()
        first.sign_in("olive").press(code=code)
        assert "has been used already" in second.sign_in("olive").press(code=code).text
        assert (first.user, second.user.is_anonymous) == (olive.user, True)


@pytest.mark.parametrize(("daily", "refusal"), [(100, "Too many wrong codes"), (3, "too many in a short time")])
def test_guessing_is_limited_however_often_one_starts_again(olive, monkeypatch, daily, refusal):
    monkeypatch.setattr(two_factor_forms, "CODES", two_factor_forms.CODES._replace(times=daily))
    give_app(olive.user)
    asked, visitor = Stranger().sign_in("olive"), Stranger()
    for _ in range(10):
        asked.press(code="0")
    assert refusal in visitor.sign_in("olive").press(code=app_code()).text
    assert visitor.user.is_anonymous


def test_no_link_or_kept_form_is_a_way_round(olive, admin):
    give_app(olive.user)
    invitation = link_in(invite(admin, season(), "organise").html)
    visitor = Stranger()
    asked = visitor.visit(link_in(reset_link(olive.user))).press(password1="a new phrase", password2="a new phrase")
    assert asked.url == SECOND_STEP
    assert visitor.visit("/admin/login/").press(login="olive", password="a new phrase").url == SECOND_STEP
    visitor.visit(invitation).press("invitation", button_value=Invitation.objects.get().pk)
    assert not olive.user.organised_competitions.exists()

    signing_in = Page(visitor.client, visitor.client.post("/accounts/", {"player_name": "Olive"}, follow=True))
    asked = signing_in.press(login="olive", password="a new phrase")
    assert visitor.visit(signing_in.url.split("next=")[1].replace("%2F", "/")).url.startswith("/accounts/login/")
    assert visitor.user.is_anonymous
    asked.press(code=app_code()).press()
    assert visitor.user.player.name == "Olive"


@pytest.mark.parametrize("credential", ["", "{", "[]", '{"id": 1}'])
def test_a_broken_passkey_answer_signs_nobody_in(olive, credential):
    give_app(olive.user)
    visitor = Stranger()
    assert visitor.sign_in("olive").press(code=None, credential=credential).status == 200
    assert visitor.user.is_anonymous


@pytest.mark.parametrize(
    ("host", "secure", "offered"),
    [("localhost:80", False, True), ("a.example", True, True), ("a.example", False, False), ("[::1]", True, False)],
)
def test_passkeys_are_offered_only_where_they_work(olive, settings, host, secure, offered):
    settings.ALLOWED_HOSTS = ["*"]
    assert ("Add a passkey" in olive.client.get(HOME, secure=secure, headers={"host": host}).text) == offered


@pytest.mark.parametrize("who", ["olive", "admin"])
def test_where_it_is_required_an_organiser_has_no_powers_until_it_is_set_up(request, hers, who):
    organiser = request.getfixturevalue(who)
    user, bot = organiser.user, Client(headers={"Authorization": f"Bearer {create_token(organiser.user, 'Bot', None)}"})
    request.getfixturevalue("required")

    def powers():
        return {
            organiser.visit("/admin/").url == "/admin/",
            organiser.visit("/competitions/hers/").status == 200,
            organiser.visit(player("Ada").get_absolute_url()).status == 200,
            bot.get("/api/v1/competitions/hers").status_code == 200,
            "Set up two-factor" not in organiser.visit("/").text,
            known_players(user).filter(name="Ada").exists(),
            is_staff_of(user, hers),
            can_see(user, hers),
        }

    assert powers() == {False}
    assert "asks its organisers" in organiser.visit("/admin/").text
    assert Stranger().sign_in(user.username).url == HOME
    assert "two-factor" in bot.get("/api/v1/competitions").text
    for act in (lambda: create_token(user, "Another", user), lambda: require_staff(user, hers)):
        with pytest.raises(NotAllowed, match="two-factor"):
            act()
    give_app(user)
    assert powers() == {True}


def test_nor_have_they_any_in_a_chat(room, olive, hers, required):
    room.tie(hers)
    room.link("Olive", olive.user)
    for command in ("claims", "untie", "tie hers"):
        assert "set up two-factor" in text_of(room.type("Olive", command))
    link = address_in(room.type("Eve", "link"))
    assert "must first set up two-factor" in olive.visit(link).press().text
    give_app(olive.user)
    Stranger().sign_in("olive").client.post(link)
    assert olive.user.chat_members.count() == 1
    assert "Nobody is waiting" in text_of(room.type("Olive", "claims"))


def test_a_player_is_left_alone_until_they_are_made_an_organiser(olive, admin, required):
    give_app(admin.user)
    bot = Client(headers={"Authorization": f"Bearer {create_token(olive.user, 'Bot', None)}"})
    assert bot.get("/api/v1/competitions").status_code == 200
    assert "two-factor" not in olive.visit("/").text
    offer = olive.visit(link_in(invite(admin, season(), "organise").html))
    assert offer.press("invitation", button_value=Invitation.objects.get().pk).url == HOME
    assert bot.get("/api/v1/competitions").status_code == 401


def test_requiring_it_adds_no_query_to_a_page(request, olive, hers):
    def count():
        olive.visit("/competitions/hers/")
        with CaptureQueriesContext(connection) as queries:
            assert olive.visit("/competitions/hers/").status == 200
        return len(queries)

    give_app(olive.user)
    before = count()
    request.getfixturevalue("required")
    assert count() == before


def test_only_someone_who_need_not_have_it_can_remove_their_last_factor(olive, admin, hers, required):
    give_app(olive.user)
    address = f"{HOME}{Authenticator.objects.get(type='totp').pk}/remove/"
    assert admin.visit(address).press(password=PASSWORD).url == HOME
    question = olive.visit(address).press(password=PASSWORD)
    assert "Add another before you remove it" in question.press().text
    hers.organisers.clear()
    assert "has been removed" in question.press().text
    assert not Authenticator.objects.exists()


def test_an_administrator_resets_it_for_someone_else(olive, admin):
    give_app(olive.user)
    give_app(admin.user)
    waiting = Stranger().sign_in("olive")
    assert "Reset two-factor sign-in" in admin.visit(page_url(olive.user)).text
    assert "has been reset" in admin.visit(page_url(olive.user, "reset_factors")).press().text
    assert AuditEntry.objects.get(action="user.factors_reset").after == {"user": olive.user.pk}
    assert olive.visit("/accounts/").url.startswith("/accounts/login/")
    assert "has expired" in (again := waiting.press(code="0")).text
    assert again.press(login="olive", password=PASSWORD).url == "/"
    assert "ask another site administrator" in admin.visit(page_url(admin.user, "reset_factors")).press().text


def test_a_command_resets_it_for_the_last_administrator(owner):
    give_app(owner)
    assert "can now sign in" in call_command("reset_two_factor", "owner")
    assert "nothing has changed" in call_command("reset_two_factor", "owner")
    with pytest.raises(CommandError, match="no user"):
        call_command("reset_two_factor", "nobody")


@pytest.mark.django_db(transaction=True)
def test_a_backup_holds_the_factors_and_anonymising_erases_them(olive):
    give_app(olive.user)
    write_backup(file := BytesIO())
    file.seek(0)
    assert any("A" * 32 in str(record) for record in rules.read(file)[1])
    create_own_player(olive.user, "Olive")
    anonymise_player(player("Olive"), None)
    assert not Authenticator.objects.exists()


def test_neither_loading_the_site_nor_an_ordinary_sign_in_imports_fido2():
    script = """
import sys, django
django.setup()
import league.urls
from allauth.account.adapter import get_adapter
from django.utils.module_loading import import_string
[import_string(stage) for stage in get_adapter().get_login_stages()]
print(sorted({"fido2", "qrcode"} & sys.modules.keys()))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
