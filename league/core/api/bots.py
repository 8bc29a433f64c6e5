"""Lets a bot that holds an organiser's token act on behalf of individual players."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Field, Schema

from league.core.api.auth import account
from league.core.api.lookups import ExternalName, Name, PlayerRef, find_players
from league.core.api.schemas import Id
from league.core.models import Competition, Player
from league.core.queries.organisers import known_players
from league.core.queries.permissions import managed_competitions, player_of
from league.core.services.api_tokens import on_behalf_of
from league.core.services.validation import require_staff
from ratings.errors import NotAllowed, Refused


class ActingFor(Schema):
    """Take it as `Query[ActingFor]`. It works only in competitions that the token's user organises."""

    as_player: Name | None = Field(None, min_length=1, description="For organisers: act for the player of this name.")
    as_player_id: Id | None = None
    as_external_id: ExternalName | None = None

    @property
    def is_given(self) -> bool:
        return bool(self.as_player or self.as_player_id or self.as_external_id)

    def named(self, request: HttpRequest, competition: Competition | None = None) -> Player | None:
        """The player that the request names, if any. Without a competition, keep the answer to the user's own."""
        if not self.is_given:
            return None
        user = account(request)
        if competition:
            require_staff(user, competition)
        elif not managed_competitions(user).exists():
            raise NotAllowed(_("Only organisers can act for a player."))
        ref = PlayerRef(id=self.as_player_id, external_id=self.as_external_id, name=self.as_player)
        return find_players(known_players(user).filter(is_team=False), [ref])[0]

    def player(self, request: HttpRequest, competition: Competition | None) -> Player:
        """The named player, who needs no account, or else the user's own."""
        if player := self.named(request, competition) or player_of(account(request)):
            return player
        raise NotAllowed(_("Your account is not linked to a player. Organisers can name one with as_player."))

    def user(self, request: HttpRequest, competition: Competition | None = None) -> User:
        """The named player's account, or else the user. To write, use `writing`."""
        player = self.named(request, competition)
        return _account_of(player) if player else account(request)

    @contextmanager
    def logged(self, request: HttpRequest, competition: Competition) -> Iterator[Player | None]:
        """Like `named`, but also records in the change log who acted for the player."""
        player = self.named(request, competition)
        with on_behalf_of(player, account(request), competition) if player else nullcontext():
            yield player

    @contextmanager
    def writing(self, request: HttpRequest, competition: Competition) -> Iterator[User]:
        """Like `logged`, for a service that needs the player's account."""
        with self.logged(request, competition) as player:
            yield _account_of(player) if player else account(request)


def _account_of(player: Player) -> User:
    if player.user and player.user.is_active:
        return player.user
    raise Refused(_("%(name)s has no account. Invite them, or do this as an organiser.") % {"name": player})
