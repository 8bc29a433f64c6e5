"""Awards as a reader may see them, and in words."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from league.core.models import Competition, Event, Player
from league.infra.db.prepared import prepared
from league.stories.models import Award
from league.stories.rules import Kind

NEWS_FOR = timedelta(days=30)
# Team-mates have a row each, and are shown together.
ROWS_PER_AWARD = 5
NEWEST_FIRST = ("-at", "-position", "-pk")

TITLES = {
    Kind.CHAMPION: gettext_lazy("Champion"),
    Kind.MOST_IMPROVED: gettext_lazy("Most improved"),
    Kind.UPSET: gettext_lazy("Upset"),
    Kind.STREAK_ENDED: gettext_lazy("Streak stopper"),
    Kind.STREAK: gettext_lazy("Winning streak"),
    Kind.MILESTONE: gettext_lazy("Milestone"),
    Kind.FIRST_WIN: gettext_lazy("First win"),
}


@dataclass
class Honour:
    """An award, with everyone who shares it."""

    competition: Competition
    kind: Kind
    figure: int
    match: int | None
    at: datetime
    players: list[Player]

    @property
    def title(self) -> str:
        return str(TITLES[self.kind])

    @property
    def emblem(self) -> str:
        """What its medal shows."""
        looks = {Kind.CHAMPION: "★", Kind.MOST_IMPROVED: "+{}", Kind.UPSET: "{}%", Kind.STREAK: "×{}"}
        return looks.get(self.kind, "{}").format(self.figure)

    @property
    def address(self) -> str:
        return reverse("match", args=[self.match]) if self.match else reverse("recap", args=[self.competition.slug])

    @property
    def reason(self) -> str:
        count = self.figure
        match self.kind:
            case Kind.CHAMPION:
                text = ngettext("Finished first, with %(count)s win.", "Finished first, with %(count)s wins.", count)
            case Kind.MOST_IMPROVED:
                text = ngettext(
                    "The share of wins rose by %(count)s percentage point in the second half of their matches.",
                    "The share of wins rose by %(count)s percentage points in the second half of their matches.",
                    count,
                )
            case Kind.UPSET if self.competition.is_rated:
                text = _("Won with a chance of %(count)s%%, going by the ratings.")
            case Kind.UPSET:
                text = _("Won with a chance of %(count)s%%, going by the results until then.")
            case Kind.STREAK_ENDED:
                text = ngettext("Ended a run of %(count)s win.", "Ended a run of %(count)s wins.", count)
            case Kind.STREAK:
                text = ngettext("Won %(count)s match in a row.", "Won %(count)s matches in a row.", count)
            case Kind.MILESTONE:
                text = ngettext("Reached %(count)s match here.", "Reached %(count)s matches here.", count)
            case Kind.FIRST_WIN:
                text = _("Won for the first time in this competition.")
        return text % {"count": count}


def awards_in(competition: Competition, visible: QuerySet[Competition]) -> QuerySet[Award]:
    """Newest first. One for a match that only counts here is for those who may see that match's competition."""
    found = _standing().filter(competition=competition).order_by(*NEWEST_FIRST)
    is_shown = Q(source=None) | Q(source__in=visible.values("pk")) if competition.linked_counts else Q(source=None)
    return found.filter(is_shown)


def honours(awards: QuerySet[Award], competitions: Iterable[Competition], most: int) -> list[Honour]:
    return gather(awards[: most * ROWS_PER_AWARD], competitions)[:most]


def gather(awards: Iterable[Award], competitions: Iterable[Competition]) -> list[Honour]:
    by_id, found = {each.pk: each for each in competitions}, dict[object, Honour]()
    for award in awards:
        facts = by_id[award.competition_id], Kind(award.kind), award.figure, award.match_id, award.at
        found.setdefault(facts, Honour(*facts, [])).players.append(award.player)
    for each in found.values():
        each.players.sort(key=lambda player: player.key)
    return list(found.values())


def best_first(found: Iterable[Honour]) -> list[Honour]:
    def order(each: Honour) -> tuple[int, int]:
        return list(Kind).index(each.kind), each.figure if each.kind == Kind.UPSET else -each.figure

    return sorted(found, key=order)


def greatest_upsets(awards: QuerySet[Award], competition: Competition, most: int) -> list[Honour]:
    return honours(awards.filter(kind=Kind.UPSET).order_by("figure", "position", "pk"), [competition], most)


def honours_of_match(match: Event, competitions: Collection[Competition], most: int) -> list[Honour]:
    """Pass its own competition, and the ladder that it counts for if the reader may see that."""
    found = _standing().filter(match=match, competition__in=competitions)
    return best_first(honours(found.order_by("pk"), competitions, most))


def latest_honours(competitions: Sequence[Competition], most: int) -> list[Honour]:
    """For their own matches, so that none is told twice. It is one query, with a short walk for each competition."""
    ids = [each.pk for each in competitions]
    return gather(_latest(ids, timezone.now() - NEWS_FOR, range(most * ROWS_PER_AWARD)), competitions)[:most]


@prepared
def _latest(competitions: Collection[int], since: datetime, rows: range) -> QuerySet[Award]:
    recent = Award.objects.filter(source=None, at__gte=since).order_by(*NEWEST_FIRST).values("pk")
    latest = [Q(pk__in=recent.filter(competition=each)[: rows.stop]) for each in competitions]
    return _standing().filter(Q(Q(pk__in=()), *latest, _connector=Q.OR)).order_by(*NEWEST_FIRST)[: rows.stop]


def _standing() -> QuerySet[Award]:
    """A void match loses its awards at once, without waiting for the worker."""
    return Award.objects.filter(Q(match=None) | Q(match__status=Event.Status.FINAL)).select_related("player")
