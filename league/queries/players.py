from collections.abc import Iterable

from league.db.writing import batches
from league.models import Player
from league.rules.names import name_key


def players_named(names: Iterable[str], *, teams: bool) -> dict[str, Player]:
    """The players or teams that these names or their aliases belong to, by `name_key`."""
    candidates = Player.objects.filter(is_team=teams).select_related("alias_of")
    return {
        player.key: player.alias_of or player
        for keys in batches(list({name_key(name) for name in names}))
        for player in candidates.filter(key__in=keys)
    }
