"""The boxes that a period's results give the next one, and whether a later correction has changed them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils.translation import gettext as _

from league.core.models import Competition, Player
from league.core.queries.competitions import cached_by_revision, later_seasons
from league.core.queries.links import ladder_of
from league.core.queries.permissions import Visitor, managed_competitions
from league.core.queries.standings import standings_of
from league.infra.text import hashed
from league.tournaments.models import BoxPlace, Entrant, FinalPlace, PlayOff, Ruling, SeedingLadder
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.tables import tables_of, unsplit_ties
from league.tournaments.rules.formats import boxes as rules
from league.tournaments.rules.formats.boxes import has_boxes
from league.tournaments.rules.tables import LeagueSettings, Row

MOST_PERIODS_SHOWN = 12
MOST_NAMED = 6


def newcomers_of(tournament: Tournament) -> list[int]:
    """Those who wait for the next period, in the order in which they joined."""
    joined = dict.fromkeys(each.player_id for each in tournament.rulings_of(Ruling.Kind.NEWCOMER))
    return [pk for pk in joined if pk not in tournament.field]


def inactive_in(tournament: Tournament, tables: Sequence[Sequence[Row]]) -> set[int]:
    """A late entrant may have had no time to play. If nobody played, the period was a break for everyone."""
    rows = [row for table in tables for row in table]
    idle = {row.entrant for row in rows if row.tally.played <= row.tally.forfeited}
    late = {each.player_id for each in tournament.rulings_of(*Ruling.ARRIVALS)}
    return idle - late if len(rows) - len(idle) > 1 else set()


def promoted_from(tournament: Tournament) -> int:
    """Without results, a table's order is only the seeding."""
    return LeagueSettings.of(tournament.ruleset).promoted if tournament.competition.match_count else 0


class Move(NamedTuple):
    player: Player
    was: int | None
    """For this and `box`, the number that people read."""
    place: int | None
    box: int | None
    reason: str
    """A key of `REASONS` in `labels`."""


class NextBoxes:
    """What follows from a period as it stands. `places` hold what else was known when the next one started."""

    def __init__(self, last: Competition, size: int = 0, places: Sequence[BoxPlace] | None = None) -> None:
        self.tournament = Tournament(last)
        self.size = size or LeagueSettings.of(last.ruleset).box_size
        self.tables = tables_of(self.tournament)
        self.inactive = inactive_in(self.tournament, self.tables)
        self.places = {each.player_id: each for each in (self._places_now() if places is None else places)}

    @cached_property
    def players(self) -> dict[int, Player]:
        return Player.objects.in_bulk([*self.tournament.field, *newcomers_of(self.tournament)])

    def _places_now(self) -> list[BoxPlace]:
        ids = [pk for pk in (*self.tournament.field, *newcomers_of(self.tournament)) if not self.players[pk].retired]
        ladder = rating_ladder(self.tournament.competition) if newcomers_of(self.tournament) else None
        rows = standings_of(ladder).of(ids) if ladder else {}
        ratings = {pk: row.rating for pk, row in rows.items()}
        return [BoxPlace(player_id=pk, rating=ratings.get(pk)) for pk in ids]

    @cached_property
    def claims(self) -> list[rules.Claim]:
        field = self.tournament.field
        leavers = {*self.inactive, *self.tournament.withdrawals, *(field.keys() - self.places.keys())}
        order = [[row.entrant for row in table] for table in self.tables]
        ratings = {pk: each.rating for pk, each in self.places.items() if each.rating is not None}
        newcomers = [pk for pk in self.places if pk not in field]
        return rules.with_newcomers(rules.earned(order, promoted_from(self.tournament), leavers), newcomers, ratings)

    @cached_property
    def boxes(self) -> list[list[int]]:
        return rules.fill(self.claims, self.size)

    def moves(self) -> list[Move]:
        """Box by box, and then those who are in none."""
        before = {row.entrant: (number, row.rank) for number, table in enumerate(self.tables, 1) for row in table}
        earned = {each.entrant: each.box + 1 for each in self.claims}
        after = {pk: number for number, box in enumerate(self.boxes, 1) for pk in box}
        found = []
        for pk in after | before:
            was, place = before.get(pk, (None, None))
            reason = self._reason(pk, was, earned.get(pk), after.get(pk))
            found.append(Move(self.players[pk], was, place, after.get(pk), reason))
        return found

    def _reason(self, pk: int, was: int | None, earned: int | None, box: int | None) -> str:
        if box is None:
            return "withdrew" if pk in self.tournament.withdrawals else "inactive" if pk in self.places else "retired"
        if was is None:
            return "new" if self.places[pk].rating is None else "new_by_rating"
        if box != earned:
            return "evened"
        return "stays" if box == was else "up" if box < was else "down"

    def close_calls(self) -> list[list[Player]]:
        """Each set of entrants whom only their seeding sends to different boxes."""
        after = rules.box_of(self.boxes)
        ties = ([pk for pk in tie if pk in after] for tie in unsplit_ties(self.tables))
        return [[self.players[pk] for pk in tie] for tie in ties if len({after[pk] for pk in tie}) > 1]


