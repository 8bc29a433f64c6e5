"""What an organiser may see and change of the things that competitions share. A site administrator may do it all."""

from collections.abc import Callable, Collection, Iterable

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from league.core.models import Competition, Discipline, Event, Participant, Player, Standing, StartingRating
from league.core.queries.permissions import Visitor, managed_competitions, takes_part, visible_competitions, with_teams
from league.core.queries.two_factor import is_administrator, is_held_back
from league.infra.db.prepared import prepared


def is_organiser(user: object) -> bool:
    """Whether the user organises any competition, or has `is_staff` and so may create their first."""
    if not isinstance(user, User) or not user.is_active:
        return False
    return (user.is_superuser or user.is_staff or user.organised_competitions.exists()) and not is_held_back(user)


def known_players(user: User, model: type[Player] = Player) -> QuerySet[Player]:
    """Players and teams, less those who appear only in competitions that the user cannot see."""
    if is_administrator(user):
        return model.objects.filter(alias_of=None)
    return players_known_from(visible_competitions(user), user, model)


def players_known_from(
    competitions: QuerySet[Competition], user: User | None, model: type[Player] = Player
) -> QuerySet[Player]:
    """Those who appear in one of these competitions or in none at all, and the user's own player."""
    # Read first: as a subquery this would be repeated many times, and take longer to compile than to run.
    seen = list(competitions.values_list("pk", flat=True))
    return players_known_in(seen if Competition.objects.exclude(pk__in=seen).exists() else None, user, model)


def players_known_in(seen: Collection[int] | None, user: User | None, model: type[Player] = Player) -> QuerySet[Player]:
    """The same, given the competitions' ids. `None` is all of them."""
    if seen is None:
        return model.objects.filter(alias_of=None)
    known = is_listed_in(seen) | _appears_in(seen) | ~_appears_in() | (Q(user=user) if user else Q())
    hidden_member = Exists(Player.objects.filter(~known, teams=OuterRef("pk")))
    return model.objects.filter(known, Q(is_team=False) | ~hidden_member, alias_of=None)


def is_listed_in(competitions: Iterable[Competition | int]) -> Q:
    """A cheap check that is true of nearly everyone who takes part. Try it before the slower ones."""
    return Q(Exists(Standing.objects.filter(player=OuterRef("pk"), competition__in=competitions)))


def known_entrants(user: User, competition: Competition) -> QuerySet[Player]:
    """Players or teams, whichever the competition rates."""
    return known_players(user).filter(is_team=competition.ruleset.rates_teams)


def known_among(competition: Competition, ids: Collection[int], known: Callable[[], QuerySet[Player]]) -> set[int]:
    """Those that have played in the competition or are in `known`, which is slow to build and seldom needed."""
    found = set(_having_played(competition.pk, ids))
    if others := set(ids) - found:
        found.update(known().filter(pk__in=others).values_list("pk", flat=True))
    return found


def has_played_in(competition: int) -> Exists:
    return Exists(Participant.objects.filter(competition=competition, player=OuterRef("pk")))


@prepared
def _having_played(competition: int, ids: Collection[int]) -> QuerySet[Player, int]:
    return Player.objects.filter(has_played_in(competition), pk__in=ids).values_list("pk", flat=True)


def may_change_player(user: User, player: Player) -> bool:
    return user.is_superuser or not plays_in(player, _of_others(user))


def players_in(competitions: QuerySet[Competition]) -> QuerySet[Player]:
    return Player.objects.filter(_appears_in(competitions))


def plays_in(player: Player, competitions: QuerySet[Competition]) -> bool:
    """Look in each competition separately. Starting from the player, PostgreSQL would read all their matches."""
    themselves = with_teams(player)
    return competitions.filter(_is_entered(competition=OuterRef("pk"), player__in=themselves)).exists()


def has_results(player: Player) -> bool:
    """Whether the player has any event other than a day in a queue, which is no result."""
    kind = Subquery(Event.objects.filter(pk=OuterRef("event")).values("kind"))
    return player.participations.alias(kind=kind).exclude(kind=Event.Kind.QUEUE_DAY).exists()


def known_disciplines(user: User) -> QuerySet[Discipline]:
    """The disciplines that the user may see.

    Their names can give away a private competition, so they are hidden too.
    """
    if user.is_superuser:
        return Discipline.objects.all()
    using = Competition.objects.filter(discipline=OuterRef("pk"))
    return Discipline.objects.filter(
        Exists(visible_competitions(user).filter(discipline=OuterRef("pk"))) | ~Exists(using)
    )


def may_change_discipline(user: User, discipline: Discipline) -> bool:
    return user.is_superuser or not _of_others(user).filter(discipline=discipline).exists()


def running_competitions(user: Visitor) -> QuerySet[Competition]:
    """The open ones that the user runs, newest first."""
    return managed_competitions(user).filter(status=Competition.Status.OPEN).order_by("-pk")


def running_ladders(user: Visitor) -> QuerySet[Competition]:
    return running_competitions(user).filter(mode=Competition.Mode.RANKED)


def current_competition(user: User) -> Competition | None:
    """The one that a list shows until another is chosen: the newest that is open, or else the newest."""
    return (
        managed_competitions(user).alias(running=Q(status=Competition.Status.OPEN)).order_by("-running", "-pk").first()
    )


def _of_others(user: User) -> QuerySet[Competition]:
    return Competition.objects.exclude(pk__in=managed_competitions(user))


def _appears_in(competitions: Iterable[Competition | int] | None = None) -> Q:
    """Filter for players who appear in the competitions (by default, any), in person or on a team's roster."""
    mine = {"player": OuterRef("pk")} | ({} if competitions is None else {"competition__in": competitions})
    entered = _is_entered(**mine)
    return entered | Q(Exists(Player.objects.filter(entered, members=OuterRef("pk"))))


def _is_entered(**lookups: object) -> Q:
    return takes_part(**lookups) | Q(Exists(StartingRating.objects.filter(**lookups)))
