from dataclasses import dataclass, field

from django.utils import timezone

from league.models import Player
from league.models.imports import MAX_FILE_NAME_LENGTH
from league.rules.importing import Choices
from league.rules.sheets import Options
from league.rules.sheets.errors import printable
from league.services.audit import Actor


@dataclass(frozen=True, kw_only=True)
class Order:
    """What someone asked to have done with a file."""

    file_name: str
    slug: str
    create: bool = False
    must_be_new: bool = False
    """Otherwise `create` takes a competition that exists, so that a command can be run again."""
    revision: int | None = None
    """If given, the import is refused unless the competition is still at this revision."""
    options: dict[str, str] = field(default_factory=dict)
    choices: Choices = field(default_factory=Choices)
    actor: Actor = None


def shortened(file_name: str) -> str:
    return printable(file_name)[:MAX_FILE_NAME_LENGTH]


def reading_options(choices: Choices, *, teams: bool) -> Options:
    return Options(
        today=timezone.localdate(timezone=timezone.get_default_timezone()),
        zone=timezone.get_default_timezone(),
        known_names=list(Player.objects.filter(is_team=teams).values_list("name", flat=True)),
        teams=teams,
        columns=choices.columns,
        date_order=choices.date_order,
        split=choices.split,
        encoding=choices.encoding,
        worksheet=choices.worksheet,
    )
