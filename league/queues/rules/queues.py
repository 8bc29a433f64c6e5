"""Everything that an organiser decides about a queue."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from league.queues.rules.maps import check_maps
from league.queues.rules.regions import Region
from league.queues.rules.roles import Lineups, Role, check_roles
from league.queues.rules.settings import QueueSettings
from league.queues.rules.widening import Step, check_schedule, preset, steps_for
from ratings.errors import Refused
from ratings.translation import gettext as _

MAX_TEAM_SIZE = 32
MAX_REGIONS = 30


@dataclass(frozen=True)
class Queue:
    """Making one checks it, and raises `Refused` if it could not work."""

    team_size: int
    schedule: tuple[Step, ...]
    settings: QueueSettings = field(default_factory=QueueSettings)
    roles: tuple[Role, ...] = ()
    regions: tuple[Region, ...] = ()
    platforms: tuple[str, ...] = ()
    favours_first_team: bool = False
    """Whether the team that is named first is at home, or has White."""
    maps: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not 1 <= self.team_size <= MAX_TEAM_SIZE:
            raise Refused(_("The team size must be from 1 to %(limit)s.") % {"limit": MAX_TEAM_SIZE})
        names = {region.name for region in self.regions if region.name}
        if not len(names) == len(self.regions) <= MAX_REGIONS:
            raise Refused(
                _("A queue can have at most %(limit)s regions, each with a name of its own.") % {"limit": MAX_REGIONS}
            )
        check_schedule(self.schedule)
        check_roles(self.roles, self.team_size)
        check_maps(self.maps)
        if self.roles and self.settings.has_captains and not self.settings.fill_roles:
            raise Refused(
                _("Captains may pick anyone, so players must be able to fill a role that they did not choose.")
            )

    @classmethod
    def from_preset(
        cls, name: str, team_size: int, settings: Mapping[str, object] | None = None, *, ranked: bool = True
    ) -> Self:
        schedule, own_settings = preset(name, ranked=ranked)
        return cls(team_size, schedule, QueueSettings.configure({**own_settings, **(settings or {})}))

    @property
    def seats(self) -> int:
        return 2 * self.team_size

    @cached_property
    def lineups(self) -> Lineups:
        return Lineups(self.roles, self.team_size)

    def steps(self, party_size: int) -> list[Step]:
        return self._steps_by_size[min(party_size, self.team_size)]

    @cached_property
    def _steps_by_size(self) -> dict[int, list[Step]]:
        return {size: steps_for(self.schedule, size) for size in range(1, self.team_size + 1)}
