from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from datetime import datetime
from typing import NamedTuple

from league.models import Competition, Import, OutcomeType
from league.models.player import FormerName
from league.queries.imports import Recognition, Timed
from league.rules.archive import Stage
from league.rules.importing import Reading
from league.rules.progress import Progress
from league.rules.ruleset import Ruleset
from league.rules.sheets import Result
from league.services.audit import Actor
from league.services.importing.cast import Cast
from ratings.relabelling import Labels
from ratings.tiers import Tier


class Ending(NamedTuple):
    """How a season was finished, so that its copy is finished with the same table."""

    at: datetime
    former_ids: Labels
    """Ids that put the site's players in the order that they were rated in. See `FormerId`."""
    counts_forfeit_scores: bool


class Contents(ABC):
    """A file that has been read, of either kind. `choose` comes first; the rest concern the rows that are new."""

    kind: Import.Kind
    fingerprints: Sequence[int]
    new: Sequence[int]
    results: Sequence[Result] = ()
    """A sheet's rows that have one. Their fingerprints come first."""
    everyone: Sequence[str] = ()
    """The names in those."""
    decidable: Collection[int] = ()
    """The fingerprints of those whose winner depends on penalties or the like, which no fingerprint holds."""

    # For a competition that is made for the file.
    options: Mapping[str, str] = {}
    tiers: Sequence[Tier] = ()
    finished_at: datetime | None = None
    paused_at: datetime | None = None

    stages: Sequence[Stage] = ()

    reading: Reading = Reading()
    """What had to be said about the sheet, which is remembered for when it has grown."""
    earlier_readings: Collection[int] = ()
    """The imported sheets that this file was, when it was read in another way."""
    moved: Mapping[int, datetime] = {}
    """New times for matches that must make way."""

    def founding_outcomes(self) -> list[OutcomeType]:
        return []

    def rows(self, positions: Iterable[int]) -> dict[int, Result]:
        """Those of these rows that are results, for comparing with stored matches."""
        results = self.results
        return {index: results[index] for index in positions if index < len(results)}

    def rename(self, formers: Mapping[str, FormerName]) -> None:
        """Give each name to whoever had it when a result is dated. All at once, as two players may have swapped."""

        def renamed(names: tuple[str, ...], at: datetime) -> tuple[str, ...]:
            return tuple(was.player.name if (was := formers.get(each)) and at <= was.until else each for each in names)

        self.results = [
            row._replace(side_a=renamed(row.side_a, row.played_at), side_b=renamed(row.side_b, row.played_at))
            if row.played_at and not formers.keys().isdisjoint(row.side_a + row.side_b)
            else row
            for row in self.results
        ]

    def choose(self, competition: Competition, recognition: Recognition) -> None:
        self.new = recognition.new

    def supersedes(self, competition: Competition, recognition: Recognition, cast: Cast) -> Set[int]:
        """The events, among those whose rows are lost, that can go without asking. It may find more to be lost."""
        return set()

    @abstractmethod
    def names(self) -> Sequence[str]:
        """In the order in which newcomers get their ids."""

    @abstractmethod
    def outcomes(self) -> list[OutcomeType]:
        """The outcome types that the rows use, as they should be made if the competition lacks them."""

    @abstractmethod
    def check(self, competition: Competition, ruleset: Ruleset, cast: Cast) -> None:
        """`ruleset` has any outcome types that the import will add."""

    def starts(self, cast: Cast) -> dict[int, int]:
        return {}

    def ending(self, cast: Cast) -> Ending | None:
        return None

    @abstractmethod
    def preview(self, ruleset: Ruleset, cast: Cast) -> Iterable[Timed]:
        """What would count, in time order."""

    @abstractmethod
    def store(self, competition: Competition, cast: Cast, actor: Actor, progress: Progress) -> Sequence[int]:
        """Returns the events' ids, in the order of `new`."""
