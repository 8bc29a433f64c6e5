"""Who goes through from one competition to another, and whether a knockout still agrees with its groups."""

from collections.abc import Sequence
from functools import cmp_to_key
from math import isclose
from typing import NamedTuple

from django.db.models import Q
from django.utils.text import get_text_list
from django.utils.translation import gettext as _

from league.core.models import Competition, Player
from league.core.queries.calendar import day_of
from league.core.queries.competitions import cached_by_revision
from league.core.queries.permissions import Visitor, managed_competitions, visible_competitions
from league.core.queries.rows import knows_deviation, shown_moment
from league.core.queries.standings import standings_of
from league.core.queries.states import current_states
from league.infra.text import hashed
from league.tournaments.models import PlayOff
from league.tournaments.queries.games import Knockout
from league.tournaments.queries.open_fixtures import is_played_out
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.tables import tables_of
from league.tournaments.rules.formats import KnockoutSettings, seed_from_tables
from league.tournaments.rules.formats.seeding import level_at_the_cut
from ratings.errors import Refused


class Seeding(NamedTuple):
    field: list[int]
    warnings: Sequence[str] = ()
    source: Competition | None = None
    """The league whose best these are."""
    ladder: Competition | None = None
    """The ladder whose order this is."""


class Drift(NamedTuple):
    """How a knockout would change if it were seeded from its league again."""

    play_off: PlayOff
    field: list[int]
    joining: list[Player]
    leaving: list[Player]

    @property
    def news(self) -> str:
        facts: dict[str, object] = {"source": self.play_off.source, "bracket": self.play_off.bracket}
        if not self.joining:
            return _("The places in %(source)s now give %(bracket)s different seeds.") % facts
        facts |= {"joining": _listed(self.joining), "leaving": _listed(self.leaving)}
        return _("The places in %(source)s now put %(joining)s into %(bracket)s, instead of %(leaving)s.") % facts

    @property
    def digest(self) -> str:
        return hashed(repr(self.field))

    def undone(self) -> list[int]:
        """The matches with a result whose entrants would no longer meet there. Seeding again ends any replacements."""
        now = Tournament(self.play_off.bracket)
        withdrawn = [pk for pk in now.withdrawals if pk not in now.stand_ins]
        after = Knockout(self.field, KnockoutSettings.of(now.ruleset), now.games, now.counts, withdrawn, {})
        return [game.id for game in after.undone]


def seed_from(source: Competition, named: Sequence[int] = (), count: int | None = None) -> Seeding:
    """Those `named` in the order of another competition's standings or, with none named, its best `count`."""
    if source.mode == Competition.Mode.LEAGUE and not named:
        return _qualifiers(Tournament(source), count)
    return _in_order_of(source, named, count)._replace(ladder=source if source.is_rated else None)


def _in_order_of(source: Competition, named: Sequence[int], count: int | None) -> Seeding:
    if named and knows_deviation(source.ruleset.engine):
        return Seeding(_favourites_first(source, named)[:count])
    rows = sorted(standings_of(source), key=lambda row: (row.rank is None, row.rank))
    if named:
        positions = {row.player.pk: position for position, row in enumerate(rows)}
        return Seeding(sorted(named, key=lambda pk: positions.get(pk, len(positions)))[:count])
    rows = [row for row in rows if not row.player.retired]
    cut = count or len(rows)
    if cut > len(rows) or not rows:
        raise Refused(_("Only %(count)s have a place in %(name)s.") % {"count": len(rows), "name": source})
    last = rows[cut - 1].rank
    level = [row.player for row in rows if row.rank == last] if rows[cut:] and rows[cut].rank == last else []
    return Seeding([row.player.pk for row in rows[:cut]], [_level(level)] if level else [])


def play_off_of(competition: Competition) -> PlayOff | None:
    """The latest link between groups and play-offs that this competition is part of, on either side."""
    either = PlayOff.objects.filter(Q(bracket=competition) | Q(source=competition))
    return either.filter(bracket__mode=Competition.Mode.KNOCKOUT).select_related("bracket", "source").last()


def other_stage(competition: Competition) -> Competition | None:
    """The linked groups or drawn play-offs. Pages are shared, so a public competition never reveals a private one."""
    if not (play_off := play_off_of(competition)) or not play_off.bracket.entrants.exclude(group=None).exists():
        return None
    other = play_off.source if play_off.bracket == competition else play_off.bracket
    return other if other.is_public or not competition.is_public else None


def has_other_stage(competition: Competition) -> bool:
    return cached_by_revision(competition, lambda: bool(other_stage(competition)), "has other stage")


def drift_of(play_off: PlayOff) -> Drift | None:
    """How the play-offs differ from their groups. `None` if they agree, it is too late, or the update was declined."""
    bracket, source = play_off.bracket, play_off.source
    now = Tournament(bracket).seeds

    def due() -> list[int]:
        try:
            return seed_from_tables(tables_of(Tournament(source)), len(now))
        except Refused:
            return []

    field = [] if bracket.is_finished else cached_by_revision(source, due, "qualifiers", len(now))
    if not field or field == now:
        return None
    movers = Player.objects.filter(pk__in={*field} ^ {*now}).order_by("key")
    joining, leaving = ([each for each in movers if each.pk in ids] for ids in (field, now))
    drift = Drift(play_off, field, joining, leaving)
    return None if drift.digest == play_off.declined else drift


def drifts_for(user: Visitor, competition: Competition | None = None) -> list[Drift]:
    """The out-of-date play-offs that this organiser can update: all of them, or those of one competition."""
    running = managed_competitions(user).filter(mode=Competition.Mode.KNOCKOUT, finished_at=None)
    theirs = PlayOff.objects.filter(bracket__in=running, source__in=visible_competitions(user))
    if competition:
        theirs = theirs.filter(Q(bracket=competition) | Q(source=competition))
    return list(filter(None, map(drift_of, theirs.select_related("bracket", "source"))))


def _favourites_first(ladder: Competition, named: Sequence[int]) -> list[int]:
    """Each is expected to beat those after them. A system that weighs its doubts can seed those who have no rank."""
    system, day = ladder.ruleset.engine, day_of(shown_moment(ladder))
    states = current_states(ladder, named)

    def compare(one: int, other: int) -> int:
        win, _draw, loss = system.chances([states[one]], [states[other]], day=day)
        return 0 if isclose(win, loss) else -1 if win > loss else 1

    return sorted(named, key=cmp_to_key(compare))


def _qualifiers(source: Tournament, count: int | None) -> Seeding:
    tables = tables_of(source)
    field = seed_from_tables(tables, count)
    warnings = [_level([source.players[pk] for pk in tie]) for tie in level_at_the_cut(tables, field)]
    if not is_played_out(source.competition):
        warnings.append(_("%(name)s still has matches without a final result.") % {"name": source.competition})
    return Seeding(field, warnings, source.competition)


def _level(players: Sequence[Player]) -> str:
    message = _("%(names)s are level, and not all of them go through. Draw lots, or change the entrants by hand.")
    return message % {"names": _listed(players)}


def _listed(players: Sequence[Player]) -> str:
    return str(get_text_list([player.name for player in players], _("and")))
