"""Whether a competition's stored matches would still be valid under new rules."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from django.db.models import Max, QuerySet
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from league.core.models import Competition, Event, Match
from league.core.queries.history import decode_sides, in_order
from league.core.rules.ruleset import Ruleset
from league.core.rules.scores import check_scores
from league.infra.batches import Progress, batches, reporting
from league.infra.db.reads import raw_rows, snapshot
from ratings.errors import Refused
from ratings.systems import System

COLUMNS = ("pk", "sides", "outcome")


class Checked(NamedTuple):
    """What it takes to find the matches of a ladder that have been entered or changed since they were all checked.

    Such a match is new, or was not final, or else its change has asked for a recalculation.
    """

    rules: tuple[Ruleset, Ruleset]
    last_event: int
    not_final: list[int]
    last_recalculation: tuple[int, int]
    """Its id, and how many changes it had."""


def _unwatched(fraction: float) -> None:
    pass


def must_read_matches(competition: Competition, ruleset: Ruleset) -> bool:
    old = competition.next_rules
    return _checks_scores(ruleset, old) or _is_stricter(ruleset.engine, old.engine) or bool(_newly_scored(ruleset, old))


@snapshot()
def check_ahead(ladder: Competition, ruleset: Ruleset, progress: Progress = _unwatched) -> Checked:
    """Read every match without the lock, so that few are left to check under it."""
    ladder.refresh_from_db()
    check_matches_fit(ladder, ruleset, progress=progress)
    return Checked(
        (ladder.next_rules, ruleset),
        ladder.events.aggregate(last=Max("pk", default=0))["last"],
        list(ladder.events.exclude(status=Event.Status.FINAL).values_list("pk", flat=True)),
        ladder.recalculations.order_by("pk").values_list("pk", "changes").last() or (0, 0),
    )


def check_matches_fit(
    competition: Competition, ruleset: Ruleset, checked: Checked | None = None, progress: Progress = _unwatched
) -> None:
    """Refuse rules under which a stored match would be invalid, and name the first such match."""
    if not must_read_matches(competition, ruleset):
        return
    old, system = competition.next_rules, ruleset.engine
    outcomes, checks_scores = {outcome.id: outcome for outcome in ruleset.outcomes}, _checks_scores(ruleset, old)
    is_stricter, newly_scored = _is_stricter(system, old.engine), _newly_scored(ruleset, old)
    checked = checked if checked and checked.rules == (old, ruleset) else None
    fitting = set()
    for events in _changed_since(competition, checked) if checked else [in_order(competition)]:
        played = events.filter(kind=Event.Kind.MATCH, status__in=[*Event.COUNTED, *Event.UNSETTLED])
        if not (checks_scores or is_stricter):
            played = played.filter(outcome__in=newly_scored)
        # In a variable, the cursor would live on in a refusal's traceback, and be closed in another transaction.
        for pk, text, outcome in reporting(raw_rows(played.values_list(*COLUMNS)), competition.match_count, progress):
            sides = decode_sides(text)
            if checks_scores:
                with _naming_match(pk):
                    check_scores(sides, ruleset.scoring, finished=outcomes[outcome].is_played_out)
                    if system.needs_scores:
                        system.check(sides, ruleset.multipliers[outcome])
            if not (is_stricter or outcome in newly_scored):
                continue
            # Check one match of each kind. Validity depends only on sizes, places and having a score, so kinds are few.
            if (shape := tuple([(len(side.players), side.place, side.score is None) for side in sides])) not in fitting:
                with _naming_match(pk):
                    system.check(sides)
                fitting.add(shape)


def _changed_since(ladder: Competition, checked: Checked) -> Iterator[QuerySet[Event]]:
    last, changes = checked.last_recalculation
    if first := ladder.recalculations.filter(pk__gte=last).exclude(pk=last, changes=changes).order_by("since").first():
        yield in_order(ladder, first.since)
    # Filtered by competition, SQLite would scan its history rather than look up the ids.
    newer = raw_rows(Event.objects.filter(pk__gt=checked.last_event).values_list("pk", "competition"))
    for batch in batches([*checked.not_final, *(pk for pk, competition in newer if competition == ladder.pk)]):
        yield Event.objects.filter(pk__in=batch).order_by("at", "pk")


def _checks_scores(new: Ruleset, old: Ruleset) -> bool:
    were_lax = {each.id for each in old.outcomes if not each.is_played_out}
    return new.scoring != old.scoring or any(each.is_played_out and each.id in were_lax for each in new.outcomes)


def _newly_scored(new: Ruleset, old: Ruleset) -> set[int]:
    """A forfeit may have no score, which it needs as soon as its outcome type moves ratings."""
    newly_rated = {pk for pk, multiplier in old.multipliers.items() if not multiplier and new.multipliers.get(pk)}
    return newly_rated if new.engine.needs_scores else set()


@contextmanager
def _naming_match(pk: int) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        facts = {"id": pk, "day": date_format(Match.objects.get(pk=pk).played_on), "why": refusal}
        raise Refused(_("Match %(id)s of %(day)s would no longer be valid. %(why)s") % facts) from None


def _is_stricter(new: System, old: System) -> bool:
    return (
        new.allows_draws < old.allows_draws
        or new.allows_uneven_sides < old.allows_uneven_sides
        or new.most_sides < old.most_sides
    )
