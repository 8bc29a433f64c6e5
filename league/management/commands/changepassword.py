from typing import Any

from django.contrib.auth.management.commands import changepassword

from league.core.models import ApiToken


class Command(changepassword.Command):
    help = "Sets a user's password. Like any new password, it signs them out and revokes their API tokens."

    def handle(self, *args: Any, **options: Any) -> str:
        names = dict(ApiToken.objects.values_list("pk", "name"))
        done = super().handle(*args, **options)
        left = set(ApiToken.objects.values_list("pk", flat=True))
        return "\n".join([str(done), *(f"Revoked the API token “{names[pk]}”." for pk in sorted(names.keys() - left))])
