"""A merge moves the pictures, as it does any row. These choose which one each player then shows."""

from league.core import hooks
from league.core.models import Player
from league.pictures.services import show_picture


@hooks.before_merge.register
def take_picture_over(duplicate: Player, survivor: Player) -> None:
    if duplicate.picture and not survivor.picture:
        show_picture(survivor, duplicate.picture)


@hooks.after_unmerge.register
def hand_picture_back(player: Player) -> None:
    for each in filter(None, (player, player.alias_of)):
        if each.picture and not each.pictures.filter(token=each.picture).exists():
            show_picture(each, "")
