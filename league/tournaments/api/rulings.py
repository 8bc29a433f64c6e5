"""What an organiser decides after the draw. Each call can be previewed, and answers with what it changes."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _
from ninja import Query, Router
from pydantic import Field

from league.core.api.auth import IdempotencyKey, account, unless_repeated
from league.core.api.lookups import PlayerRef, find_entrants, find_or_add_entrants, managed_competition
from league.core.api.organisers import EntrantsIn
from league.core.api.schemas import WHOLE, Input, Named, Output, Page, Paging, Time
from league.core.models import Competition
from league.core.queries.previews import Change
from league.core.services.locks import locked
from league.infra.db.reads import snapshot
from league.infra.text import LARGEST_ID
from league.tournaments.models import Ruling
from league.tournaments.queries.amendments import Consequences
from league.tournaments.queries.state import Amendment
from league.tournaments.rules.formats import MAX_ENTRANTS
from league.tournaments.services import amendments, rulings

router = Router(tags=["After the draw"])

Preview = Annotated[bool, Query(description="Say what it would change, and save nothing.")]
Number = Annotated[int, Field(ge=1, le=30_000), WHOLE]
Worth = Annotated[Literal["nothing", "draw", "win"], Field(description="Each missed round earns the points for this.")]
PublicReason = Annotated[str, Field(max_length=200, description="Everyone who can see the competition can read it.")]


class LateEntryIn(EntrantsIn):
    worth: Worth = "nothing"
    group: Number | None = None
    """From 1. By default it is the smallest."""


class ReplacementIn(Input):
    player: PlayerRef
    by: PlayerRef
    """A name that is not on the roster is added to it."""
    worth: Worth = "nothing"


class SwapIn(Input):
    players: list[PlayerRef] = Field(min_length=2, max_length=2)


class AbsenceIn(Input):
    player: PlayerRef
    round: Number
    worth: Worth = "nothing"


class WithdrawalIn(Input):
    player: PlayerRef
    annul: bool = False
    """Annul their results. Otherwise they keep them, and forfeit the rest."""
    reason: PublicReason = ""


class DeductionIn(Input):
    player: PlayerRef
    points: Number
    reason: PublicReason


class LotsIn(Input):
    players: list[PlayerRef] = Field(min_length=2, max_length=MAX_ENTRANTS)
    """All who share a place, in the order that they were drawn."""


class RulingOut(Output):
    id: int
    player: Named
    kind: str
    """late, absent, replaced, stand_in, forfeit_rest, annul, deduction or lot."""
    number: int
    """The round of an absence, how many rounds a newcomer missed, the points deducted, or the position drawn."""
    worth: str
    reason: str
    at: Time


class PairingOut(Output):
    round: int
    sides: list[list[str]]
    is_repeat: bool
    """In a Swiss, whether they have met before."""


class MoveOut(Output):
    name: str
    points: int | float | None
    rank: int | None


class ConsequencesOut(Output):
    """A request that is repeated under its `Idempotency-Key` changes nothing, so its lists are empty."""

    added: list[PairingOut] = []
    dropped: list[PairingOut] = []
    """Matches that are no longer to be played."""
    moves: list[MoveOut] = []
    """The new points and places of those who move most."""


@router.post("/competitions/{slug:slug}/late-entries", response=ConsequencesOut)
def enter_late(
    request: HttpRequest, slug: str, body: LateEntryIn, preview: Preview = False, key: IdempotencyKey = None
) -> object:
    """Like adding entrants after the draw, with a choice of group or of points for the rounds that they missed."""

    def propose(competition: Competition) -> Amendment:
        players = find_or_add_entrants(request, competition, body.players, adds=not preview)
        return amendments.propose_late_entry(competition, players, body.worth, body.group and body.group - 1)

    return _amend(request, slug, propose, key, preview=preview)


@router.post("/competitions/{slug:slug}/replacements", response=ConsequencesOut)
def replace_entrant(
    request: HttpRequest, slug: str, body: ReplacementIn, preview: Preview = False, key: IdempotencyKey = None
) -> object:
    """Give an entrant's place, and the matches that they have still to play, to someone else."""

    def propose(competition: Competition) -> Amendment:
        [leaver] = find_entrants(request, competition, [body.player])
        [newcomer] = find_or_add_entrants(request, competition, [body.by], adds=not preview)
        return amendments.propose_replacement(competition, leaver, newcomer, body.worth)

    return _amend(request, slug, propose, key, preview=preview)


@router.post("/competitions/{slug:slug}/swaps", response=ConsequencesOut)
def swap_entrants(
    request: HttpRequest, slug: str, body: SwapIn, preview: Preview = False, key: IdempotencyKey = None
) -> object:
    """Two entrants change places in a Swiss's latest round, or else in the whole draw. Swap them again to undo it."""

    def propose(competition: Competition) -> Amendment:
        return amendments.propose_swap(competition, *find_entrants(request, competition, body.players))

    return _amend(request, slug, propose, key, preview=preview)


