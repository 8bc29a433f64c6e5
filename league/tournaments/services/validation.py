"""Whether a league or a knockout can take a result, or new rules."""

from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import Func, Q, QuerySet, Subquery
from django.utils.translation import gettext as _

from league.core.models import Competition, Event, Match, Player
from league.core.rules.results import is_double_forfeit
from league.core.rules.ruleset import Outcome, Ruleset
from league.core.services.fixtures import as_scheduled
from league.infra.db.prepared import prepared
from league.tournaments.labels import SETTINGS
from league.tournaments.models import Fixture, Ruling, Total
from league.tournaments.queries.open_fixtures import count_places, open_fixtures, takes_only_fixtures
from league.tournaments.queries.state import Tournament
from league.tournaments.rules.fixtures import format_of
from league.tournaments.rules.formats import KnockoutSettings
from league.tournaments.rules.formats.bracket_shape import build_nodes
from league.tournaments.rules.formats.field import check_series
from league.tournaments.rules.tables import Caps, LeagueSettings
from ratings.errors import Refused
from ratings.events import Side, players_of
from ratings.translation import grouped

FIXED_BY_THE_DRAW = ("fixtures", "legs", "groups", "box_size", "elimination")
# A table is sorted afresh after each result, and a past table or a tie-break may have to read most of the matches.
MAX_MATCHES, MAX_PLAYERS = 100_000, 10_000
PLAYED = (Event.Status.FINAL, *Event.UNSETTLED)


def fixture_for(competition: Competition, sides: Sequence[Side]) -> Match | None:
    """The next fixture between these sides, preferring one with the same side at home."""
    if not competition.is_tournament or not (players := players_of(sides)):
        return None
    waiting = _waiting(competition, players[0], competition.ruleset.needs_a_draw)
    wanted = _line_ups(sides)
    same = [each for each in waiting if {*_line_ups(each.sides)} == {*wanted}]
    return min(same, key=lambda each: _line_ups(each.sides) != wanted, default=None)


@prepared
def _waiting(competition: Competition, player: int, has_draw: bool) -> QuerySet[Match]:
    # Free play has few fixtures and long histories. With a draw it is the other way round.
    if has_draw:
        theirs = {"participants__competition": competition, "participants__player": player}
        waiting = Match.objects.filter(status=Event.Status.SCHEDULED, **theirs)
    else:
        waiting = open_fixtures(competition, [player])
    return waiting.order_by("fixture__round", "at", "pk")


def check_match(match: Match, was: Match | None) -> None:
    """Check a new or changed result, and put its sides in their fixture's order."""
    competition = match.competition
    if not competition.is_tournament:
        return
    fixture = Fixture.objects.filter(event=match.pk).first() if was else None
    if was and fixture and (fixture.round or fixture.node):
        match.sides = tuple(as_scheduled(was.sides, match.sides))
    elif not was:
        require_free_play(competition)
        require_room(competition, 1, match.player_ids)
    if format_of(competition.ruleset).scores_are_points and not all(map(_has_points, match.sides)):
        raise Refused(_("At a club night, give the points that each side scored, without sets."))
    if fixture and fixture.node:
        outcome = competition.ruleset.outcome(match.outcome_id or 0)
        _check_tie(match.sides, outcome, _best_of(competition, fixture.node))
    else:
        caps_so_far(competition, match.player_ids, leaving_out=match.pk).add(match.sides)
    if not was or was.is_scheduled:
        require_still_in(competition, match.sides, fixture.round if fixture else 0)


def check_in_knockout(tournament: Tournament, node: str, sides: Sequence[Side], outcome: int) -> None:
    _check_tie(sides, tournament.ruleset.outcome(outcome), tournament.nodes[node].best_of)


def require_room(competition: Competition, matches: int, players: Collection[int] = ()) -> None:
    """Refuse if adding this many matches, played or scheduled, among these players would make the league too large."""
    pending, rows = _sizes.first(competition.pk) or (0, 0)
    if competition.match_count + pending + matches > MAX_MATCHES:
        message = _("A league can have up to %(limit)s matches. Start a new season, or use a ladder.")
        raise Refused(message % {"limit": grouped(MAX_MATCHES)})
    # Counting rows is quick, and never gives too few.
    may_be_full = rows + len(players) > MAX_PLAYERS
    if may_be_full and len({*competition.totals.values_list("player", flat=True), *players}) > MAX_PLAYERS:
        message = _("A league can have up to %(limit)s players. Split it, or use a ladder.")
        raise Refused(message % {"limit": grouped(MAX_PLAYERS)})


