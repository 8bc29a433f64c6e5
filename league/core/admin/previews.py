"""Showing who would move, and saving only what was shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import NamedTuple

from django.http import HttpRequest
from django.utils.translation import gettext as _

from league.core.admin.long_requests import leave_to_worker
from league.core.admin.pages import actor
from league.core.admin.preview_jobs import finished_preview_job
from league.core.labels import difference_label
from league.core.models import Competition, Match, Player
from league.core.queries.kinds import kind_of
from league.core.queries.permissions import can_see, is_staff_of
from league.core.queries.previews import Change, Preview, ladder_changes, match_changes, who_would_move
from league.core.queries.results import result_in_words
from league.core.services.locks import submit_at
from league.core.services.voids import undoing_later_matches
from league.infra.text import hashed

MOST_ROWS = 50
# Replaying this many matches takes as long as rewriting one.
REPLAYED_PER_ROW = 5
NOT_CONTENT = frozenset({"csrfmiddlewaretoken", "reason"})

Shortcut = Callable[[Change], Preview | None]


class MatchLine(NamedTuple):
    match: Match
    result: str
    outcome: str
    """Empty for the usual one."""


def match_lines(competition: Competition, matches: Sequence[Match]) -> list[MatchLine]:
    players = Player.objects.in_bulk({pk for match in matches for pk in match.player_ids})
    lines = []
    for each in matches:
        rules = (competition if each.competition_id == competition.pk else each.competition).ruleset
        result = result_in_words(each.sides, players, rules.scoring, scheduled=each.is_scheduled)
        lines.append(MatchLine(each, result, rules.unusual_outcome(each.outcome_id)))
    return lines


@dataclass
class PreviewPanel:
    """The context of `core/admin/preview.html`."""

    competition: Competition
    preview: Preview
    revision: int
    """The one that its numbers are for."""
    asked_at: datetime | None = None
    """If it was worked out in the background."""
    differences: Sequence[tuple[str, str, str]] = ()
    token: str = ""
    """What was asked, at which revision, and the numbers that came of it. The form sends it back as `_seen`."""
    is_stale: bool = False
    """An earlier one was confirmed, but no longer holds."""
    ladders: Sequence["PreviewPanel"] = ()
    """The same change in the seasons that a league or knockout counts for."""

    @property
    def is_outdated(self) -> bool:
        """Whether the season has changed since the job worked these numbers out."""
        return bool(self.asked_at) and self.revision != self.competition.revision

    @property
    def undone(self) -> Sequence[MatchLine]:
        ids = self.preview.undone
        return match_lines(self.competition, list(Match.objects.filter(pk__in=ids))) if ids else []

    @property
    def figure(self) -> str:
        """The name of the figure that orders the table."""
        return {"championship": _("Points"), "bracket": _("Wins")}.get(self.competition.mode, _("Rating"))


def panel_for(request: HttpRequest, change: Change, shortcut: Shortcut | None = None) -> PreviewPanel:
    """Worked out now if that is quick. Otherwise it comes from a job, which the view has to wait for: see `waits`."""
    competition = change.competition
    preview = shortcut(change) if shortcut else None
    if preview is None and change.is_slow():
        job = finished_preview_job(request, competition, change, _intent(request, change))
        panel = PreviewPanel(competition, Preview.of(job.preview), job.revision, job.created_at)
    else:
        panel = PreviewPanel(competition, preview or who_would_move(change), competition.revision)
    for each in ladder_changes(change, panel.preview.undone):
        if can_see(request.user, each.competition):
            panel.ladders = [*panel.ladders, panel_for(request, each, partial(_without_a_job, request))]
    if change.ruleset:
        panel.differences = [difference_label(each) for each in competition.next_rules.differences(change.ruleset)]
    return panel


def _without_a_job(request: HttpRequest, change: Change) -> Preview | None:
    """Far back in a long ladder, one result shows only its own players. Only its organisers may wait for more."""
    if not change.is_slow():
        return None
    if change.subject and change.subject.counts:
        return Preview([], match_changes(change))
    if is_staff_of(request.user, change.competition):
        return None
    return Preview([], left_out=len({player for event in change.events for player in event.player_ids}))


def preview_or_save(
    request: HttpRequest, change: Change, save: Callable[[], object], shortcut: Shortcut | None = None
) -> PreviewPanel | None:
    """Save if the request confirms a preview that still holds. Otherwise return the preview to show."""
    competition, intent = change.competition, _intent(request, change)
    # A preview that follows the typing is part of a page, which cannot be sent elsewhere to wait.
    if not competition.is_rated and "HX-Request" not in request.headers:
        leave_to_worker(request, kind_of(competition).matches_replayed(change) // REPLAYED_PER_ROW)
    seen_intent, seen_revision, seen_numbers = [*request.POST.get("_seen", "").split("."), "", ""][:3]
    confirmed = "_save" in request.POST and seen_intent == intent

    # The user may go ahead regardless, because a busy competition changes faster than a preview can be read.
    if confirmed and request.POST["_save"] == "regardless":
        save()
        return None
    # What a knockout undoes has to be worked out again in any case, and a ladder has a revision of its own.
    is_alone = competition.mode != Competition.Mode.KNOCKOUT and not (competition.counts_for_id or change.counting)
    is_current = is_alone and seen_revision == str(competition.revision)
    if confirmed and is_current and submit_at(competition, competition.revision, save):
        return None
    panel = panel_for(request, change, shortcut)

    def undo_and_save() -> None:
        with undoing_later_matches(change, actor(request)):
            save()

    numbers = _digest(*(_figures(each.preview) for each in (panel, *panel.ladders)))
    if confirmed and seen_numbers == numbers and submit_at(competition, panel.revision, undo_and_save):
        return None
    return replace(panel, token=f"{intent}.{panel.revision}.{numbers}", is_stale=confirmed)


def _figures(preview: Preview) -> tuple[object, ...]:
    gains = [(gain.player.pk, gain.before, gain.delta) for gain in preview.changes]
    return gains, [(move.player.pk, move.new, move.points) for move in preview.moves], preview.left_out, preview.undone


def content_of(request: HttpRequest) -> str:
    """The fields that affect the numbers: everything sent except buttons, hidden bookkeeping and the reason."""
    filled = [
        (name, values)
        for name, values in request.POST.lists()
        if any(values) and not name.startswith("_") and name not in NOT_CONTENT
    ]
    return repr(sorted(filled))


def _intent(request: HttpRequest, change: Change) -> str:
    starts, events = sorted((change.starts or {}).items()), sorted(event.pk or 0 for event in change.events)
    return _digest(content_of(request), change.ruleset, starts, events)


def _digest(*parts: object) -> str:
    return hashed(repr(parts))[:24]
