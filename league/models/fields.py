from typing import Any

import msgspec
from django.db import models
from django.utils.module_loading import import_string

to_packed = msgspec.msgpack.Encoder().encode


class TypedJSONField(models.Field):
    """A value of one of the engine's types, kept as JSON text.

    JSONField would hand back untyped lists, and decode them several times slower than a replay can afford.
    `shape` is a dotted path, which unlike a type can be written into a migration.
    """

    codec: Any = msgspec.json

    def __init__(self, shape: str, **kwargs: Any) -> None:
        self.shape = shape
        self.decode = self.codec.Decoder(import_string(shape)).decode
        super().__init__(**{**kwargs, "editable": False})

    def deconstruct(self) -> Any:
        name, path, args, kwargs = super().deconstruct()
        del kwargs["editable"]
        return name, path, args, {**kwargs, "shape": self.shape}

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | bytes | None, expression: object, connection: object) -> Any:
        return None if value is None else self.decode(value)

    def to_python(self, value: Any) -> Any:
        return msgspec.json.decode(value, type=import_string(self.shape)) if isinstance(value, str) else value

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else to_json(value)

    def value_to_string(self, obj: models.Model) -> str:
        return to_json(self.value_from_object(obj))


class PackedField(TypedJSONField):
    """The same as MessagePack, for the ledger: half the bytes to encode, hold and write in a replay."""

    codec = msgspec.msgpack

    def get_internal_type(self) -> str:
        return "BinaryField"

    def get_prep_value(self, value: Any) -> Any:
        return None if value is None else to_packed(value)


class SharedKeyField(models.OneToOneField):
    """A primary key of exactly its target's type. SQLite stores an `integer` key as the row id, sparing an index."""

    def db_type(self, connection: Any) -> str | None:
        return self.target_field.db_type(connection)


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
