from django.db import connection
from django.db.models import Model, QuerySet


def insert_for_each(template: Model, field: str, targets: QuerySet) -> None:
    """In one statement, save a copy of `template` for each of `targets`, which its foreign key `field` points to."""
    options, quote = template._meta, connection.ops.quote_name
    varying = next(each for each in options.concrete_fields if each.name == field)
    copied = [each for each in options.concrete_fields if each not in (options.pk, varying)]
    columns = ", ".join(quote(str(each.column)) for each in (*copied, varying))
    values = [each.get_db_prep_save(each.value_from_object(template), connection) for each in copied]
    keys, parameters = targets.values("pk").query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {quote(options.db_table)} ({columns}) SELECT {'%s, ' * len(values)}pk FROM ({keys}) targets",
            [*values, *parameters],
        )
