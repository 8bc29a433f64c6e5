from hashlib import sha256

from django.contrib.auth.models import User


def token_hash(secret: str) -> str:
    """A token is long and random, so it needs no salt and no slow hash."""
    return sha256(secret.encode()).hexdigest()


def holder_of(secret: str) -> User | None:
    return User.objects.filter(api_tokens__token_hash=token_hash(secret), is_active=True).first()
