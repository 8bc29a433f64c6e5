"""What both kinds of export are made from."""

from django.db.models import Exists, OuterRef, QuerySet

from league.models import Competition, Event, Player, Ruling, StartingRating
from league.queries.access import takes_part
from league.queries.history import in_order


def exported_history(competition: Competition) -> QuerySet[Event]:
    return in_order(competition).exclude(status=Event.Status.REMOVED)


def exported_entrants(competition: Competition) -> QuerySet[Player]:
    theirs = {"competition": competition, "player": OuterRef("pk")}
    entered = (
        takes_part(**theirs) | Exists(StartingRating.objects.filter(**theirs)) | Exists(Ruling.objects.filter(**theirs))
    )
    return Player.objects.filter(entered).select_related("alias_of").order_by("pk")
