from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from league.accounts.services import reset_factors
from league.core.commands import LeagueCommand
from ratings.errors import Refused


class Command(LeagueCommand):
    help = "Removes a user's authenticator app, passkeys and recovery codes, and signs them out everywhere."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> str:
        user = User.objects.filter(username=username).first()
        if user is None:
            raise Refused(f"There is no user “{username}”.")
        if not reset_factors(user, None):
            return f"{user} has not set up two-factor sign-in, so nothing has changed."
        return f"{user} can now sign in without a second step, and set it up again."
