"""What a phone needs in order to take a result with no signal. It is only what the ordinary form would offer."""

from django.db.models import Case, OuterRef, When

from league.core.models import Competition, Player
from league.core.queries.permissions import takes_part
from league.reporting.queries.opponents import Recent
from league.reporting.queries.reporters import Reporter
from ratings.events import players_of

MOST_COMPETITIONS = 6
MOST_NAMES = 200


def likely_competitions(reporter: Reporter) -> list[Competition]:
    """Those that they play in or played in last season come first, and then the newest."""
    plays = takes_part(competition=OuterRef("pk"), player__in=reporter.selves)
    played = takes_part(competition=OuterRef("predecessor"), player__in=reporter.selves)
    found = reporter.visible.filter(status=Competition.Status.OPEN)
    if reporter.selves:
        found = found.order_by(Case(When(plays | played, then=0), default=1), "-pk")
    return [each for each in found[:MOST_COMPETITIONS] if reporter.may_report_in(each)]


def likely_players(competition: Competition, reporter: Reporter, recent: Recent) -> list[Player]:
    """By name. If there are too many, those who played lately are kept, and then those in the standings."""
    known = reporter.known_entrants(competition).filter(retired=False).only("name", "key")
    lately = [pk for sides in recent.own + recent.anyones for pk in players_of(sides)]
    listed = competition.standings.values_list("player", flat=True)[:MOST_NAMES]
    ids = list(dict.fromkeys([*reporter.selves, *lately, *listed]))[:MOST_NAMES]
    players = [*known.filter(pk__in=ids), *known.exclude(pk__in=ids).order_by("-pk")[: MOST_NAMES - len(ids)]]
    return sorted(players, key=lambda player: player.key)
