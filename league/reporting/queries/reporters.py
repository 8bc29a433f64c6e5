"""Who may report results, for whom, and whom they may name."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.crypto import constant_time_compare

from league.core.models import Competition, Player
from league.core.queries.admissions import outsiders
from league.core.queries.organisers import known_among, players_known_in
from league.core.queries.permissions import (
    Rights,
    Visitor,
    can_see,
    rights_in,
    selves_of,
    visibility_by_id,
    visible_competitions,
)
from league.core.queries.roster import answering_to
from league.features import Hook
from ratings.events import Side


def sides_of(selves: Collection[int], sides: Sequence[Side]) -> list[int]:
    return [index for index, side in enumerate(sides) if not set(selves).isdisjoint(side.players)]


@dataclass(frozen=True)
class Reporter:
    user: Visitor
    view_tokens: Collection[str] = ()
    """The view links that they have followed."""
    link_token: str = ""
    """The reporting link that they came by."""
    device: str = ""
    """What tells one phone from another, for those who came by that link without an account."""
    is_vetted: bool = False
    """Whoever found the players whom they name has checked that they may name them."""
    rights: dict[int, Rights] = field(default_factory=dict, init=False, compare=False)
    """In each competition that has been asked about. A reporter lasts for one request."""

    @property
    def account(self) -> User | None:
        return self.user if isinstance(self.user, User) and self.user.is_active else None

    @cached_property
    def selves(self) -> list[int]:
        return selves_of(self.user)

    @property
    def visible(self) -> QuerySet[Competition]:
        return visible_competitions(self.user, self.view_tokens)

    def runs(self, competition: Competition) -> bool:
        return self._rights_in(competition).runs

    def _rights_in(self, competition: Competition) -> Rights:
        if competition.pk not in self.rights:
            self.rights[competition.pk] = rights_in(self.user, competition)
        return self.rights[competition.pk]

    def player_in(self, competition: Competition) -> Player | None:
        """The user's own player or, where teams play, their first team."""
        selves, _by_name, _played = answering_to(competition, self.selves, ())
        return selves[min(selves)] if selves else None

    def can_see(self, competition: Competition) -> bool:
        return self.belongs_in(competition) or (
            bool(self.view_tokens) and can_see(self.user, competition, self.view_tokens)
        )

    def belongs_in(self, competition: Competition) -> bool:
        """Whether the user is a member.

        A link does not count: playing gives lasting access, and links must be revocable.
        """
        return self._rights_in(competition).sees

    def holds_link_to(self, competition: Competition) -> bool:
        return bool(self.link_token) and constant_time_compare(self.link_token, competition.report_token)

    def may_report_in(self, competition: Competition) -> bool:
        """Whether the user may report results here, at least for matches that they played in."""
        if self.holds_link_to(competition) or self.runs(competition):
            return True
        return bool(self.selves) and self.belongs_in(competition)

    def known_among(self, competition: Competition, ids: Collection[int]) -> set[int]:
        """In a competition that they may see or report in."""
        return set(ids) if self.is_vetted else known_among(competition, ids, lambda: self.known_entrants(competition))

    def find_entrants(self, competition: Competition, ids: Collection[int]) -> dict[int, Player]:
        """Those of `known_entrants` that have these ids. It is quick if they have all played here."""
        found, _by_name, played = answering_to(competition, ids, ())
        if played.issuperset(ids) and not self.holds_link_to(competition):
            return {pk: found[pk] for pk in ids}
        return self.known_entrants(competition).in_bulk(ids)

    def known_entrants(self, competition: Competition) -> QuerySet[Player]:
        """The link also knows last season's players, or nobody could use it on a new season's first day.

        It cannot name an account from outside, or its holder could let themselves in by reporting a match.
        """
        linked = (competition.pk, competition.predecessor_id) if self.holds_link_to(competition) else ()
        everything = visibility_by_id(self.user, self.view_tokens)
        seen = [pk for pk, is_visible in everything if is_visible or pk in linked]
        known = players_known_in(seen if len(seen) < len(everything) else None, self.account)
        known = known.filter(is_team=competition.ruleset.rates_teams)
        if self.holds_link_to(competition) and not self.belongs_in(competition):
            theirs = Q(pk=OuterRef("pk")) | Q(teams=OuterRef("pk"))
            return known.exclude(Exists(outsiders(competition).filter(theirs)))
        return known


@Hook
def check_may_play(competition: Competition, named: Sequence[int], played_at: datetime, reporter: Reporter) -> None:
    """Refuse a report if its players or its reporter are kept out of the competition. Previews call it too."""
