from league.core.models import Player
from league.pictures.models import Picture


def image_of(player: Player) -> bytes | None:
    """A square WebP of 256 pixels, or `None` if they have no picture. It does not check who may see it."""
    if not player.picture:
        return None
    image = Picture.objects.filter(player=player, token=player.picture).values_list("image", flat=True).first()
    return bytes(image) if image else None
