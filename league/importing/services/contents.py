from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from django.utils import timezone
from django.utils.translation import gettext_noop

from league.core.models import Competition, Event, OutcomeType, Participant, Player
from league.core.models.player import FormerName
from league.core.rules.ruleset import Ruleset
from league.core.rules.sports import Scoring
from league.core.services.audit import Actor
from league.core.services.history import Intake
from league.importing.models import MAX_FILE_NAME_LENGTH, Import
from league.importing.queries.imports import Recognition, Timed
from league.importing.rules.archive import Stage
from league.importing.rules.corrections import Correction
from league.importing.rules.report import Choices, Reading
from league.importing.rules.sheets import Options, Result, Traits
from league.importing.rules.sheets.errors import printable
from league.importing.services.cast import Cast
from league.infra.batches import Progress
from league.infra.db import staging, writes
from ratings.replay import Labels
from ratings.tiers import Tier


@dataclass(frozen=True, kw_only=True)
class Order:
    """What someone asked to have done with a file."""

    file_name: str
    slug: str
    create: bool = False
    must_be_new: bool = False
    """Otherwise `create` takes a competition that exists, so that a command can be run again."""
    revision: int | None = None
    """If given, the import is refused unless the competition is still at this revision."""
    options: dict[str, str] = field(default_factory=dict)
    defaults: dict[str, str] = field(default_factory=dict)
    """Options that follow from the kind of file. Only a new competition takes them, and `options` come first."""
    notes: Sequence[str] = ()
    strays: Mapping[int, str] = field(default_factory=dict)
    """See `Game.strays`."""
    choices: Choices = field(default_factory=Choices)
    actor: Actor = None


def shortened(file_name: str) -> str:
    return printable(file_name)[:MAX_FILE_NAME_LENGTH]


def reading_options(choices: Choices, *, teams: bool, scoring: Scoring | None = None) -> Options:
    return Options(
        today=timezone.localdate(timezone=timezone.get_default_timezone()),
        zone=timezone.get_default_timezone(),
        known_names=list(Player.objects.filter(is_team=teams).values_list("name", flat=True)),
        teams=teams,
        scoring=scoring,
        wins=choices.wins,
        columns=choices.columns,
        date_order=choices.date_order,
        split=choices.split,
        encoding=choices.encoding,
        worksheet=choices.worksheet,
    )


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
    traits: Traits = Traits()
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

    corrections: Mapping[str, Correction] = {}
    """The answers about bad rows that no earlier import has stored."""

    _intake: Intake | None = None

    def apply_answers(self) -> bool:
        """After `BadRows`: correct or skip those that have an answer, and say whether any had."""
        return False

    def offer_bad_rows(self) -> None:  # noqa: B027
        """After `BadRows`: put them in the report, to be answered."""

    def overlooked(self, recognition: Recognition) -> list[int]:
        """The positions of new rows that were in the sheet when a version that did not read them imported it."""
        return []

    @property
    def new_fingerprints(self) -> Sequence[int]:
        every = self.fingerprints
        return every if self.new == range(len(every)) else [every[index] for index in self.new]

    def founding_outcomes(self) -> list[OutcomeType]:
        return []

    def rows(self, positions: Iterable[int]) -> dict[int, Result]:
        """Those of these rows that are results, for comparing with stored matches."""
        results = self.results
        return {index: results[index] for index in positions if index < len(results)}

    def players_in(self, position: int) -> int:
        return len(self.results[position].names) if position < len(self.results) else 0

    def rename(self, formers: Mapping[str, FormerName]) -> None:
        """Give each name to whoever had it when a result is dated. All at once, as two players may have swapped."""

        def renamed(names: tuple[str, ...], at: datetime) -> tuple[str, ...]:
            return tuple(was.player.name if (was := formers.get(each)) and at <= was.until else each for each in names)

        self.results = [
            row._replace(line_ups=tuple(renamed(names, row.played_at) for names in row.line_ups))
            if row.played_at and not formers.keys().isdisjoint(row.names)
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
    def write(self, intake: Intake, ruleset: Ruleset, cast: Cast, progress: Progress) -> None:
        """Write the events' rows and nothing else, since they may be staged."""

    def write_ahead(
        self, competition: Competition, cast: Cast, stage: staging.Stage | None, progress: Progress
    ) -> Intake:
        intake = self._intake = Intake(competition, stage)
        self.write(intake, competition.ruleset, cast, progress)
        if intake.ids:
            writes.refresh_statistics(Event, Participant)
        return intake

    def store(self, competition: Competition, cast: Cast, actor: Actor, progress: Progress) -> Sequence[int]:
        """Returns the events' ids, in the order of `new`."""
        intake = self._intake or self.write_ahead(competition, cast, None, progress)
        self._intake = None
        intake.count(competition, gettext_noop("Import"))
        return intake.ids
