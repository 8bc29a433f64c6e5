"""Showing who would move, and saving only what was shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.http import HttpRequest
from django.utils.translation import gettext as _

from league.admin.match_lines import MatchLine, match_lines
from league.admin.pages import actor
from league.labels import difference_label
from league.models import Competition, Match
from league.queries.previews import Move, Preview, Proposal
from league.rules.hashing import hashed
from league.services.locking import locked
from league.services.voiding import void_matches

MOST_ROWS = 50
NOT_CONTENT = frozenset({"csrfmiddlewaretoken", "reason"})


@dataclass
class Review:
    """The context of `admin/league/review.html`."""

    preview: Preview
    differences: list[tuple[str, str, str]]
    token: str
    """What was asked, at which revision, and the numbers that came of it. The form sends it back as `_seen`."""
    is_stale: bool = False
    competition: Competition | None = None
    undone: Sequence[MatchLine] = ()

    @property
    def rows(self) -> list[Move]:
        """The largest moves, in the table's order."""
        moves = self.preview.moves
        largest = sorted(moves, key=lambda move: (move.points is not None, -abs(move.points or 0)))[:MOST_ROWS]
        shown = {move.player.pk for move in largest}
        return [move for move in moves if move.player.pk in shown]

    @property
    def figure(self) -> str:
        """What the table is ordered by."""
        mode = self.competition.mode if self.competition else ""
        return {"championship": _("Points"), "bracket": _("Wins")}.get(mode, _("Rating"))

    @property
    def left_out(self) -> int:
        return max(0, len(self.preview.moves) - MOST_ROWS)


class _Overtaken(Exception):
    pass


def review_or_save(
    request: HttpRequest, proposal: Proposal, save: Callable[[], object], work_out: Callable[[Proposal], Preview]
) -> Review | None:
    """Save if the request confirms a review that still holds. Otherwise return the review to show."""
    competition = proposal.competition
    intent = _digest(content_of(request), proposal.ruleset, proposal.starts, [event.pk for event in proposal.events])
    seen_intent, seen_revision, seen_numbers = [*request.POST.get("_seen", "").split("."), "", ""][:3]
    confirmed = "_save" in request.POST and seen_intent == intent

    # In a busy competition the numbers never stand still for long enough to be read.
    if confirmed and request.POST["_save"] == "regardless":
        save()
        return None
    # What a bracket undoes has to be worked out again in any case.
    is_current = seen_revision == str(competition.revision) and competition.mode != Competition.Mode.BRACKET
    if confirmed and is_current and _save_unless_overtaken(competition, save):
        return None
    preview = work_out(proposal)

    def undo_and_save() -> None:
        if preview.undone:
            void_matches(competition, preview.undone, actor(request), _("Undone by a change to an earlier match."))
        save()

    numbers = _digest(
        [(change.player.pk, change.before, change.delta) for change in preview.changes],
        [(move.player.pk, move.new and (move.new.rating, move.new.rank), move.points) for move in preview.moves],
        preview.undone,
    )
    token = f"{intent}.{competition.revision}.{numbers}"
    if confirmed and seen_numbers == numbers and _save_unless_overtaken(competition, undo_and_save):
        return None
    differences = competition.next_rules.differences(proposal.ruleset) if proposal.ruleset else []
    undone = match_lines(competition, list(Match.objects.filter(pk__in=preview.undone))) if preview.undone else []
    return Review(preview, [difference_label(each) for each in differences], token, confirmed, competition, undone)


def content_of(request: HttpRequest) -> str:
    """What was filled in, less the buttons, the bookkeeping and the reason, none of which changes a number."""
    filled = [
        (name, values)
        for name, values in request.POST.lists()
        if any(values) and not name.startswith("_") and name not in NOT_CONTENT
    ]
    return repr(sorted(filled))


def _save_unless_overtaken(competition: Competition, save: Callable[[], object]) -> bool:
    reviewed = competition.revision
    try:
        with locked(competition) as current:
            if current.revision != reviewed:
                raise _Overtaken
            save()
    except _Overtaken:
        return False
    return True


def _digest(*parts: object) -> str:
    return hashed(repr(parts))[:24]