def rating_ladder(competition: Competition) -> Competition | None:
    """The ladder that it counts for, or else the latest season of the one that it was seeded from."""
    if ladder := ladder_of(competition):
        return ladder
    seeding = SeedingLadder.objects.filter(competition=competition).select_related("ladder").first()
    return [seeding.ladder, *later_seasons(seeding.ladder)][-1] if seeding else None


class Shift(NamedTuple):
    player: Player
    was: int | None
    box: int | None


class BoxDrift(NamedTuple):
    """How a period's boxes would change if they followed the last period's results again."""

    period: Competition
    due: Mapping[int, int | None]
    """The box that the results now give each entrant."""
    shifts: list[Shift]

    @property
    def news(self) -> str:
        names = [each.player.name for each in self.shifts[:MOST_NAMED]] + ["…"] * (len(self.shifts) > MOST_NAMED)
        message = _("The results of %(last)s now give different boxes in %(period)s, for %(names)s.")
        return message % {"last": self.period.predecessor, "period": self.period, "names": ", ".join(names)}

    @property
    def changes(self) -> dict[int, int | None]:
        return {each.player.pk: each.box and each.box - 1 for each in self.shifts}


def box_drift_of(period: Competition) -> BoxDrift | None:
    """Whoever has been placed by hand or has withdrawn stays as they are."""
    last, places = period.predecessor, list(BoxPlace.objects.filter(competition=period).order_by("pk"))
    if not (last and places and period.is_open and has_boxes(last.ruleset)):
        return None
    size = LeagueSettings.of(period.ruleset).box_size
    # A merge can change who has these places without touching the last period.
    given = hashed(repr([size, *((each.player_id, each.rating) for each in places)]))
    due = cached_by_revision(last, lambda: rules.box_of(NextBoxes(last, size, places).boxes), "boxes", given)
    if not (changed := [each for each in places if due.get(each.player_id) != each.box]):
        return None
    now = Tournament(period)
    ids = [each.player_id for each in changed if now.field.get(each.player_id) == each.box]
    movers = Player.objects.filter(pk__in=set(ids) - now.withdrawals.keys(), retired=False).order_by("key")
    shifts = [
        Shift(each, rules.number_of(now.field.get(each.pk)), rules.number_of(due.get(each.pk))) for each in movers
    ]
    return BoxDrift(period, due, shifts) if shifts and now.is_drawn else None


def runs_follow_ons(user: Visitor) -> bool:
    """Whether any play-offs or boxes of theirs rest on other results. Everyone else is spared looking for drift."""
    links = PlayOff.objects.filter(bracket=OuterRef("pk")), BoxPlace.objects.filter(competition=OuterRef("pk"))
    return managed_competitions(user).filter(Exists(links[0]) | Exists(links[1]), finished_at=None).exists()


def box_drifts_for(user: Visitor, competition: Competition | None = None) -> list[BoxDrift]:
    """The out-of-date boxes that this organiser runs: all of them, or those of one period and the one after it."""
    if competition and not has_boxes(competition.ruleset):
        return []
    theirs = managed_competitions(user).filter(Exists(BoxPlace.objects.filter(competition=OuterRef("pk"))))
    theirs = theirs.filter(status=Competition.Status.OPEN).select_related("predecessor")
    if competition:
        theirs = theirs.filter(Q(pk=competition.pk) | Q(predecessor=competition))
    return list(filter(None, map(box_drift_of, theirs)))


class Spell(NamedTuple):
    period: Competition
    box: int
    place: int | None
    step: int
    """Below 0 if they were in a lower box the time before."""


def spells_of(player: Player, period: Competition, among: QuerySet[Competition]) -> list[Spell]:
    """A player's latest boxes in this run of periods, which share a view link. The latest comes first."""
    place = FinalPlace.objects.filter(competition=OuterRef("competition"), player=player).values("rank")
    entries = Entrant.objects.filter(player=player, competition__in=among.filter(view_token=period.view_token))
    latest = entries.exclude(group=None).annotate(place=Subquery(place)).select_related("competition")
    found = [
        (each.competition, (each.group or 0) + 1, each.place)
        for each in latest.order_by("-competition")[: MOST_PERIODS_SHOWN + 1]
        if has_boxes(each.competition.ruleset)
    ]
    pairs = zip(found, [*found[1:], *found[-1:]], strict=True)
    return [Spell(*spell, spell[1] - before[1]) for spell, before in pairs][:MOST_PERIODS_SHOWN]
