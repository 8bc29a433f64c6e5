import re
import time

from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, hotp_value
from django.contrib.auth import get_user
from django.test import Client

from league.accounts.models import Invitation
from league.core.admin.pages import page_url
from league.infra.models import Message
from league.infra.outbox import send_message
from tests.support.forms import Organiser

PASSWORD = "correct horse battery"
APP_KEY = "A" * 32


class Stranger(Organiser):
    def __init__(self, **environ):
        self.client = Client(**environ)

    @property
    def user(self):
        return get_user(self.client)

    def sign_in(self, login, password=PASSWORD):
        return self.visit("/accounts/login/").press(login=login, password=password)

    def sign_up(self, username, **fields):
        return self.visit("/accounts/signup/").press(username=username, password1=PASSWORD, **fields)


def invite(organiser, competition, purpose="claim", **fields):
    form = organiser.visit(page_url(Invitation, "add"))
    return form.press(purpose=purpose, competition=competition.pk if competition else "", **fields)


def link_in(text):
    return re.search(r"http://[^/]+(/(invitation|accounts/password)/[^\s\"]+)", text)[1]


def send_owed_mail():
    for mail in Message.objects.due():
        send_message(mail.pk)


def give_app(user):
    """Set up an authenticator app, and return the recovery codes that come with it."""
    TOTP.activate(user, APP_KEY)
    return RecoveryCodes.activate(user).get_unused_codes()


def app_code(key=APP_KEY):
    return f"{hotp_value(key, int(time.time()) // 30):06}"
