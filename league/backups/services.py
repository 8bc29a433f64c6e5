"""The whole site in one file, and back again. Every installed model is in it unless it is named here."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.db import DatabaseError, transaction
from django.db.models import Model
from django.utils import timezone
from django.utils.translation import gettext as _

from league.backups import rules
from league.backups.models import Backup
from league.backups.rules import FORMAT, Damaged, End, Header, Record, Rows, Table, TooNew
from league.core import hooks
from league.core.services import audit
from league.core.services.unsent_messages import hold_owed_messages
from league.infra import environment
from league.infra.batches import Progress
from league.infra.db import old_schemas, portable, twins
from league.infra.db.diagnosis import find_damage
from league.infra.db.old_schemas import label_of
from league.infra.db.reads import snapshot
from league.infra.db.upgrades import is_ahead_of_code
from ratings.errors import Refused

# A session's key would let whoever holds the file sign in.
LEFT_OUT = frozenset({"sessions.session"})
FILLED_BY_MIGRATING = frozenset({"auth.permission", "contenttypes.contenttype"})


def write_backup(file: IO[bytes], progress: Progress = lambda fraction: None) -> None:
    """Write the whole site as it is at one moment, without blocking any writer."""
    with snapshot():
        if is_ahead_of_code():
            raise Refused(_("This database belongs to a newer Ladderhouse. Make the backup with that one."))
        rules.write(_records(progress), file)


def hand_out_backup(file: IO[bytes], actor: audit.Actor) -> None:
    if damage := find_damage():
        raise Refused(_("The database is damaged: %(damage)s") % {"damage": damage})
    write_backup(file)
    audit.log(actor, Backup.ACTION)


def save_backup(path: Path, progress: Progress = lambda fraction: None) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    if path.exists() and not _may_replace(path):
        raise Refused(_("%(path)s exists and is not a backup, so it was left alone.") % {"path": path})
    with NamedTemporaryFile(dir=path.parent, prefix=".backup-", suffix=".partial", delete=False) as file:
        try:
            write_backup(file, progress)
            file.flush()
            os.fsync(file.fileno())
            Path(file.name).replace(path)
        finally:
            Path(file.name).unlink(missing_ok=True)


def restore_backup(file: IO[bytes], progress: Progress = lambda fraction: None) -> Header:
    """Restore a backup into an empty site, either completely or not at all."""
    size = file.seek(0, os.SEEK_END)
    header, records = rules.read(file)
    if not old_schemas.are_known(header.migrations):
        raise TooNew

    def watched() -> Iterator[Record]:
        for record in records:
            progress(file.tell() / size)
            yield record

    twins.drop_leftovers()
    with old_schemas.holding_every_table() as (applied, tables):
        _require_empty(tables)
        models = _backed_up(tables if applied == header.migrations else old_schemas.rebuild(tables, header.migrations))
        try:
            with portable.emptied_for_loading(models):
                _load(models, watched())
        except DatabaseError as error:
            why = " ".join(str(error).split())
            raise Refused(
                _("The database refused this backup, so nothing was restored: %(why)s") % {"why": why}
            ) from None
        old_schemas.migrate_forward()
    ContentType.objects.clear_cache()
    return header


@transaction.atomic
def silence_restored_site(header: Header) -> tuple[int, int]:
    """How many owed messages it held back, and how many webhooks and chat channels it switched off.

    At another address this is probably a copy, whose results must not reach the real site's channels.
    """
    is_elsewhere = header.site_url not in ("", _site_url())
    return hold_owed_messages(), sum(hooks.restored_elsewhere()) if is_elsewhere else 0


def _site_url() -> str:
    return str(settings.SITE_URL) if environment.value("SITE_URL") else ""


def _backed_up(models: Iterable[type[Model]]) -> list[type[Model]]:
    return [model for model in models if label_of(model) not in LEFT_OUT]


def _records(progress: Progress) -> Iterator[Record]:
    migrations, models = old_schemas.applied_state()
    yield Header(FORMAT, timezone.now(), settings.TIME_ZONE, list(migrations), _site_url())
    done, total = 0, sum(model._base_manager.count() for model in _backed_up(models))
    for model in _backed_up(models):
        yield Table(label_of(model), [field.name for field in portable.stored_fields(model)], portable.last_id(model))
        for columns in portable.dump(model):
            yield Rows(columns)
            done += len(columns[0])
            progress(done / total)
    yield End(done)


def _may_replace(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return not file.read(1) or rules.is_backup(file)


def _require_empty(models: Sequence[type[Model]]) -> None:
    for model in _backed_up(models):
        if label_of(model) not in FILLED_BY_MIGRATING and model._base_manager.exists():
            raise Refused(
                _(
                    "A backup can only be restored into an empty site, and this one has data (%(what)s). "
                    "Point LADDERHOUSE_HOME at a new folder, or DATABASE_URL at a new database."
                )
                % {"what": model._meta.verbose_name_plural}
            )


def _load(models: Sequence[type[Model]], records: Iterator[Record]) -> None:
    waiting, loaded = {label_of(model): model for model in models}, 0
    record = next(records, None)
    while isinstance(record, Table) and (model := waiting.pop(record.model, None)):
        table, fields = record, {field.name: field for field in portable.stored_fields(model)}
        if sorted(table.columns) != sorted(fields):
            raise Damaged
        try:
            while isinstance(record := next(records, None), Rows):
                loaded += portable.load(model, [fields[name] for name in table.columns], record.columns)
            portable.resume_ids(model, table.last_id)
        except (ValueError, TypeError, OverflowError):
            raise Damaged from None
    if record != End(loaded) or waiting:
        raise Damaged
