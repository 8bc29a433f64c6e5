import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from league.core.models import ApiToken, Competition, Player
from league.core.services import audit
from league.core.services.validation import require_staff, validate
from league.infra.text import hashed
from ratings.errors import Refused

MOST_TOKENS = 100
# Lets a secret scanner recognise a token, and keeps one from starting with a dash.
PREFIX = "lh_"

_kept: ContextVar[tuple[int, ...]] = ContextVar("kept", default=())


@transaction.atomic
def create_token(user: User, name: str, actor: audit.Actor) -> str:
    """The secret, which nobody can see again."""
    if not user.is_active:
        raise Refused(_("The account %(name)s is not active.") % {"name": user})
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
    """Whoever had the old password could have made a token.

    It is listed in `AUTH_PASSWORD_VALIDATORS` because Django tells those of every new password, however it was set.
    """

    def validate(self, password: str, user: User | None = None) -> None:
        """It objects to none."""

    def get_help_text(self) -> str:
        return _("A new password revokes your API tokens.")

    def password_changed(self, password: str, user: User) -> None:
        for token in user.api_tokens.exclude(pk__in=_kept.get()):
            revoke_token(token, user)


@contextmanager
def keeping_tokens(tokens: Iterable[ApiToken]) -> Iterator[None]:
    """A password that is set inside revokes all but these."""
    reset = _kept.set(tuple(each.pk for each in tokens))
    try:
        with transaction.atomic():
            yield
    finally:
        _kept.reset(reset)


@contextmanager
def on_behalf_of(player: Player, staff: User, competition: Competition) -> Iterator[None]:
    """What is done inside is logged as the player's own doing, so the log must also say who did it for them."""
    require_staff(staff, competition)
    with transaction.atomic():
        yield
        audit.log(staff, "token.acted_for", competition, after={"player": player.pk})


def _facts(token: ApiToken) -> dict[str, object]:
    return {"user": token.user_id, "ending": token.ending}
