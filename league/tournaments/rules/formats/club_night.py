"""What Americano and Mexicano share: doubles with changing partners, on too few courts for everyone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import product
from typing import ClassVar, Self

from league.core.rules.ruleset import Ruleset
from league.tournaments.rules.fixtures import FixtureFormat, format_of
from league.tournaments.rules.formats.field import Doubles, Group, Pairing, Round
from league.tournaments.rules.tables import Row
from ratings.errors import Refused
from ratings.translation import gettext as _

ON_A_COURT = 4
MAX_PLAYERS = 200
MAX_ROUNDS = 200


class ClubNight(FixtureFormat):
    own_settings: ClassVar[tuple[str, ...]] = ("courts", "match_points")
    is_drawn_by_round = True
    changes_partners = True
    scores_are_points = True
    is_played_on_the_spot = True
    admin_page = "night"

    def describe(self) -> Iterator[str]:
        yield _("Everyone plays doubles with changing partners, and keeps their own points.")
        if total := self.settings.match_points:
            yield _("A match ends when %(total)s points have been played.") % {"total": total}
        yield _("If there are too few courts, players take turns to rest.")

    def draw(self, field: Sequence[int], table: Sequence[Row], earlier: Sequence[Round]) -> list[Group]:
        here = [row.entrant for row in table if not row.withdrawn]
        if not ON_A_COURT <= len(here) <= MAX_PLAYERS:
            message = _("A round of doubles needs from %(least)s to %(most)s players, and it has %(count)s.")
            raise Refused(message % {"least": ON_A_COURT, "most": MAX_PLAYERS, "count": len(here)})
        if len(earlier) >= MAX_ROUNDS:
            raise Refused(_("A club night can have %(limit)s rounds. Start another.") % {"limit": MAX_ROUNDS})
        courts = min(len(here) // ON_A_COURT, self.settings.courts or len(here))
        evening = Evening(field, earlier)
        doubles = self.match_up(here, courts, evening)
        pairs = [pair for sides in doubles for pair in sides]
        resting, repeats = set(here).difference(*pairs), [pair for pair in pairs if evening.partnered[pair]]
        drawn = Round([], repeats=repeats, doubles=doubles, resting=[who for who in field if who in resting])
        return [Group(field, [drawn])]

    def match_up(self, here: Sequence[int], courts: int, evening: "Evening") -> list[Doubles]:
        """A match for each court. `here` is in the order of the table."""
        raise NotImplementedError


def is_club_night(ruleset: Ruleset) -> bool:
    return issubclass(format_of(ruleset), ClubNight)


class Evening:
    """Who has played with and against whom so far, and whose turn it is to rest."""

    def __init__(self, field: Sequence[int], rounds: Sequence[Round]) -> None:
        self.field, self.rounds = field, rounds
        self.partnered: Counter[Pairing] = Counter()
        self.opposed: Counter[Pairing] = Counter()
        self.rests = dict.fromkeys(field, 0)
        self.just_played: set[int] = set()
        for each in rounds:
            self.add(each)

    def add(self, played: Round) -> None:
        """Count one more round, without listing it in `rounds`."""
        for one, other in played.doubles:
            self.partnered.update([one, one[::-1], other, other[::-1]])
            self.opposed.update([*product(one, other), *product(other, one)])
        self.just_played = {who for sides in played.doubles for side in sides for who in side}
        for who in played.resting:
            self.rests[who] = self.rests.get(who, 0) + 1
        # Whoever was away has had their turn to rest. Otherwise a latecomer would have to sit out until level.
        present = self.just_played.union(played.resting)
        most = max((self.rests.get(who, 0) for who in present), default=0)
        self.rests |= {who: max(count, most) for who, count in self.rests.items() if who not in present}

    def copy(self) -> Self:
        twin = copy(self)
        twin.partnered, twin.opposed, twin.rests = self.partnered.copy(), self.opposed.copy(), self.rests.copy()
        return twin

    def due_to_rest(self, here: Sequence[int], courts: int) -> tuple[list[int], list[int], int]:
        """Those who must rest, those who have an equal claim to the remaining rests, and how many those rests are."""
        if not (count := len(here) - ON_A_COURT * courts):
            return [], [], 0
        level = sorted(self.rests[who] for who in here)[count - 1]
        certain = [who for who in here if self.rests[who] < level]
        return certain, [who for who in here if self.rests[who] == level], count - len(certain)
