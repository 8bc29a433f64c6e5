"""The step between reading a file and storing it, which a rehearsal and a real import share."""

from django.utils.translation import gettext as _

from league.models import Competition, Import, OutcomeType, Player, Spelling
from league.models.imports import pack
from league.queries.imports import Recognition
from league.queries.organising import known_players
from league.queries.states import starting_ratings
from league.rules.importing import REPLACE, Report
from league.rules.progress import Progress
from league.rules.sheets import similar_names
from league.services import audit
from league.services.admitting import doubts_about
from league.services.importing import changed_rows, other_seasons, replacing, target
from league.services.importing.cast import Cast
from league.services.importing.contents import Contents
from league.services.importing.order import Order, shortened
from league.services.locking import require_open
from league.services.players import require_known

MAX_LISTED_RESPELLINGS = 20


class Plan:
    """What a file would add to a competition as it is now."""

    def __init__(self, competition: Competition, contents: Contents, order: Order, report: Report) -> None:
        self.competition, self.contents, self.order, self.report = competition, contents, order, report
        self.recognition = Recognition(competition, contents.fingerprints)
        self.left_out = other_seasons.find(
            competition, contents.results, self.recognition.new, contents.reading.other_seasons
        )
        self.recognition.leave_out(self.left_out)
        contents.choose(competition, self.recognition)
        self.cast = Cast(competition, contents.names(), order.choices.same)
        require_known(order.actor, self.cast.players)
        report.notes += doubts_about(competition, self.cast.players.values(), order.actor)
        self.outcomes = target.lacking_outcomes(competition, contents.outcomes()) if order.create else []
        superseded = contents.supersedes(competition, self.recognition, self.cast)
        lost = list(self.recognition.lost.values())
        self.doubtful = [pk for pk in lost if pk not in superseded]
        self.removed = set(lost) if order.choices.changed_rows == REPLACE else set(lost) & superseded
        self._fill_in_report()

    def check(self) -> None:
        if self.contents.new or self.recognition.lost or self.cast.players:
            require_open(self.competition)
        ruleset = target.with_outcomes(self.competition.ruleset, self.outcomes)
        self.contents.check(self.competition, ruleset, self.cast)
        if self.doubtful and not self.order.choices.changed_rows:
            raise changed_rows.question(self.doubtful)

    def store(self, progress: Progress) -> None:
        competition, contents, cast, order = self.competition, self.contents, self.cast, self.order
        copies = replacing.copy_lost(self.recognition) if self.removed else []
        copies = [copy for copy in copies if self.recognition.lost[copy.fingerprint] in self.removed]
        if self.recognition.lost:
            changed_rows.settle(competition, self.recognition, self.removed)
        if cast.players or copies:
            replacing.set_aside(copies, self._add(progress))
        if cast.players or self.removed:
            counts = {"added": len(contents.new), "removed": len(self.removed), "newcomers": len(cast.newcomers)}
            audit.log(order.actor, "import.done", competition, after=counts)

    def _add(self, progress: Progress) -> Import:
        competition, contents, cast, order = self.competition, self.contents, self.cast, self.order
        cast.enrol()
        if self.outcomes:
            target.add_outcomes(competition, self.outcomes, order.actor)
        starts = contents.starts(cast)
        earlier = starting_ratings(competition) if starts else {}
        event_ids = contents.store(competition, cast, order.actor, progress)
        record = Import.objects.create(
            competition=competition,
            file_name=shortened(order.file_name),
            actor=order.actor,
            size=len(event_ids),
            options=order.options,
            reading=contents.reading,
            continues_id=max(self.recognition.sheet_ids, default=None),
            runs_on=bool(self.left_out),
            fingerprints=pack([contents.fingerprints[index] for index in contents.new]),
            event_ids=pack(event_ids),
            newcomers=pack([player.pk for player in cast.newcomers]),
            earlier_starts={player: earlier.get(player) for player in starts},
        )
        Spelling.objects.bulk_create(
            Spelling(source=record, key=key, player_id=player.pk)
            for key, player in cast.spellings_to_remember().items()
        )
        return record

    def _fill_in_report(self) -> None:
        report, actor = self.report, self.order.actor
        report.added, report.removed = len(self.contents.new), len(self.removed)
        report.of_other_seasons = len(self.left_out)
        report.known = len(self.contents.fingerprints) - report.added - report.of_other_seasons
        # Look-alikes are never suggested from another's private competition.
        players = known_players(actor) if actor else Player.objects.filter(alias_of=None)
        known = dict.fromkeys(
            players.filter(is_team=self.competition.ruleset.rates_teams).values_list("name", flat=True)
        )
        report.newcomers = list({each.name: None for each in self.cast.players.values() if each.name not in known})
        if report.newcomers:
            report.similar = similar_names(report.newcomers, known)
        for name, player in list(self.cast.respelt.items())[:MAX_LISTED_RESPELLINGS]:
            report.notes.append(_("“%(name)s” was read as %(player)s.") % {"name": name, "player": player})
        if self.outcomes:
            report.notes.append(
                _("New outcome types: %(names)s. Check in the discipline whether each should count for rating.")
                % {"names": ", ".join(map(_with_its_worth, self.outcomes))}
            )


def _with_its_worth(outcome: OutcomeType) -> str:
    return outcome.name if outcome.counts else _("%(name)s (not rated)") % {"name": outcome.name}
