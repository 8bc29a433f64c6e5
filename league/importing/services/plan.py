"""The step between reading a file and storing it, which a preview and a real import share."""

from collections.abc import Mapping, Sequence, Set
from itertools import chain

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.core.models import Competition, OutcomeType
from league.core.queries.states import starting_ratings
from league.core.services import audit
from league.core.services.admissions import doubts_about
from league.core.services.locks import require_open
from league.core.services.players import require_known
from league.core.services.rules import add_outcomes, change_settings, with_outcomes
from league.importing.models import Import, Spelling, pack
from league.importing.queries.imports import describe_matches
from league.importing.rules.report import KEEP, MAX_LISTED, REPLACE, SEPARATE, Asked, Report
from league.importing.services import old_rows, replacements, target
from league.importing.services.cast import Cast
from league.importing.services.comparison import Comparison
from league.importing.services.contents import Contents, Order, shortened
from league.importing.services.tournaments import join_stages
from league.infra.batches import Progress


class ImportPlan:
    """What a file would add to a competition as it is now."""

    def __init__(self, competition: Competition, contents: Contents, order: Order, report: Report) -> None:
        self.competition, self.contents, self.order, self.report = competition, contents, order, report
        comparison = Comparison(competition, contents, order)
        self.recognition, self.left_out = comparison.recognition, comparison.left_out
        earlier = old_rows.OldRows(competition, contents, self.recognition, comparison.names, order.choices)
        self.recognition.pass_over(earlier.left_out)
        self.recognition.disown(earlier.replaced)
        self.amendments = earlier.amendments
        contents.choose(competition, self.recognition)
        self.cast = Cast(comparison.names, contents.names())
        require_known(order.actor, self.cast.players)
        report.notes += doubts_about(competition, self.cast.players.values(), order.actor)
        self.outcomes = target.lacking_outcomes(competition, contents.outcomes()) if order.create else []
        report.questions = comparison.questions
        self._settle_lost_rows(comparison.set_apart, earlier.replaced)
        earlier.fill_in(report)
        self.links = self.recognition.links if competition.is_open else {}
        self.corrections = dict(contents.corrections) if competition.is_open else {}
        self.settings: Mapping[str, object] = {}
        """Rating settings that were fitted to the file."""
        self._fill_in_report()

    def check(self) -> None:
        if self.contents.new or self.removed or self.kept or self.cast.players:
            require_open(self.competition)
        ruleset = with_outcomes(self.competition.ruleset, self.outcomes)
        self.contents.check(self.competition, ruleset, self.cast)
        for question in self.report.questions:
            question.require_answer()

    def store(self, progress: Progress) -> None:
        competition, contents, cast = self.competition, self.contents, self.cast
        if self.settings:
            change_settings(competition, self.settings, self.order.actor)
        # Answers are stored even if they add nothing, so that they hold, and can be undone.
        if cast.players or self.removed or self.kept or self.links or self.corrections or self.amendments:
            old_rows.amend(competition, self.amendments)
            copies = replacements.copy_lost(self.recognition, self.removed)
            replacements.remove(competition, self.recognition.imports, self.removed)
            replacements.set_aside(copies, self._add(progress))
            counts = {"added": len(contents.new), "removed": len(self.removed), "newcomers": len(cast.newcomers)}
            audit.log(self.order.actor, "import.done", competition, after=counts)

    def _settle_lost_rows(self, set_apart: Sequence[int], misread: Set[int]) -> None:
        recognition, answer, kind = self.recognition, self.order.choices.changed_rows, self.contents.kind
        superseded = self.contents.supersedes(self.competition, recognition, self.cast) | misread
        lost = recognition.lost
        self.kept = doubtful = [pk for pk in lost if pk not in superseded]
        self.removed = set(lost) & superseded
        if not doubtful:
            # With nothing new to ask about, the last answer stands, and can be changed.
            doubtful, answer = list(set_apart) or recognition.last_kept, answer or KEEP
        if answer == REPLACE:
            self.kept, self.removed = [], self.removed.union(doubtful)
        if doubtful:
            self.report.questions.append(_about_changed_rows(doubtful, answer, kind))

    def _add(self, progress: Progress) -> Import:
        competition, contents, cast, order = self.competition, self.contents, self.cast, self.order
        cast.enrol()
        if self.outcomes:
            add_outcomes(competition, self.outcomes, order.actor)
        starts = contents.starts(cast)
        earlier = starting_ratings(competition) if starts else {}
        event_ids = contents.store(competition, cast, order.actor, progress)
        record = Import.objects.create(
            competition=competition,
            file_name=shortened(order.file_name),
            actor=order.actor,
            size=len(event_ids),
            kind=contents.kind,
            options=order.options,
            reading=contents.reading,
            continues_id=self.recognition.continued,
            stages=[[stage.role, stage.key] for stage in contents.stages],
            runs_on=bool(self.left_out),
            fingerprints=pack(contents.new_fingerprints),
            event_ids=pack(event_ids),
            links=pack(list(chain.from_iterable(self.links.items()))),
            dropped=pack(self.kept),
            corrections=self.corrections,
            amendments=self.amendments,
            newcomers=pack([player.pk for player in cast.newcomers]),
            earlier_starts={player: earlier.get(player) for player in starts},
        )
        self.report.notes += join_stages(competition, contents.stages, order.actor)
        Spelling.objects.bulk_create(
            Spelling(source=record, key=key, player_id=player.pk)
            for key, player in cast.spellings_to_remember().items()
        )
        return record

    def _fill_in_report(self) -> None:
        report = self.report
        report.added, report.removed = len(self.contents.new), len(self.removed)
        report.of_other_seasons = len(self.left_out)
        report.known = len(self.contents.fingerprints) - report.added - report.of_other_seasons - report.overlooked
        self.cast.fill_in(report, self.order.actor)
        if self.outcomes:
            report.notes.append(
                _("New outcome types: %(names)s. Check under Disciplines whether each should count for rating.")
                % {"names": ", ".join(map(_with_its_worth, self.outcomes))}
            )


def _with_its_worth(outcome: OutcomeType) -> str:
    return outcome.name if outcome.counts else _("%(name)s (not rated)") % {"name": outcome.name}


def _about_changed_rows(ids: Sequence[int], answer: str | None, kind: str) -> Asked:
    """An edited row looks like one lost and one new, so the organiser decides."""
    count = len(ids)
    problem = ngettext(
        "This sheet was imported before, but %(count)s of its rows has since been changed or deleted:",
        "This sheet was imported before, but %(count)s of its rows have since been changed or deleted:",
        count,
    ) % {"count": f"{count:,}"}
    lines = [problem, *describe_matches(ids[:MAX_LISTED]).values(), *"…" * (count > MAX_LISTED)]
    lines.append(
        _(
            "Use --changed-rows replace to remove those matches and follow the sheet, "
            "or --changed-rows keep to keep them and add the new rows as well."
        )
    )
    answers = {
        REPLACE: _("Follow the sheet: remove those matches, and add the new rows"),
        KEEP: _("Keep those matches, and add the new rows as well"),
    }
    if kind == Import.Kind.DATELESS:
        lines.append(_("If it is another sheet after all, use --changed-rows separate to count every row of it."))
        answers[SEPARATE] = _("This is another sheet: keep those matches, and count every row of it")
    answer = answer if answer in answers else None
    return Asked(message="\n".join(lines), option="changed_rows", answers=answers, answer=answer)
