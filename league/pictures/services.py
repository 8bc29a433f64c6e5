"""Changing the club's look, and the pictures of players and teams. An upload is encoded before any lock is taken."""

from secrets import token_hex
from typing import IO

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from league.core.models import Club, Player
from league.core.queries.club import remember_club, stored_club
from league.core.services import audit
from league.core.services.players import refresh_listings
from league.core.services.validation import validate
from league.infra.rate_limits import Limit
from league.pictures.rules import logo_from, picture_from
from ratings.errors import Outdated, Refused

UPLOADS = Limit("picture uploads", times=60, seconds=10 * 60)


def change_club(name: str, colour: str, logo: IO[bytes] | None, actor: User, *, removes_logo: bool = False) -> None:
    """Without a new `logo`, the present one stays unless it is removed."""
    image = logo_from(logo) if logo else None
    with transaction.atomic():
        club, _is_new = Club.objects.select_for_update().get_or_create(pk=Club.ONLY)
        before = {"name": club.name, "colour": club.colour, "logo": bool(club.logo_token)}
        club.name, club.colour = name, colour.lower()
        if image or removes_logo:
            club.logo, club.logo_token = (image, token_hex(8)) if image else (b"", "")
        validate(club)
        club.save()
        after = {"name": club.name, "colour": club.colour, "logo": bool(club.logo_token)}
        if image or after != before:
            audit.log(actor, "club.changed", before=before, after=after)
    remember_club(stored_club())


def set_picture(player: Player, file: IO[bytes], actor: User) -> None:
    UPLOADS.spend(actor.pk)
    image = picture_from(file)
    with transaction.atomic():
        _lock(player)
        player.pictures.filter(token=player.picture).delete()
        show_picture(player, player.pictures.create(token=token_hex(8), image=image).token)
        refresh_listings(player)
        audit.log(actor, "picture.set", after={"player": player.pk})


@transaction.atomic
def remove_picture(player: Player, seen: str, actor: User) -> None:
    """Erase it, with any that came from a merged duplicate. `seen` is the token of the one that the page showed."""
    _lock(player)
    if not player.picture:
        return
    if player.picture != seen:
        raise Outdated(_("The picture has changed since you opened this page, so it has not been removed."))
    player.pictures.all().delete()
    show_picture(player, "")
    refresh_listings(player)
    audit.log(actor, "picture.removed", after={"player": player.pk})


def show_picture(player: Player, token: str) -> None:
    player.picture = token
    player.save(update_fields=["picture"])


def _lock(player: Player) -> None:
    try:
        player.refresh_from_db(from_queryset=Player.objects.select_for_update(no_key=True))
    except Player.DoesNotExist:
        raise Refused(_("There is no such player.")) from None
    if player.alias_of:
        raise Refused(_("%(name)s has been merged into %(other)s.") % {"name": player, "other": player.alias_of})
