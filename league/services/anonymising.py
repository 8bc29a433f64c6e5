"""Erasing who a player was, and keeping their results.

A model whose rows say who a player is, such as an external id, sets `identifies_player = True` and is erased too.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from django.apps import apps
from django.db import transaction
from django.db.models import CharField, Field, JSONField, Model, TextField
from django.utils.translation import gettext as _

from league.models import Job, Player
from league.queries.merges import player_relations, rows_of
from league.rules.names import name_key
from league.services import audit
from league.services.players import refresh_listings
from ratings.errors import Refused


@transaction.atomic
def anonymise_player(player: Player, actor: audit.Actor) -> None:
    player.refresh_from_db(from_queryset=Player.objects.select_for_update(no_key=True))
    if player.alias_of:
        raise Refused(_("%(name)s has been merged into %(other)s.") % {"name": player, "other": player.alias_of})
    if player.aliases.filter(standings__isnull=False).exists():
        raise Refused(_("A merge is still being recalculated. Try again when it has finished."))
    names = [player.name, *player.aliases.values_list("name", flat=True)]
    player.aliases.all().delete()
    for key in player_relations().values():
        if getattr(key.model, "identifies_player", False):
            rows_of(key, player).delete()
    player.name, player.user = _anonymous_name(player), None
    player.key = name_key(player.name)
    player.save()
    refresh_listings(player)
    _scrub([name for name in names if name != player.name], player.name)
    audit.log(actor, "player.anonymised", after={"player": player.pk})


def _anonymous_name(player: Player) -> str:
    others = Player.objects.filter(is_team=player.is_team).exclude(pk=player.pk)
    names = (_("Anonymous %(number)s") % {"number": number} for number in count(player.pk))
    return next(name for name in names if not others.filter(key=name_key(name)).exists())


def _scrub(names: Sequence[str], replacement: str) -> None:
    """Logs name players by id, but people type names into reasons, and jobs quote them in errors."""
    if not names:
        return
    spellings = "|".join(re.escape(name).replace(r"\ ", r"\s+") for name in sorted(names, key=len, reverse=True))
    pattern = re.compile(rf"(?<!\w)(?:{spellings})(?!\w)", re.IGNORECASE)

    def scrubbed(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: scrubbed(each) for key, each in value.items()}
        if isinstance(value, list):
            return [scrubbed(each) for each in value]
        return pattern.sub(replacement, value) if isinstance(value, str) else value

    for model, field in _free_text():
        rows = model._base_manager.all()
        written = rows if isinstance(field, JSONField) else rows.exclude(**{field.name: ""})
        texts = written.values_list("pk", field.name).iterator()
        for pk, text in [(pk, new) for pk, old in texts if (new := scrubbed(old)) != old]:
            rows.filter(pk=pk).update(**{field.name: text[: field.max_length] if field.max_length else text})


def _free_text() -> Iterator[tuple[type[Model], Field]]:
    """Every reason, and all that a job says."""
    for model in apps.get_app_config("league").get_models():
        for field in () if model._meta.proxy else model._meta.concrete_fields:
            is_text = isinstance(field, CharField | TextField | JSONField) and not (field.choices or field.unique)
            if is_text and (field.name == "reason" or issubclass(model, Job)):
                yield model, field
