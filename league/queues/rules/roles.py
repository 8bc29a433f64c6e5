"""Whether some players can fill a team's roles, and who then plays what.

A set of roles is a bit mask. By Hall's theorem, players can be seated exactly when no set of roles is the only choice
of more players than it has room for, so nothing here has to search.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from ratings.errors import Refused
from ratings.translation import gettext as _

# The work doubles with each role.
MAX_ROLES = 8

Ranking = tuple[str, ...]
"""The roles that a player accepts, favourite first."""


class Role(NamedTuple):
    name: str
    minimum: int = 0
    maximum: int | None = None
    weight: float = 1.0
    party_maximum: int | None = None
    """A higher maximum for a team with a self-sufficient party: one that covers every minimum by itself."""


FIVE_A_SIDE = (
    Role("support", minimum=1, weight=1.4),
    Role("frontline", minimum=1, weight=1.2),
    Role("damage", maximum=2, party_maximum=3),
)


def check_roles(roles: Sequence[Role], team_size: int) -> None:
    if len(roles) > MAX_ROLES or len({role.name for role in roles}) < len(roles):
        raise Refused(
            _("A queue can have at most %(limit)s roles, each with a name of its own.") % {"limit": MAX_ROLES}
        )
    for role in roles:
        if not 0 <= role.minimum <= _most(role, team_size, False) or not 0 < role.weight <= 10:
            raise Refused(
                _("%(name)s needs a minimum from 0 to its maximum, and a weight above 0 and up to 10.")
                % {"name": role.name}
            )
    if sum(role.minimum for role in roles) > team_size:
        raise Refused(_("The roles' minimums add up to more than a team of %(size)s.") % {"size": team_size})
    if roles and sum(_most(role, team_size, False) for role in roles) < team_size:
        raise Refused(_("The roles' maximums add up to less than a team of %(size)s.") % {"size": team_size})


class Lineups:
    """A queue's roles, prepared for quick questions. `sufficient` counts the self-sufficient parties concerned."""

    def __init__(self, roles: Sequence[Role], team_size: int) -> None:
        self.roles = {1 << index: role for index, role in enumerate(roles)}
        self.bits = {role.name: bit for bit, role in self.roles.items()}
        self.any_role = sum(self.roles)
        sets = range(self.any_role + 1)
        self._masks: dict[Ranking, int] = {}
        self._needed = tuple(sum(role.minimum for role in self._within(each)) for each in sets)
        usual, raised = self._team_room = [
            tuple(
                min(
                    sum(_most(role, team_size, is_raised) for role in self._within(each)),
                    team_size - self._needed[self.any_role ^ each],
                )
                for each in sets
            )
            for is_raised in (False, True)
        ]
        self._lobby_room = [
            tuple(map(sum, zip(*teams, strict=True))) for teams in ((usual, usual), (usual, raised), (raised, raised))
        ]

    def accepted(self, ranking: Ranking) -> int:
        return self._named(ranking) or self.any_role

    def is_self_sufficient(self, rankings: Sequence[Ranking]) -> bool:
        return len(rankings) > 1 and _covers(tuple(sorted(map(self._named, rankings))), self._needed)

    def unseated_in_team(self, masks: Iterable[int], sufficient: int) -> int:
        """How many could not have a role that they accept. Empty seats can be filled by anyone."""
        return _unseated(tuple(sorted(masks)), self._team_room[sufficient > 0])

    def unseated_in_lobby(self, masks: Iterable[int], sufficient: int) -> int:
        return _unseated(tuple(sorted(masks)), self._lobby_room[min(sufficient, 2)])

    def assign(self, rankings: Sequence[Ranking], allowed: Sequence[int], sufficient: int) -> list[Role]:
        """A role from each player's `allowed`, as many as possible from their ranking. Earlier players pick first."""
        masks, room = list(allowed), self._team_room[sufficient > 0]

        def narrow(player: int, mask: int) -> None:
            before = masks[player]
            if before & mask not in (0, before):
                masks[player] &= mask
                if _unseated(tuple(sorted(masks)), room):
                    masks[player] = before

        for player, ranking in enumerate(rankings):
            narrow(player, self.accepted(ranking))
        for choices in zip_longest(*rankings, fillvalue=""):
            for player, name in enumerate(choices):
                narrow(player, self.bits.get(name, 0))
        # Players with no preference take the team's rarest role. Otherwise ten of them would give eight supports.
        for player, mask in enumerate(masks):
            if mask not in self.roles:
                for bit in sorted(self.roles, key=lambda bit: (masks.count(bit), self.roles[bit].weight)):
                    narrow(player, bit)
        return [self.roles[mask] for mask in masks]

    def _named(self, ranking: Ranking) -> int:
        if ranking not in self._masks:
            self._masks[ranking] = sum({self.bits.get(name, 0) for name in ranking})
        return self._masks[ranking]

    def _within(self, mask: int) -> list[Role]:
        return [role for bit, role in self.roles.items() if bit & mask]


def _most(role: Role, team_size: int, is_raised: bool) -> int:
    most = team_size if role.maximum is None else role.maximum
    return max(most, role.party_maximum or 0) if is_raised else most


@lru_cache(maxsize=1 << 15)
def _unseated(masks: tuple[int, ...], room: tuple[int, ...]) -> int:
    counts = Counter(masks).items()
    return max(sum([count for mask, count in counts if not mask & ~each]) - seats for each, seats in enumerate(room))


@lru_cache(maxsize=1 << 12)
def _covers(masks: tuple[int, ...], needed: tuple[int, ...]) -> bool:
    return all(sum([bool(mask & each) for mask in masks]) >= players for each, players in enumerate(needed))
