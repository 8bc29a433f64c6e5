"""Who may report results, for whom, and whom they may name."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.crypto import constant_time_compare

from league.core.models import Competition, Player
from league.core.queries.admissions import outsiders
from league.core.queries.organisers import known_among, players_known_from
from league.core.queries.permissions import Visitor, can_see, is_staff_of, selves_of, visible_competitions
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

    @property
    def account(self) -> User | None:
        return self.user if isinstance(self.user, User) and self.user.is_active else None

    @cached_property
    def selves(self) -> list[int]:
        return selves_of(self.user)

    @property
    def visible(self) -> QuerySet[Competition]:
        return visible_competitions(self.user, self.view_tokens)

    def player_in(self, competition: Competition) -> Player | None:
        """The user's own player or, where teams play, their first team."""
        return Player.objects.filter(pk__in=self.selves, is_team=competition.ruleset.rates_teams).order_by("pk").first()

    def can_see(self, competition: Competition) -> bool:
        return self.visible.filter(pk=competition.pk).exists()

    def belongs_in(self, competition: Competition) -> bool:
        """Whether the user is a member.

        A link does not count: playing gives lasting access, and links must be revocable.
        """
        return can_see(self.user, competition)

    def holds_link_to(self, competition: Competition) -> bool:
        return bool(self.link_token) and constant_time_compare(self.link_token, competition.report_token)

    def may_report_in(self, competition: Competition) -> bool:
        """Whether the user may report results here, at least for matches that they played in."""
        if self.holds_link_to(competition) or is_staff_of(self.user, competition):
            return True
        return bool(self.selves) and self.belongs_in(competition)

    def known_among(self, competition: Competition, ids: Collection[int]) -> set[int]:
        """In a competition that they may see or report in."""
        return known_among(competition, ids, lambda: self.known_entrants(competition))

    def known_entrants(self, competition: Competition) -> QuerySet[Player]:
        """The link also knows last season's players, or nobody could use it on a new season's first day.

        It cannot name an account from outside, or its holder could let themselves in by reporting a match.
        """
        public = Q(visibility=Competition.Visibility.PUBLIC) & ~Q(status=Competition.Status.DRAFT)
        # Read first: as a subquery this would be repeated eight times, and take longer to compile than to run.
        private = list(self.visible.exclude(public).values_list("pk", flat=True))
        if self.holds_link_to(competition):
            private += filter(None, [competition.pk, competition.predecessor_id])
        competitions = Competition.objects.filter(public | Q(pk__in=private))
        known = players_known_from(competitions, self.account).filter(is_team=competition.ruleset.rates_teams)
        if self.holds_link_to(competition) and not self.belongs_in(competition):
            theirs = Q(pk=OuterRef("pk")) | Q(teams=OuterRef("pk"))
            return known.exclude(Exists(outsiders(competition).filter(theirs)))
        return known


@Hook
def check_may_play(competition: Competition, named: Sequence[int], played_at: datetime, reporter: Reporter) -> None:
    """Refuse a report if its players or its reporter are kept out of the competition. Previews call it too."""
