"""Helps organisers to find players whose accounts cannot see their private competition."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from league.core.models import Competition, Player
from league.core.models.player import stand_ins
from league.core.queries.permissions import is_vouched_for, takes_part, with_teams


def outsiders(competition: Competition) -> QuerySet[Player]:
    """Players with an account who are not in it, and might see it once they or their team were."""
    return _uninvited(competition).exclude(_in_person_or_team(plays_lately(competition)))


def kept_out(competition: Competition) -> QuerySet[Player]:
    """Players who are in it and have an account, which cannot see it because none of its staff vouched for them."""
    plays = takes_part(competition=competition, player=OuterRef("pk"))
    entered = _uninvited(competition).filter(_in_person_or_team(plays), pk__in=in_doubt().values("pk"))
    return entered.exclude(_is_admitted(competition))


def admitted(competition: Competition) -> QuerySet[Player]:
    """Players with an account that sees it, or would if it were private, because they play in it."""
    return Player.objects.filter(_is_admitted(competition), user__isnull=False)


def played_lately_by(player: Player) -> QuerySet[Competition]:
    """The competitions that they play in, in person or in a team, and the seasons that follow those."""
    selves = with_teams(player)
    this, last = (takes_part(competition=OuterRef(name), player__in=selves) for name in ("pk", "predecessor"))
    return Competition.objects.filter(this | last)


def in_doubt() -> QuerySet[Player]:
    """Players whose account might be kept out of some competition. There are few, and an index finds them."""
    doubtful = Player.objects.filter(vouched_everywhere=False).values("pk")
    members = Player.members.through.objects.filter(from_player__in=doubtful).values("to_player")
    return Player.objects.filter(pk__in=doubtful.union(members), user__is_active=True)


def _uninvited(competition: Competition) -> QuerySet[Player]:
    if competition.is_public:
        return Player.objects.none()
    is_let_in = Q(user__in=competition.guests.values("pk")) | Q(user__in=competition.organisers.values("pk"))
    return Player.objects.filter(user__is_superuser=False).exclude(is_let_in | Q(user__in=stand_ins()))


def _is_admitted(competition: Competition) -> Q:
    vouched = is_vouched_for(competition)
    return vouched & _in_person_or_team(vouched & plays_lately(competition))


def plays_lately(competition: Competition) -> Q:
    return takes_part(competition__in=[competition.pk, competition.predecessor_id], player=OuterRef("pk"))


def _in_person_or_team(condition: Q) -> Q:
    return condition | Q(Exists(Player.objects.filter(condition, members=OuterRef("pk"))))
