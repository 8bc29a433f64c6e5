from allauth.socialaccount.models import SocialAccount
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from league.models import ExternalId, Player
from league.services import audit
from league.services.validation import validate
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
    """Not the id itself, which anonymising must be able to erase."""
    return {"player": external_id.player_id, "service": external_id.provider}
