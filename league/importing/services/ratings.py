"""Starting ratings from a sheet of names and ratings."""

from django.utils.translation import gettext as _

from league.core.models import Competition
from league.core.queries.history import FIRST_UNSAVED_ID
from league.core.queries.previews import Change
from league.core.services.audit import Actor
from league.core.services.locks import locked, require_unfinished
from league.core.services.players import require_known
from league.core.services.starting_ratings import propose_starting_ratings, set_starting_ratings
from league.importing.rules.report import Choices, Report
from league.importing.rules.sheets import BadRows, read_starting_ratings
from league.importing.rules.sheets.workbook import unpacked_size
from league.importing.services.cast import Cast, Names
from league.importing.services.contents import reading_options
from ratings.errors import Refused
from ratings.systems.base import round_half_up

MAX_RATINGS = 30_000
MAX_MEGABYTES = 10  # It is read within a request.


class RatingSheet:
    """A sheet that has been read and checked. Those who are not in it keep their starting ratings."""

    def __init__(self, competition: Competition, data: bytes, choices: Choices, actor: Actor = None) -> None:
        require_unfinished(competition)
        if unpacked_size(data) > MAX_MEGABYTES * 1_000_000:
            raise Refused(_("A sheet of starting ratings can have at most %(limit)s MB.") % {"limit": MAX_MEGABYTES})
        rows = read_starting_ratings(data, reading_options(choices, teams=competition.ruleset.rates_teams))
        if len(rows) > MAX_RATINGS:
            raise Refused(_("A sheet can set at most %(limit)s starting ratings.") % {"limit": f"{MAX_RATINGS:,}"})
        self.competition = competition
        self.cast = Cast(Names(competition, choices.same), [row.name for row in rows])
        require_known(actor, self.cast.players)
        self.report = Report()
        self.cast.fill_in(self.report, actor)
        self.ratings = {row.name: round_half_up(row.rating) for row in rows}

        system, errors, seen = competition.next_rules.engine, BadRows(), set()
        lowest = min(1, system.lowest_rating)
        for row in rows:
            if not lowest <= self.ratings[row.name] <= system.highest_rating:
                limits = {"lowest": lowest, "highest": f"{system.highest_rating:,}"}
                errors.add(
                    row.row, "rating", f"{row.rating:g}", _("It must be from %(lowest)s to %(highest)s.") % limits
                )
            if (player := self.cast.players[row.name]).pk in seen:
                errors.add(row.row, "name", row.name, _("%(name)s has a rating in another row.") % {"name": player})
            seen.add(player.pk)
        errors.raise_if_any()

    @property
    def lines(self) -> list[tuple[str, int, bool]]:
        """Each player's name and rating, and whether they are new to the site."""
        players = ((self.cast.players[name], rating) for name, rating in self.ratings.items())
        return [(player.name, rating, player.pk >= FIRST_UNSAVED_ID) for player, rating in players]

    def propose(self) -> Change:
        """The change to preview. New players are left out: they have not played, so they move nobody."""
        changes = {pk: rating for pk, rating in self._changes().items() if pk < FIRST_UNSAVED_ID}
        return propose_starting_ratings(self.competition, changes)

    def store(self, actor: Actor) -> None:
        with locked(self.competition) as competition:
            self.cast.enrol()
            set_starting_ratings(competition, self._changes(), actor)

    def _changes(self) -> dict[int, int]:
        return {self.cast.players[name].pk: rating for name, rating in self.ratings.items()}
