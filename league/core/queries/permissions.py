"""Who may see and who may run a competition. Every view, endpoint and admin page starts from one of these."""

from collections.abc import Collection
from typing import Any, NamedTuple

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import IsNull

from league.core.models import Competition, Participant, Player
from league.core.models.competition import OlderViewLink
from league.core.queries.kinds import all_kinds
from league.core.queries.two_factor import has_powers, held_back
from league.infra.db.prepared import prepared
from league.infra.text import hashed

Visitor = User | AnonymousUser


class Rights(NamedTuple):
    sees: bool
    runs: bool


def takes_part(**lookups: object) -> Q:
    """Whether a player is in one of a competition's events, or in its field."""
    # Avoid EXISTS, which PostgreSQL may answer by hashing every match. This form forces an index look-up.
    first = Subquery(Participant.objects.filter(**lookups).values("side")[:1])
    entered = (Exists(kind.entrants().filter(**lookups)) for kind in all_kinds())
    return Q(IsNull(first, False), *entered, _connector=Q.OR)


def selves_query(user: User) -> QuerySet[Player, Any]:
    """The ids of the user's own player and of their teams, as a subquery."""
    teams = Player.members.through.objects.filter(to_player__user=user).values("from_player")
    return Player.objects.filter(user=user).values("pk").union(teams, all=True)


def managed_competitions(user: Visitor) -> QuerySet[Competition]:
    if not isinstance(user, User) or not user.is_active:
        return Competition.objects.none()
    if user.is_superuser:
        return Competition.objects.filter(has_powers(user))
    return Competition.objects.filter(_lists(user, Competition.organisers), has_powers(user))


def opened_by(view_tokens: Collection[str]) -> Q:
    """A filter for the competitions that any of these view links opens."""
    if not view_tokens:
        return Q(pk__in=())
    older = OlderViewLink.objects.filter(token__in=view_tokens)
    return Q(view_token__in=view_tokens) | Q(pk__in=older.values("competition"))


def visible_competitions(user: Visitor, view_tokens: Collection[str] = ()) -> QuerySet[Competition]:
    """Drafts are for their staff alone. `view_tokens` are the view links that this visitor has followed."""
    admitted = Q(visibility=Competition.Visibility.PUBLIC) | opened_by(view_tokens)
    if not isinstance(user, User) or not user.is_active:
        return Competition.objects.filter(admitted).exclude(status=Competition.Status.DRAFT)
    runs = has_powers(user) if user.is_superuser else _lists(user, Competition.organisers) & has_powers(user)
    if not runs:
        # An empty filter: a site administrator, on a site that asks no more of them.
        return Competition.objects.all()
    admitted |= _lists(user, Competition.guests) | _is_entrant(user)
    is_open_to_them = admitted & ~Q(status=Competition.Status.DRAFT)
    return Competition.objects.filter(is_open_to_them | runs)


def can_see(user: Visitor, competition: Competition, view_tokens: Collection[str] = ()) -> bool:
    return bool(_visible_id(user, view_tokens, competition.pk))


@prepared
def _visible_id(user: Visitor, view_tokens: Collection[str], pk: int) -> QuerySet[Competition, Any]:
    return visible_competitions(user, view_tokens).filter(pk=pk).values_list("pk")


@prepared
def visibility_by_id(user: Visitor, view_tokens: Collection[str]) -> QuerySet[Competition, Any]:
    """Every competition's id, and whether it is one of `visible_competitions`."""
    is_visible = Q(pk__in=visible_competitions(user, view_tokens).values("pk"))
    return Competition.objects.annotate(is_visible=is_visible).order_by().values_list("pk", "is_visible")


def is_vouched_for(competition: Any) -> Q:
    """A filter for players and teams whose identity one of the competition's organisers has confirmed."""
    organising = Competition.organisers.through.objects.filter(competition=competition, user=OuterRef("vouched_by"))
    return Q(vouched_everywhere=True) | Q(Exists(organising))


def _lists(user: User, people: Any) -> Q:
    return Q(pk__in=people.through.objects.filter(user=user).values("competition"))


def _is_entrant(user: User) -> Q:
    """Filter for competitions that the user plays in. Names are only typed, so an organiser must vouch for theirs."""
    this, last = OuterRef(OuterRef("pk")), OuterRef(OuterRef("predecessor"))
    vouched = Player.objects.filter(is_vouched_for(this))
    # Nobody has a match in a new season yet, and last season's players must be able to report the first.
    plays = takes_part(competition=this, player=OuterRef("pk")) | takes_part(competition=last, player=OuterRef("pk"))
    return Q(Exists(vouched.filter(user=user)), Exists(vouched.filter(plays, pk__in=selves_query(user))))


def with_teams(player: Player) -> list[int]:
    """The ids of the player, first, and of their teams."""
    return [player.pk, *player.teams.values_list("pk", flat=True)]


def selves_of(user: Visitor) -> list[int]:
    """The user's own player, and then the teams whose rosters they are on."""
    if not isinstance(user, User) or not user.is_active:
        return []
    return list(dict.fromkeys(pk for row in _player_and_teams(user.pk) for pk in row if pk))


@prepared
def _player_and_teams(user: int) -> QuerySet[Player, Any]:
    return Player.objects.filter(user=user).order_by("teams").values_list("pk", "teams")


def is_staff_of(user: Visitor, competition: Competition) -> bool:
    return bool(_managed_id(user, competition.pk))


@prepared
def _managed_id(user: Visitor, pk: int) -> QuerySet[Competition, Any]:
    return managed_competitions(user).filter(pk=pk).values_list("pk")


def rights_in(user: Visitor, competition: Competition) -> Rights:
    """`can_see` and `is_staff_of` in one query."""
    found = _whether_managed(user, competition.pk)
    return Rights(bool(found), any(found))


@prepared
def _whether_managed(user: Visitor, pk: int) -> QuerySet[Competition, Any]:
    visible = visible_competitions(user).filter(pk=pk)
    return visible.values_list(Exists(managed_competitions(user).filter(pk=pk)), flat=True)


def player_of(user: Visitor) -> Player | None:
    return _own_player.first(user.pk) if isinstance(user, User) else None


@prepared
def _own_player(user: int) -> QuerySet[Player]:
    return Player.objects.filter(user=user, is_team=False)


def behind_link(token: str) -> QuerySet[Competition]:
    """What a view link opens: a run of seasons and their play-offs, oldest first and without drafts."""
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
        stages = (Q(pk__in=ids) for kind in all_kinds() for ids in kind.other_stages(found))
        joined = Q(Q(predecessor__in=found), Q(successors__in=found), *stages, _connector=Q.OR)
        if not (more := set(among.filter(joined).values_list("pk", flat=True)) - found):
            return found
        found |= more


def holder_of(secret: str) -> User | None:
    """The user whose API token this is. A token is long and random, so its hash needs no salt and need not be slow."""
    return _holder.first(hashed(secret))


@prepared
def _holder(token_hash: str) -> QuerySet[User]:
    return User.objects.filter(~held_back(), api_tokens__token_hash=token_hash, is_active=True)


def token_works(secret: str) -> bool:
    return holder_of(secret) is not None
