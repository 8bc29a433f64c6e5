"""The platforms' secrets and addresses. A variable in the environment overrules what was saved in the admin."""

from collections.abc import Mapping

from django.db import transaction

from league.chat.models import PlatformName, Secret
from league.core.services import audit
from league.infra import environment

SECRETS: Mapping[str, tuple[str, ...]] = {
    PlatformName.SLACK: ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "SLACK_SIGNING_SECRET"),
    PlatformName.DISCORD: ("DISCORD_BOT_TOKEN", "DISCORD_PUBLIC_KEY"),
}
BOT_TOKENS = {platform: names[0] for platform, names in SECRETS.items()}


def secret(name: str) -> str:
    """Empty if there is none."""
    return environment.value(name) or Secret.objects.filter(name=name).values_list("value", flat=True).first() or ""


def all_secrets() -> dict[str, str]:
    saved = dict(Secret.objects.values_list("name", "value"))
    return {name: environment.value(name, saved.get(name, "")) for names in SECRETS.values() for name in names}


@transaction.atomic
def save_secrets(platform: str, values: Mapping[str, str], actor: audit.Actor) -> None:
    """An empty value leaves the saved one as it is."""
    if given := {name: value for name in SECRETS[platform] if (value := values.get(name))}:
        for name, value in given.items():
            Secret.objects.update_or_create(name=name, defaults={"value": value})
        audit.log(actor, "chat.secrets_saved", after={"name": PlatformName(platform).label})


@transaction.atomic
def forget_secrets(platform: str, actor: audit.Actor) -> None:
    if Secret.objects.filter(name__in=SECRETS[platform]).delete()[0]:
        audit.log(actor, "chat.secrets_forgotten", before={"name": PlatformName(platform).label})


def slack_address() -> str:
    return _address("SLACK_API_URL", "https://slack.com/api")


def discord_address() -> str:
    return _address("DISCORD_API_URL", "https://discord.com/api/v10")


def _address(name: str, usual: str) -> str:
    return (environment.url(name, ("http", "https"), usual) or usual).rstrip("/") + "/"
