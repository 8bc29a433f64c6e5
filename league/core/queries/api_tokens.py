from functools import cache

from django.contrib.auth.models import User

from league.core.models import ApiToken
from league.infra.db.reads import Prepared
from league.infra.text import hashed

HASH = "<hash>"


def holder_of(secret: str) -> User | None:
    """A token is long and random, so its hash needs no salt and need not be slow."""
    return User.objects.filter(api_tokens__token_hash=hashed(secret), is_active=True).first()


def token_works(secret: str) -> bool:
    return _working().first(token_hash=hashed(secret)) is not None


@cache
def _working() -> Prepared:
    working = ApiToken.objects.filter(token_hash=HASH, user__is_active=True)
    return Prepared(working.order_by().values_list("pk"), token_hash=HASH)