@router.post("/competitions/{slug:slug}/absences", response=ConsequencesOut)
def mark_absent(
    request: HttpRequest, slug: str, body: AbsenceIn, preview: Preview = False, key: IdempotencyKey = None
) -> object:
    """They are left out of that round's draw or, if it has been published, they forfeit their match."""
    return _rule(
        request, slug, [body.player], lambda who: rulings.absence(who, body.round, body.worth), key, preview=preview
    )


@router.post("/competitions/{slug:slug}/withdrawals", response=ConsequencesOut)
def withdraw_entrant(
    request: HttpRequest, slug: str, body: WithdrawalIn, preview: Preview = False, key: IdempotencyKey = None
) -> object:
    how = Ruling.Kind.ANNUL if body.annul else Ruling.Kind.FORFEIT_REST
    return _rule(
        request, slug, [body.player], lambda who: rulings.withdrawal(who, how, body.reason), key, preview=preview
    )


@router.post("/competitions/{slug:slug}/deductions", response=ConsequencesOut)
def deduct_points(
    request: HttpRequest, slug: str, body: DeductionIn, preview: Preview = False, key: IdempotencyKey = None
) -> object:
    return _rule(
        request, slug, [body.player], lambda who: rulings.deduction(who, body.points, body.reason), key, preview=preview
    )


@router.post("/competitions/{slug:slug}/lots", response=ConsequencesOut)
def record_lots(
    request: HttpRequest, slug: str, body: LotsIn, preview: Preview = False, key: IdempotencyKey = None
) -> object:
    return _rule(request, slug, body.players, lambda *order: rulings.drawing_of_lots(order), key, preview=preview)


@router.get("/competitions/{slug:slug}/rulings", response=Page[RulingOut])
def list_rulings(request: HttpRequest, slug: str, paging: Query[Paging]) -> object:
    """For organisers, the newest first."""
    found = managed_competition(request, slug).rulings.exclude(kind__in=Ruling.OF_THE_DRAW)
    return paging.page(found.select_related("player").order_by("-pk"))


@router.delete("/competitions/{slug:slug}/rulings/{int:id}", response=ConsequencesOut)
def take_back_ruling(
    request: HttpRequest, slug: str, id: int, preview: Preview = False, key: IdempotencyKey = None
) -> object:
    def find(competition: Competition) -> Ruling:
        if ruling := competition.rulings.filter(pk=min(id, LARGEST_ID)).first():
            return ruling
        raise Http404(_("There is no such ruling. It may have been taken back already."))

    def take_back(competition: Competition, _change: Change) -> None:
        rulings.take_back_ruling(find(competition), account(request))

    return _decide(request, slug, lambda each: rulings.propose_taking_back(find(each)), take_back, key, preview=preview)


def _amend(
    request: HttpRequest, slug: str, propose: Callable[[Competition], Amendment], key: str | None, *, preview: bool
) -> object:
    return _decide(
        request,
        slug,
        propose,
        lambda _competition, change: amendments.amend(change, account(request)),
        key,
        preview=preview,
    )


def _rule(
    request: HttpRequest,
    slug: str,
    refs: Sequence[PlayerRef],
    make: Callable[..., list[Ruling]],
    key: str | None,
    *,
    preview: bool,
) -> object:
    def made(competition: Competition) -> list[Ruling]:
        return make(*find_entrants(request, competition, refs))

    def save(competition: Competition, _change: Change) -> None:
        rulings.make_rulings(competition, made(competition), account(request))

    return _decide(request, slug, lambda each: rulings.propose_rulings(each, made(each)), save, key, preview=preview)


def _decide(
    request: HttpRequest,
    slug: str,
    propose: Callable[[Competition], Change],
    save: Callable[[Competition, Any], None],
    key: str | None,
    *,
    preview: bool,
) -> object:
    competition = managed_competition(request, slug)
    rulings.require_tournament(competition)
    if preview:
        with snapshot():
            return _described(propose(competition))

    def write() -> dict[str, Any]:
        with locked(competition):
            answer = _described(change := propose(competition))
            save(competition, change)
        return answer

    return unless_repeated(request, key, write) or {}


def _described(change: Change) -> dict[str, Any]:
    consequences = Consequences(change)
    pairings = {
        name: [each._asdict() | {"sides": [list(map(str, side)) for side in each.sides]} for each in found]
        for name, found in (("added", consequences.added), ("dropped", consequences.dropped))
    }
    moves = [
        {"name": each.player.name, "points": each.new and each.new.rating, "rank": each.new and each.new.rank}
        for each in consequences.preview.moves
    ]
    return pairings | {"moves": moves}
