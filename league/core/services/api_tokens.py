import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from league.core import hooks
from league.core.models import ApiToken, Competition, Player
from league.core.services import audit
from league.core.services.validation import require_not_held_back, require_staff, validate
from league.infra.text import hashed
from ratings.errors import Refused

MOST_TOKENS = 100
# Lets a secret scanner recognise a token, and keeps one from starting with a dash.
PREFIX = "lh_"

_kept: ContextVar[tuple[int, ...]] = ContextVar("kept", default=())


@transaction.atomic
def create_token(user: User, name: str, actor: audit.Actor) -> str:
    """Create a token and return its secret. Only a hash is stored, so the secret cannot be shown again."""
    if not user.is_active:
        raise Refused(_("The account %(name)s is not active.") % {"name": user})
    require_not_held_back(user)
    if user.api_tokens.count() >= MOST_TOKENS:
        raise Refused(_("An account can have at most %(limit)s tokens. Revoke one first.") % {"limit": MOST_TOKENS})
    secret = PREFIX + secrets.token_urlsafe(32)
    token = ApiToken(user=user, name=name, token_hash=hashed(secret), ending=secret[-4:])
    validate(token)
    token.save()
    audit.log(actor, "token.made", after=_facts(token))
    return secret


@transaction.atomic
def revoke_token(token: ApiToken, actor: audit.Actor) -> None:
    audit.log(actor, "token.revoked", before=_facts(token))
    token.delete()


class NewPasswordRevokesTokens:
    """Revokes a user's tokens when their password changes, since anyone with the old one could have made some.

    It is listed in `AUTH_PASSWORD_VALIDATORS` because Django notifies validators of every new password, however set.
    """

    def validate(self, password: str, user: User | None = None) -> None:
        """Accept every password. This class only needs to hear of changes."""

    def get_help_text(self) -> str:
        return _("A new password revokes your API tokens.")

    def password_changed(self, password: str, user: User) -> None:
        for token in user.api_tokens.exclude(pk__in=_kept.get()):
            revoke_token(token, user)
        hooks.signed_out_elsewhere(user)


@contextmanager
def keeping_tokens(tokens: Iterable[ApiToken]) -> Iterator[None]:
    """Inside this block, a password change revokes every token except these."""
    reset = _kept.set(tuple(each.pk for each in tokens))
    try:
        with transaction.atomic():
            yield
    finally:
        _kept.reset(reset)


@contextmanager
def on_behalf_of(player: Player, staff: User, competition: Competition) -> Iterator[None]:
    """Log who acted for a player, because actions inside this block are logged as the player's own."""
    require_staff(staff, competition)
    with transaction.atomic():
        yield
        audit.log(staff, "token.acted_for", competition, after={"player": player.pk})


def _facts(token: ApiToken) -> dict[str, object]:
    return {"user": token.user_id, "ending": token.ending}