@prepared
def _sizes(competition: int) -> QuerySet[Competition, Any]:
    """How many matches are pending, and how many totals there are."""
    pending = Event.objects.filter(Event.pending(Event.Status.SCHEDULED, *Event.UNSETTLED), competition=competition)
    both = pending, Total.objects.filter(competition=competition)
    counts = (Subquery(rows.order_by().values(count=Func(1, function="COUNT"))) for rows in both)
    return Competition.objects.filter(pk=competition).values_list(*counts)


@prepared
def _ruled_out(competition: int, players: Collection[int], round: int) -> QuerySet[Ruling]:
    away = Q(kind__in=Ruling.WITHDRAWALS) | Q(kind=Ruling.Kind.ABSENT, number=round)
    return Ruling.objects.filter(away, competition=competition, player__in=players).order_by("pk")


def require_still_in(competition: Competition, sides: Sequence[Side], round: int = 0) -> None:
    if ruling := _ruled_out.first(competition.pk, players_of(sides), round):
        absent = _("%(name)s is marked absent from round %(round)s. Take that back first.")
        message = absent if ruling.kind == Ruling.Kind.ABSENT else _("%(name)s has withdrawn.")
        raise Refused(message % {"name": ruling.player, "round": round})


def check_new_rules(competition: Competition, ruleset: Ruleset) -> None:
    if not competition.is_tournament:
        return
    tournament = Tournament(competition, ruleset=ruleset)
    for name in FIXED_BY_THE_DRAW:
        if tournament.is_drawn and ruleset.all_settings.get(name) != competition.ruleset.all_settings.get(name):
            raise Refused(_("“%(setting)s” is fixed once the draw is published.") % {"setting": SETTINGS[name].name})
    caps = None if tournament.is_knockout else Caps(LeagueSettings.of(ruleset), _Names())
    if caps and not caps.limits:
        return
    played = Match.objects.filter(competition=competition, status__in=PLAYED).order_by("at", "pk")
    for pk, sides, outcome, node in played.values_list("pk", "sides", "outcome_id", "fixture__node"):
        try:
            if caps:
                caps.add(sides)
            elif node in tournament.nodes:
                check_in_knockout(tournament, node, sides, outcome)
        except Refused as refusal:
            message = _("Match %(id)s would no longer be valid. %(why)s")
            raise Refused(message % {"id": pk, "why": refusal}) from None


def caps_so_far(competition: Competition, players: Sequence[int], leaving_out: int | None = None) -> Caps:
    """How much of the caps these players have used. Nothing is read if there are none."""
    caps = Caps(LeagueSettings.of(competition.ruleset), _Names())
    if caps.limits:
        theirs = Match.objects.filter(
            status__in=PLAYED, participants__competition=competition, participants__player__in=players
        )
        caps.count(sides for pk, sides in theirs.values_list("pk", "sides").distinct() if pk != leaving_out)
    return caps


class _Names(dict[int, str]):
    """Loads players' names lazily, because only a refusal needs them."""

    def __missing__(self, pk: int) -> str:
        return Player.objects.filter(pk=pk).values_list("name", flat=True).first() or str(pk)


def require_free_play(competition: Competition) -> None:
    if not takes_only_fixtures(competition):
        return
    if Tournament(competition).is_drawn:
        raise Refused(_("These sides have no fixture that is waiting for a result."))
    raise Refused(_("Publish the draw of %(name)s before entering results.") % {"name": competition})


def _check_tie(sides: Sequence[Side], outcome: Outcome, best_of: int) -> None:
    """Check a knockout result. A forfeit or a retirement can end it at any score."""
    if not is_double_forfeit(sides):
        winner, loser = sorted(sides, key=lambda side: side.place)
        check_series(winner, loser, best_of if outcome.is_played_out else 1)


def _has_points(side: Side) -> bool:
    return side.score is not None and not (side.details and side.details.sets)


def _best_of(competition: Competition, node: str) -> int:
    nodes = build_nodes(count_places(competition), KnockoutSettings.of(competition.ruleset))
    return next(each.best_of for each in nodes if each.id == node)


def _line_ups(sides: Sequence[Side]) -> list[frozenset[int]]:
    return [frozenset(side.players) for side in sides]
