"""Players' ids on other services, and adding to the roster from a script.

A refusal never says who has a name or an id, since they may be private.
"""

from collections.abc import Collection, Iterator, Set
from contextlib import contextmanager

from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from league.core.models import ExternalId, Player
from league.core.queries.roster import players_named
from league.core.services import audit
from league.core.services.players import save_player
from league.core.services.validation import validate
from ratings.errors import Refused


@transaction.atomic
def save_external_id(external_id: ExternalId, actor: audit.Actor) -> None:
    external_id.provider = external_id.provider.lower()
    twins = ExternalId.objects.filter(provider=external_id.provider, uid=external_id.uid).exclude(pk=external_id.pk)
    if twin := twins.first():
        raise Refused(_("That id already belongs to %(name)s.") % {"name": twin.player})
    validate(external_id)
    external_id.save()
    audit.log(actor, "external_id.saved", after=_facts(external_id))


@transaction.atomic
def delete_external_id(external_id: ExternalId, actor: audit.Actor) -> None:
    audit.log(actor, "external_id.deleted", before=_facts(external_id))
    external_id.delete()


def link_discord(user: User) -> None:
    """Give the user's player the ids of their Discord sign-ins. An id that another player has stays where it is."""
    if player := Player.objects.filter(user=user).first():
        uids = SocialAccount.objects.filter(user=user, provider=ExternalId.DISCORD).values_list("uid", flat=True)
        ids = [ExternalId(player=player, provider=ExternalId.DISCORD, uid=uid) for uid in uids]
        ExternalId.objects.bulk_create(ids, ignore_conflicts=True)


def unlink_discord(user: User, uid: str) -> None:
    ExternalId.objects.filter(player__user=user, provider=ExternalId.DISCORD, uid=uid).delete()


def _facts(external_id: ExternalId) -> dict[str, object]:
    """What the change log records. It omits the id itself, which anonymising must be able to erase."""
    return {"player": external_id.player_id, "service": external_id.provider}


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
    """Turn a clash into a refusal, since another request may be claiming the same name or id right now."""
    if is_taken:
        raise Taken(refusal)
    try:
        with transaction.atomic():
            yield
    except IntegrityError:
        raise Taken(refusal) from None
