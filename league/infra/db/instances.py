"""Saving one model instance with SQL that is written once. For the busiest paths: it sends no signals."""

from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model
from django.db.models.expressions import DatabaseDefault

from league.infra.db.prepared import Sql
from league.infra.db.reads import preparing_cursor


def add(instance: Model) -> None:
    _insert(instance, "")


def add_if_new(instance: Model) -> bool:
    """Whether it broke no unique constraint, and was stored. It waits for a transaction that is adding the same."""
    return _insert(instance, "ON CONFLICT DO NOTHING")


def add_or_count(instance: Model, field: str, most: int) -> bool:
    """Store it, or else add one to `field` in the row with its primary key. False if that has reached `most`."""
    count = f'"{instance._meta.db_table}"."{field}"'
    update = f'ON CONFLICT ("{instance._meta.pk.column}") DO UPDATE SET "{field}" = {count} + 1'
    return most > 0 and _insert(instance, f"{update} WHERE {count} < {most:d}")


def add_for_each(template: Model, field: str, targets: Sql) -> None:
    """In one statement, save a copy of `template` with each id that `targets` selects in its foreign key `field`."""
    model = type(template)
    varying: Any = model._meta.get_field(field)
    copied = [each for each in _fields(model) if each is not varying]
    select = f"SELECT {'%s, ' * len(copied)}targets.* FROM ({targets.text}) targets"
    with preparing_cursor() as cursor:
        cursor.execute(f"{_into(model, (*copied, varying))} {select}", [*_values(template, copied), *targets.values])


def save(instance: Model) -> None:
    """Like `Model.save`, it updates the row with the instance's primary key, and adds one if there is none."""
    if instance.pk is not None:
        model, values = type(instance), _values(instance, _fields(type(instance)))
        with preparing_cursor() as cursor:
            cursor.execute(_update(model), [*values, instance.pk])
            if cursor.rowcount:
                instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS
                return
    add(instance)


def refresh(instance: Model, stored: Model) -> None:
    """Like `Model.refresh_from_db`, with a copy that has been read already."""
    vars(instance).update((field.attname, getattr(stored, field.attname)) for field in _fields(type(instance)))
    vars(instance).pop("_prefetched_objects_cache", None)
    instance._state = stored._state


def _insert(instance: Model, ending: str) -> bool:
    model, key = type(instance), instance._meta.pk
    needs_id = instance.pk is None
    fields = _fields(model) if needs_id else (key, *_fields(model))
    statement = f"{_into(model, fields)} VALUES ({', '.join(['%s'] * len(fields))}) {ending}"
    with preparing_cursor() as cursor:
        is_returned = needs_id and cursor.db.vendor == "postgresql"
        cursor.execute(f'{statement} RETURNING "{key.column}"' if is_returned else statement, _values(instance, fields))
        if not cursor.rowcount:
            return False
        if needs_id:
            instance.pk = cursor.fetchone()[0] if is_returned else cursor.lastrowid
    instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS
    return True


def _values(instance: Any, fields: Any) -> list[Any]:
    instance._prepare_related_fields_for_save("save")
    database, is_new = connections[DEFAULT_DB_ALIAS], instance._state.adding
    for field in fields if is_new else ():
        if isinstance(getattr(instance, field.attname), DatabaseDefault):
            setattr(instance, field.attname, field.db_default)
    return [field.get_db_prep_save(field.pre_save(instance, is_new), database) for field in fields]


@cache
def _fields(model: type[Model]) -> tuple[Any, ...]:
    return tuple(field for field in model._meta.concrete_fields if not field.primary_key)


def _into(model: type[Model], fields: tuple[Any, ...]) -> str:
    columns = ", ".join(f'"{field.column}"' for field in fields)
    return f'INSERT INTO "{model._meta.db_table}" ({columns})'


@cache
def _update(model: type[Model]) -> str:
    changes = ", ".join(f'"{field.column}" = %s' for field in _fields(model))
    return f'UPDATE "{model._meta.db_table}" SET {changes} WHERE "{model._meta.pk.column}" = %s'
