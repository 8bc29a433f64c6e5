"""Whether some players can fill a team's roles, and who then plays what.

A set of roles is a bit mask. By Hall's theorem, players can be seated exactly when no set of roles is the only choice
of more players than it has room for, so nothing here has to search.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from ratings.errors import Refused

# The work doubles with each role.
MAX_ROLES = 8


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
        raise Refused(f"A queue can have at most {MAX_ROLES} roles, each with a name of its own.")
    for role in roles:
        if not 0 <= role.minimum <= _most(role, team_size, False) or not 0 < role.weight <= 10:
            raise Refused(f"{role.name} needs a minimum from 0 to its maximum, and a weight above 0 and up to 10.")
    if sum(role.minimum for role in roles) > team_size:
        raise Refused(f"The roles' minimums add up to more than a team of {team_size}.")
    if roles and sum(_most(role, team_size, False) for role in roles) < team_size:
        raise Refused(f"The roles' maximums add up to less than a team of {team_size}.")


class Lineups:
    """A queue's roles, prepared for quick questions. `sufficient` counts the self-sufficient parties concerned."""

    def __init__(self, roles: Sequence[Role], team_size: int) -> None:
        self.roles = {1 << index: role for index, role in enumerate(roles)}
        self.bits = {role.name: bit for bit, role in self.roles.items()}
        self.any_role = sum(self.roles)
        sets = range(self.any_role + 1)
        self._needed = [sum(role.minimum for role in self._within(each)) for each in sets]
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

    def accepted(self, names: Iterable[str]) -> int:
        return self._named(names) or self.any_role

    def is_self_sufficient(self, rankings: Sequence[Sequence[str]]) -> bool:
        if len(rankings) < 2:
            return False
        masks = [self._named(names) for names in rankings]
        return all(sum([bool(mask & each) for mask in masks]) >= needed for each, needed in enumerate(self._needed))

    def unseated_in_team(self, masks: Iterable[int], sufficient: int) -> int:
        """How many could not have a role that they accept. Empty seats can be filled by anyone."""
        return _unseated(tuple(sorted(masks)), self._team_room[sufficient > 0])

    def unseated_in_lobby(self, masks: Iterable[int], sufficient: int) -> int:
        return _unseated(tuple(sorted(masks)), self._lobby_room[min(sufficient, 2)])

    def assign(self, rankings: Sequence[Sequence[str]], allowed: Sequence[int], sufficient: int) -> list[Role]:
        """A role from each player's `allowed`, as many as possible from their ranking. Earlier players pick first."""
        masks = list(allowed)

        def narrow(player: int, mask: int) -> None:
            before = masks[player]
            if before & mask not in (0, before):
                masks[player] &= mask
                if self.unseated_in_team(masks, sufficient):
                    masks[player] = before

        for player, names in enumerate(rankings):
            narrow(player, self.accepted(names))
        choices = [[*(self.bits[name] for name in names if name in self.bits), *self.roles] for names in rankings]
        turns = [
            (not names, rank, player, bit)
            for player, names in enumerate(rankings)
            if masks[player] not in self.roles
            for rank, bit in enumerate(choices[player])
        ]
        for _, _, player, bit in sorted(turns):
            narrow(player, bit)
        return [self.roles[mask] for mask in masks]

    def _named(self, names: Iterable[str]) -> int:
        return sum({self.bits.get(name, 0) for name in names})

    def _within(self, mask: int) -> list[Role]:
        return [role for bit, role in self.roles.items() if bit & mask]


def _most(role: Role, team_size: int, is_raised: bool) -> int:
    most = team_size if role.maximum is None else role.maximum
    return max(most, role.party_maximum or 0) if is_raised else most


@lru_cache(maxsize=1 << 15)
def _unseated(masks: tuple[int, ...], room: tuple[int, ...]) -> int:
    counts = Counter(masks).items()
    return max(sum([count for mask, count in counts if not mask & ~each]) - seats for each, seats in enumerate(room))
