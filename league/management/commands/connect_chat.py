from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from league.chat.models import PlatformName
from league.chat.platforms import is_set_up
from league.chat.platforms.credentials import BOT_TOKENS
from league.chat.platforms.set_up import set_extras
from league.chat.services.channels import tie_channel, tying_warning
from league.core.commands import LeagueCommand
from league.core.queries.competitions import competition_named


class Command(LeagueCommand):
    help = "Ties a channel in Slack or Discord to a competition. It calls neither of them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("platform", choices=PlatformName.values)
        parser.add_argument("--workspace", required=True, metavar="ID", help="Slack's workspace or Discord's server")
        parser.add_argument("--channel", required=True, metavar="ID")
        parser.add_argument("--competition", required=True, metavar="SLUG", help="the competition's short name")
        parser.add_argument("--voice-channels", action="store_true", help="on Discord, one for each team of a lobby")
        parser.add_argument("--tier-roles", action="store_true", help="on Discord, a role for each tier")

    def handle(self, *args: Any, platform: str, workspace: str, channel: str, **options: Any) -> None:
        competition = competition_named(options["competition"])
        with transaction.atomic():
            tied = tie_channel(competition, platform, workspace, channel, None)
            if options["voice_channels"] or options["tier_roles"]:
                set_extras(tied, options["voice_channels"], options["tier_roles"], None)
        self.stdout.write(f"{tied} is tied to {competition.slug}.")
        self.tell(tying_warning(competition))
        if not is_set_up(platform):
            self.tell(f"The site also needs {BOT_TOKENS[platform]}, in its environment or from the admin.")
