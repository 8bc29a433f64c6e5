"""Erasing who a player was, and keeping their results.

A model whose rows say who a player is, such as an external id, sets `identifies_player = True` and is erased too.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from secrets import token_hex

import msgspec
from django.apps import apps
from django.db import transaction
from django.db.models import CharField, Field, Model, TextField
from django.utils import timezone
from django.utils.translation import gettext as _

from league.models import Import, ImportJob, Player, Upload
from league.models.player import FormerName
from league.queries.merges import player_relations, rows_of
from league.rules.names import erased_key, name_key
from league.services import audit
from league.services.players import refresh_listings
from ratings.errors import Refused

FREE_TEXT = frozenset({"reason", "answer", "error", "cause", "file_name"})
"""Fields of these names, in any model, can mention anyone."""


@transaction.atomic
def anonymise_player(player: Player, actor: audit.Actor) -> None:
    player.refresh_from_db(from_queryset=Player.objects.select_for_update(no_key=True))
    if player.alias_of:
        raise Refused(_("%(name)s has been merged into %(other)s.") % {"name": player, "other": player.alias_of})
    if player.aliases.filter(standings__isnull=False).exists():
        raise Refused(_("A merge is still being recalculated. Try again when it has finished."))
    names = _any_of([player.name, *player.aliases.values_list("name", flat=True)])
    _hash_names(player)
    player.aliases.all().delete()
    for key in player_relations().values():
        if getattr(key.model, "identifies_player", False):
            rows_of(key, player).delete()
    player.name, player.user, player.vouched_by = _anonymous_name(player), None, None
    player.key = name_key(player.name)
    player.save()
    refresh_listings(player)
    _discard_uploads(names)
    _forget_headings(names)
    _scrub(names, player.name)
    audit.log(actor, "player.anonymised", after={"player": player.pk})


def _hash_names(player: Player) -> None:
    """A sheet that still has one of them must lead to the anonymous player, and not bring the name back."""
    # One key for the site, so that an import hashes each of its names once.
    secret = FormerName.objects.filter(secret__gt="").values_list("secret", flat=True).first() or token_hex(32)
    former = player.former_names.filter(secret="")
    spellings = [*player.aliases.values_list("key", flat=True), *player.spellings.values_list("key", flat=True)]
    used_until = dict(former.values_list("key", "until")) | dict.fromkeys([player.key, *spellings], timezone.now())
    former.delete()
    FormerName.objects.bulk_create(
        FormerName(player=player, key=erased_key(key, secret), secret=secret, until=until)
        for key, until in used_until.items()
    )


def _anonymous_name(player: Player) -> str:
    others = Player.objects.filter(is_team=player.is_team).exclude(pk=player.pk)
    names = (_("Anonymous %(number)s") % {"number": number} for number in count(player.pk))
    return next(name for name in names if not others.filter(key=name_key(name)).exists())


def _any_of(names: Sequence[str]) -> re.Pattern[str]:
    spellings = "|".join(re.escape(name).replace(r"\ ", r"\s+") for name in sorted(names, key=len, reverse=True))
    return re.compile(rf"(?<!\w)(?:{spellings})(?!\w)", re.IGNORECASE)


def _discard_uploads(names: re.Pattern[str]) -> None:
    """The import wizard's reports quote their files. What they imported is recorded elsewhere, by id."""
    for job in ImportJob.objects.all():
        if any(map(names.search, _texts(msgspec.to_builtins([job.choices, job.report])))):
            job.delete()
            Upload.objects.filter(pk=job.upload_id).only("pk").delete()


def _forget_headings(names: re.Pattern[str]) -> None:
    """An import remembers which columns to read, and a sheet may head one with a player's name."""
    for pk, reading in Import.objects.values_list("pk", "reading"):
        if any(map(names.search, _texts(reading.columns))):
            Import.objects.filter(pk=pk).update(reading=replace(reading, columns={}))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


def _scrub(names: re.Pattern[str], replacement: str) -> None:
    """Logs name players by id, but people type names into reasons, and jobs quote them in errors."""
    for model, field in _free_text():
        rows = model._base_manager.all()
        written = rows.exclude(**{field.name: ""}).values_list("pk", field.name).iterator()
        for pk, text in [(pk, text) for pk, text in written if text and names.search(text)]:
            rows.filter(pk=pk).update(**{field.name: names.sub(replacement, text)[: field.max_length]})


def _free_text() -> Iterator[tuple[type[Model], Field]]:
    for model in apps.get_app_config("league").get_models():
        for field in () if model._meta.proxy else model._meta.concrete_fields:
            if field.name in FREE_TEXT and isinstance(field, CharField | TextField) and not field.choices:
                yield model, field
