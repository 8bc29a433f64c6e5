from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.core.management.commands import sendtestemail


class Command(sendtestemail.Command):
    """Replaces Django's command, which gives no warning when no mail server is set up."""

    help = "Sends a test message to the addresses given, to try EMAIL_URL."

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.EMAIL_URL:
            raise CommandError("EMAIL_URL is not set, so this site sends no email.")
        try:
            super().handle(*args, **options)
        except OSError as error:
            raise CommandError(f"The message was not sent: {error}\nCheck EMAIL_URL and EMAIL_FROM.") from None
        self.stderr.write("Sent.", style_func=str)
