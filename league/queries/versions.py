from django.db import connection

from league.models import Competition

# Building even this query through the ORM would take twice as long as all the rest of a cached page.
VERSION = f"SELECT view_token, revision, visibility, status FROM {Competition._meta.db_table} WHERE slug = %s"


def version_of(slug: str) -> tuple[str, int, str, str] | None:
    """What decides who may see a competition, and what they see. It checks nobody's rights, so never show it."""
    with connection.cursor() as cursor:
        cursor.execute(VERSION, [slug])
        version: tuple[str, int, str, str] | None = cursor.fetchone()
    return version
