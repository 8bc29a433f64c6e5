from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from league.core.commands import LeagueCommand
from league.core.services.api_tokens import create_token
from ratings.errors import Refused


class Command(LeagueCommand):
    help = "Prints a new API token with a user's rights. Only its hash is stored, so keep what is printed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--name", default="Command line", help="what it is for, as the user's list will show it")

    def handle(self, *args: Any, username: str, name: str, **options: Any) -> None:
        user = User.objects.filter(username=username).first()
        if user is None:
            raise Refused(f"There is no user “{username}”. Make one in the admin, or with createsuperuser.")
        self.stdout.write(create_token(user, name, None))
