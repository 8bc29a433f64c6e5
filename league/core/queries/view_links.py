"""What a view link opens: a run of seasons, and their play-offs."""

from collections.abc import Collection

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet

from league.core.models import Competition
from league.core.queries.permissions import Visitor, managed_competitions, opened_by, visible_competitions
from league.tournaments.models import PlayOff


def behind_link(token: str) -> QuerySet[Competition]:
    """Oldest first, and without drafts."""
    return visible_competitions(AnonymousUser(), [token]).filter(opened_by([token])).order_by("pk")


def tokens_opening(competition: Competition) -> list[str]:
    return [competition.view_token, *competition.older_view_links.values_list("token", flat=True)]


def held_token(competition: Competition, followed: Collection[str]) -> str | None:
    """Which of the links that a visitor has followed lets them in."""
    return next((each for each in tokens_opening(competition) if each in followed), None) if followed else None


def withheld_from(user: Visitor, competition: Competition) -> bool:
    """Whether its run's link is also that of a later season, from which this organiser has been removed.

    "Later" is measured from the first that they run, since they can add new play-offs to an old season.
    """
    managed = managed_competitions(user)
    theirs = managed.filter(pk__in=run_of(competition, managed)).order_by("pk")
    later = opened_by([each.view_token for each in theirs]) & Q(pk__gt=theirs.values("pk")[:1])
    others = Competition.objects.exclude(status=Competition.Status.DRAFT).exclude(pk__in=managed.values("pk"))
    return others.filter(later).exists()


def run_of(competition: Competition, among: QuerySet[Competition]) -> set[int]:
    """Those with the same link, and those in `among` that are joined to them as seasons or as play-offs."""
    found = set(Competition.objects.filter(view_token=competition.view_token).values_list("pk", flat=True))
    while True:
        joined = (
            Q(predecessor__in=found)
            | Q(successors__in=found)
            | Q(pk__in=PlayOff.objects.filter(source__in=found).values("bracket"))
            | Q(pk__in=PlayOff.objects.filter(bracket__in=found).values("source"))
        )
        if not (more := set(among.filter(joined).values_list("pk", flat=True)) - found):
            return found
        found |= more
