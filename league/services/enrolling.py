"""Adding to the roster from a script. A refusal never says who has a name or an id, since they may be private."""

from collections.abc import Collection, Iterator, Set
from contextlib import contextmanager

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from league.models import ExternalId, Player
from league.queries.roster import players_named
from league.services import audit
from league.services.external_ids import delete_external_id, save_external_id
from league.services.players import save_player
from ratings.errors import Refused


class Taken(Refused):
    pass


def enrol(player: Player, roster: Collection[Player], external_ids: Set[tuple[str, str]], actor: audit.Actor) -> Player:
    if roster and not player.is_team:
        raise Refused(_("Only a team has a roster."))
    with _claiming(_("That name is taken."), is_taken=bool(players_named([player.name], teams=player.is_team))):
        save_player(player, actor, roster)
        replace_external_ids(player, external_ids, actor)
    return player


@transaction.atomic
def replace_external_ids(player: Player, wanted: Set[tuple[str, str]], actor: audit.Actor) -> None:
    """Each is a service and the player's id there."""
    held = {(each.provider, each.uid): each for each in player.external_ids.all()}
    for key in held.keys() - wanted:
        delete_external_id(held[key], actor)
    for provider, uid in sorted(wanted - held.keys()):
        external_id = ExternalId(player=player, provider=provider, uid=uid)
        is_taken = ExternalId.objects.filter(provider=provider, uid=uid).exists()
        with _claiming(_("%(id)s belongs to another player.") % {"id": external_id}, is_taken=is_taken):
            save_external_id(external_id, actor)


@contextmanager
def _claiming(refusal: str, *, is_taken: bool) -> Iterator[None]:
    """Another request may be claiming the same thing just now."""
    if is_taken:
        raise Taken(refusal)
    try:
        with transaction.atomic():
            yield
    except IntegrityError:
        raise Taken(refusal) from None
