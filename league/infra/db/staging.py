"""Writing very many rows, all or nothing, without keeping other writers waiting.

    with staging(Event) as stage:
        stage.write(rows, insert)       # Slow. Nobody sees these, and nobody waits.
        with stage.ending():            # Quick. Everyone sees all of it once this is over.
            stage.publish()
            with locked(competition):
                ...

On PostgreSQL that is one transaction, which takes its locks last. SQLite has only one lock, so there the rows go into
twins of the tables, in short transactions, and the twins then take the tables' places.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from django.db import DatabaseError, connection, transaction
from django.db.models import Model

from league import features
from league.infra.batches import batches
from league.infra.db import portable, twins, writes
from league.infra.db.diagnosis import DEADLOCK
from league.infra.db.turns import Turns

T = TypeVar("T")
ROWS_PER_WRITE = 100_000


class Overtaken(Exception):
    """Something that the staged rows rely on has changed, so the work has to start again."""


class Stage:
    """Writes straight to the tables, in the caller's transaction."""

    def __init__(self, *models: type[Model]) -> None:
        self._models = models

    def reserve_ids(self, model: type[Model], count: int) -> Sequence[int]:
        """Ids that nobody else will be given."""
        with transaction.atomic():
            ids = writes.reserve_ids(model, count)
            if ids and connection.vendor == "sqlite":
                portable.resume_ids(model, ids[-1])
        return ids

    def prepare(self, create: Callable[[], object]) -> None:
        """`create` saves a few rows that the staged ones point at, and returns their ids. It may be called twice."""
        create()

    def write(self, rows: Sequence[T], work: Callable[[Sequence[T]], object], kind: object = None) -> None:
        """`work` is given the rows in batches, and may change only the staged tables. See `Turns` for `kind`."""
        for batch in batches(rows, ROWS_PER_WRITE):
            work(batch)

    @contextmanager
    def ending(self) -> Iterator[None]:
        yield

    def publish(self) -> None:
        """Call in `ending`, once all that the rows point at is saved, and before taking a lock."""
        if connection.vendor == "postgresql":
            # Now, rather than while committing under the lock.
            connection.check_constraints()


class _TwinStage(Stage):
    def __init__(self, *models: type[Model]) -> None:
        super().__init__(*models)
        self.turns = Turns()
        self._rehearsed: list[tuple[Callable[[], object], object]] = []

    def prepare(self, create: Callable[[], object]) -> None:
        with self.turns.take():
            self._rehearsed.append((create, create()))
            transaction.set_rollback(True)

    def write(self, rows: Sequence[T], work: Callable[[Sequence[T]], object], kind: object = None) -> None:
        def write_some(batch: Sequence[T]) -> None:
            twins.require_room()
            work(batch)

        with connection.execute_wrapper(self._redirect):
            self.turns.share_out(rows, write_some, kind)

    @contextmanager
    def ending(self) -> Iterator[None]:
        with self.turns.take():
            if any(create() != ids for create, ids in self._rehearsed):
                raise Overtaken
            yield

    def publish(self) -> None:
        for model in self._models:
            twins.swap(model)

    def _redirect(self, execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        for model in self._models:
            sql = sql.replace(f'"{model._meta.db_table}"', f'"{twins.twin_of(model._meta.db_table)}"')
        return execute(sql, *arguments)


@contextmanager
def staging(*models: type[Model], is_large: bool = True) -> Iterator[Stage]:
    """Twins cost a copy of the whole table, so they are only for work that `is_large`."""
    features.load("hooks")  # Otherwise a new process would import them under the lock.
    if not is_large or connection.vendor != "sqlite" or connection.in_atomic_block:
        try:
            with transaction.atomic():
                yield Stage(*models)
        except DatabaseError as error:
            # Whoever holds a lock that this takes last may be waiting for one of its rows.
            if getattr(error.__cause__, "sqlstate", None) == DEADLOCK:
                raise Overtaken from error
            raise
        return
    stage = _TwinStage(*models)
    with twins.sole_use():
        try:
            twins.drop_all(stage.turns)
            for model in models:
                twins.create(model, stage.turns)
            yield stage
        finally:
            # If the disk is full, a timer does it later.
            with suppress(DatabaseError):
                twins.drop_all(stage.turns)
