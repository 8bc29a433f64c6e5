"""Making the tables again as an earlier release had them, and bringing them forward, all in one transaction."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.apps.registry import Apps
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from league.infra.db.schema import keeping_last_ids
from league.infra.db.upgrades import Migrations, create_tables, schema_lock


def tables_of(registry: Apps) -> list[type[Model]]:
    models = registry.get_models(include_auto_created=True)
    return sorted((each for each in models if each._meta.managed and not each._meta.proxy), key=label_of)


def label_of(model: type[Model]) -> str:
    return model._meta.label_lower


def applied_state() -> tuple[Migrations, list[type[Model]]]:
    """The last migrations applied, and the tables as they left them."""
    loader = MigrationLoader(connection)
    applied = loader.applied_migrations.keys() & loader.graph.nodes.keys()
    last = sorted(
        key
        for key in applied
        if not any(child.key in applied and child.key[0] == key[0] for child in loader.graph.node_map[key].children)
    )
    return last, tables_of(loader.graph.make_state(last, real_apps=loader.unmigrated_apps).apps)


def are_known(migrations: Migrations) -> bool:
    return set(migrations) <= MigrationLoader(None).disk_migrations.keys()


@contextmanager
def holding_every_table() -> Iterator[tuple[Migrations, list[type[Model]]]]:
    """One transaction, in which nobody else can write and the schema may change."""
    # SQLite can only alter tables with its foreign keys off, and only turn them off outside a transaction.
    with schema_lock(), connection.constraint_checks_disabled(), transaction.atomic():
        applied, models = applied_state()
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                names = ", ".join(connection.ops.quote_name(model._meta.db_table) for model in models)
                cursor.execute(f"LOCK TABLE {names}")
        yield applied, models


def rebuild(current: Sequence[type[Model]], migrations: Migrations) -> list[type[Model]]:
    """Drop the tables and make them as they were. Unlike migrating backwards, that works for every migration."""
    with connection.schema_editor() as editor:
        for model in current:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(model._meta.db_table)})
    MigrationRecorder(connection).flush()
    executor = _executor()
    if not set(migrations) <= executor.loader.graph.nodes.keys():
        # They have been squashed since. The originals lead to the same state.
        executor.loader.replace_migrations = False  # type: ignore[attr-defined]
        executor.loader.build_graph()
    return tables_of(create_tables(executor, migrations))


def migrate_forward() -> None:
    executor = _executor()
    if executor.migration_plan(latest := executor.loader.graph.leaf_nodes()):
        with keeping_last_ids():
            executor.migrate(latest)
    emit_post_migrate_signal(verbosity=0, interactive=False, db=connection.alias)


def _executor() -> MigrationExecutor:
    def settle(action: str, *details: object) -> None:
        """Run PostgreSQL's deferred checks now.

        It will not alter a table while any are pending from the last migration.
        """
        if action == "apply_success":
            connection.check_constraints()

    return MigrationExecutor(connection, settle)
