"""What one person has on: their matches, what waits for them, their places, and their opponents' contact details."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from league.arrangements.models import Contact, Preferences
from league.arrangements.queries.plans import Plan, plans_of, unrated
from league.core import hooks
from league.core.models import Competition, Player
from league.core.queries.competitions import cached_by_revision
from league.core.queries.kinds import all_kinds
from league.core.queries.permissions import can_see, selves_of, selves_query, takes_part, visible_competitions
from league.core.queries.plans import Errand
from league.core.queries.standings import standings_of

MOST_PLACES = 12


class Agenda(NamedTuple):
    selves: Sequence[int]
    competitions: Mapping[int, Competition]
    plans: list[Plan]
    errands: list[Errand]


class Place(NamedTuple):
    competition: Competition
    rank: int | None = None
    figure: float | None = None
    """The rating, or the points."""


def running(competitions: QuerySet[Competition]) -> dict[int, Competition]:
    return {each.pk: each for each in competitions.exclude(status=Competition.Status.FINISHED)}


def agenda(user: User | None, selves: Sequence[int], among: QuerySet[Competition]) -> Agenda:
    competitions = running(among) if selves else {}
    errands = (
        [each for found in hooks.errands_of(user, selves, list(competitions)) for each in found] if competitions else []
    )
    errands.sort(key=lambda each: (each.due_at is None, each.due_at))
    return Agenda(selves, competitions, plans_of(selves, competitions), errands)


def agenda_of(user: User) -> Agenda:
    return agenda(user, selves_of(user), visible_competitions(user))


def has_fixtures(user: User) -> Exists:
    """Whether the user is in the field of a competition that is under way. An office's ladder has no field."""
    theirs = {"competition": OuterRef("pk"), "player__in": selves_query(user)}
    is_entered = Q(*(Exists(kind.entrants().filter(**theirs)) for kind in all_kinds()), _connector=Q.OR)
    return Exists(unrated(visible_competitions(user)).filter(is_entered, status=Competition.Status.OPEN))


def playing_in(selves: Collection[int], among: QuerySet[Competition]) -> list[Competition]:
    """The open competitions that they take part in, the newest first."""
    theirs = among.filter(takes_part(competition=OuterRef("pk"), player__in=selves), status=Competition.Status.OPEN)
    return list(theirs.order_by("-opened_at", "-pk")[:MOST_PLACES])


def place_in(competition: Competition, selves: Sequence[int]) -> Place:
    """A knockout has no places until it is over."""
    if competition.mode == Competition.Mode.KNOCKOUT:
        return Place(competition)
    return Place(
        competition, *cached_by_revision(competition, partial(_standing, competition, selves), "place", *selves)
    )


def _standing(competition: Competition, selves: Sequence[int]) -> tuple[int | None, float | None]:
    rows = standings_of(competition).of(selves).values()
    row = min(rows, key=lambda each: (each.rank is None, each.rank), default=None)
    return (row.rank, row.rating if competition.ruleset.has_figure else None) if row else (None, None)


def people_in(entrants: Collection[int]) -> dict[int, list[Player]]:
    """For each entrant, the player or the team's members, with their accounts."""
    people = Player.objects.select_related("user__preferences").order_by("key")
    found = defaultdict(list, {each.pk: [each] for each in people.filter(pk__in=entrants, is_team=False)})
    for member in people.filter(teams__in=entrants).annotate(team=F("teams")):
        found[member.team].append(member)
    return found


def opponents_contacts(plan: Plan) -> list[Contact]:
    """Only the page that arranges a match may show these. Nobody shares through a competition that they cannot see."""
    if not plan.is_waiting:
        return []
    opponents = [each.pk for each in plan.opponents]
    people = Player.objects.filter(Q(pk__in=opponents) | Q(teams__in=opponents)).exclude(pk__in=plan.selves)
    shared = Contact.objects.filter(player__in=people, player__user=F("user"), user__is_active=True)
    return [each for each in shared.select_related("player", "user") if can_see(each.user, plan.competition)]


def own_contact(user: User) -> Contact | None:
    return Contact.objects.filter(user=user, player__user=user).first()


def preferences_of(user: User) -> Preferences:
    return getattr(user, "preferences", None) or Preferences(user_id=user.pk)
