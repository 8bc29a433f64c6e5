"""Players' latest results."""

from collections.abc import Collection, Sequence
from datetime import datetime

from django.db.models import OuterRef, Subquery

from league.models import Competition, Event, Participant, Player
from league.rules.unrated import verdicts
from ratings.events import Side

FORM_LENGTH = 5


def recent_form(
    competition: Competition,
    players: Collection[int],
    until: datetime | None = None,
    statuses: Collection[str] = (Event.Status.FINAL,),
) -> dict[int, list[float]]:
    """Each player's last few results, oldest first. Every one is a short walk down the participant index."""
    played = Participant.objects.filter(
        competition=competition, player=OuterRef("pk"), event__kind=Event.Kind.MATCH, event__status__in=statuses
    )
    latest = (played.filter(at__lte=until) if until else played).order_by("-at", "-event_id").values("event__sides")
    columns = [Subquery(latest[back : back + 1]) for back in reversed(range(FORM_LENGTH))]
    return {
        player: [result_for(player, sides) for sides in matches if sides]
        for player, *matches in Player.objects.filter(pk__in=players).values_list("pk", *columns)
    }


def side_of(player: int, sides: Sequence[Side]) -> Side:
    return next(side for side in sides if player in side.players)


def result_for(player: int, sides: Sequence[Side]) -> float:
    return verdicts(sides)[sides.index(side_of(player, sides))]
