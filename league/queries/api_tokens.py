from django.contrib.auth.models import User
from django.db import connection

from league.models import ApiToken
from league.rules.hashing import hashed

# Building this query through the ORM would take longer than all the rest of a cached answer.
WORKS = f"""SELECT 1 FROM {ApiToken._meta.db_table} AS token JOIN {User._meta.db_table} AS holder
    ON holder.id = token.user_id WHERE token.token_hash = %s AND holder.is_active"""


def holder_of(secret: str) -> User | None:
    """A token is long and random, so its hash needs no salt and need not be slow."""
    return User.objects.filter(api_tokens__token_hash=hashed(secret), is_active=True).first()


def token_works(secret: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(WORKS, [hashed(secret)])
        return cursor.fetchone() is not None
