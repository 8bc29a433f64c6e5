from django.contrib.auth.models import User

from league.queries.invitations import hashed


def holder_of(secret: str) -> User | None:
    """A token is long and random, so its hash needs no salt and need not be slow."""
    return User.objects.filter(api_tokens__token_hash=hashed(secret), is_active=True).first()
