"""What a phone needs in order to take a result with no signal. It is only what the ordinary form would offer."""

from django.db.models import OuterRef

from league.core.models import Competition, Player
from league.core.queries.permissions import takes_part
from league.reporting.queries.opponents import Recent
from league.reporting.queries.reporters import Reporter
from ratings.events import players_of

MOST_COMPETITIONS, ENOUGH_COMPETITIONS = 12, 4
MOST_NAMES = 200


def likely_competitions(reporter: Reporter) -> list[Competition]:
    """Those that they play in or played in last season. A newcomer or an organiser gets the newest others too."""
    plays = takes_part(competition=OuterRef("pk"), player__in=reporter.selves)
    played = takes_part(competition=OuterRef("predecessor"), player__in=reporter.selves)
    found = reporter.visible.filter(status=Competition.Status.OPEN).order_by("-pk")
    own = list(found.filter(plays | played)[:MOST_COMPETITIONS]) if reporter.selves else []
    others = found.exclude(pk__in=[each.pk for each in own])[: max(0, ENOUGH_COMPETITIONS - len(own))]
    return [each for each in [*own, *others] if reporter.may_report_in(each)]


def likely_players(competition: Competition, reporter: Reporter, recent: Recent) -> list[Player]:
    """By name. If there are too many, those who played lately are kept, and then those in the standings."""
    known = reporter.known_entrants(competition).filter(retired=False).only("name", "key")
    lately = [pk for sides in recent.own + recent.anyones for pk in players_of(sides)]
    listed = competition.standings.values_list("player", flat=True)[:MOST_NAMES]
    ids = list(dict.fromkeys([*reporter.selves, *lately, *listed]))[:MOST_NAMES]
    players = [*known.filter(pk__in=ids), *known.exclude(pk__in=ids).order_by("-pk")[: MOST_NAMES - len(ids)]]
    return sorted(players, key=lambda player: player.key)
