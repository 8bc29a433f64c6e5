from ratings.errors import Refused
from ratings.systems.arena import Arena
from ratings.systems.base import System
from ratings.systems.climb import Climb
from ratings.systems.margin import Margin
from ratings.systems.transfer import Transfer
from ratings.translation import gettext as _

__all__ = ["SYSTEMS", "Arena", "Climb", "Margin", "System", "Transfer", "system_named"]

SYSTEMS: dict[str, type[System]] = {system.name: system for system in (Transfer, Margin, Climb, Arena)}


def system_named(name: str) -> type[System]:
    if name not in SYSTEMS:
        raise Refused(
            _("system must be one of %(systems)s, not “%(name)s”.") % {"systems": ", ".join(SYSTEMS), "name": name}
        )
    return SYSTEMS[name]
