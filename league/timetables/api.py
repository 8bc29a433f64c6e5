"""Making a timetable, reading it and changing it."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Annotated, Any, Self

from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _
from ninja import Router
from pydantic import BeforeValidator, Field, model_validator

from league.core.api.auth import IdempotencyKey, account, unless_repeated
from league.core.api.lookups import managed_competition, visible_competition
from league.core.api.match_schemas import MatchOut, match_summary
from league.core.api.schemas import WHOLE, Id, Input, Moment, Output, Page, Time
from league.core.models import Competition
from league.core.queries.results import listed
from league.infra.batches import without_collecting
from league.infra.db.reads import snapshot
from league.timetables.queries import Item, Programme, timetable_of
from league.timetables.rules.match_day import Cause, Hours
from league.timetables.services import changes, planning
from league.tournaments.rules.formats.bracket_shape import round_numbers

router = Router(tags=["Timetables"])

Court = Annotated[str, Field(max_length=100), BeforeValidator(lambda name: str(name) if type(name) is int else name)]
Courts = Annotated[list[Court], Field(max_length=planning.MOST_COURTS)]


class HoursIn(Input):
    opens: Moment
    closes: Moment | None = None
    courts: Courts = []
    """Leave it out for all of them."""


class TimetableIn(Input):
    start: Moment
    courts: Annotated[Courts, Field(min_length=1, examples=[["1", "2"]])]
    match_minutes: Annotated[int, Field(ge=1, le=planning.MOST_MINUTES), WHOLE]
    rest_minutes: Annotated[int, Field(ge=0, le=planning.MOST_MINUTES), WHOLE] = 0
    hours: Annotated[list[HoursIn], Field(max_length=planning.MOST_HOURS)] = []
    """When the courts are open. Without it, play goes on from `start` until it is over."""
    preview: bool = False
    """Give the timetable without saving it."""


class MoveIn(Input):
    match: Id | None = None
    tie: Annotated[str, Field(max_length=10)] | None = None
    """In place of `match`, one of `ties`."""
    scheduled_for: Moment | None = None
    court: Court | None = None
    pinned: bool | None = None

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if bool(self.match) == bool(self.tie):
            raise ValueError(_("Give either match or tie."))
        return self


class ShiftIn(Input):
    minutes: Annotated[int, Field(ge=-changes.LONGEST_SHIFT, le=changes.LONGEST_SHIFT), WHOLE]
    day: Annotated[date | None, Field(strict=False)] = None
    """By default today, or else the next day of play."""


class PlacedOut(MatchOut):
    pinned: bool
    on_court: bool
    """It has been called, and has no result yet."""


class TieOut(Output):
    tie: str
    name: str
    sides: list[str]
    court: str | None
    scheduled_for: Time | None
    pinned: bool


class ClashOut(Output):
    of: int | str
    """A match's id, or a tie."""
    cause: Cause
    other: int | str | None
    """Null for the court's hours, and for a match of another competition."""


class TimetableOut(Page[PlacedOut]):
    ties: list[TieOut]
    """A knockout's ties that have no match yet, because their entrants are not known."""
    clashes: list[ClashOut]


ADDRESS = "/competitions/{slug:slug}/timetable"


@router.get(ADDRESS, response=TimetableOut, url_name="timetable")
def get_timetable(request: HttpRequest, slug: str) -> object:
    """Every fixture, soonest first."""
    return _as_stored(visible_competition(request, slug))


@router.post(ADDRESS, response=TimetableOut, url_name="timetable")
def make_timetable(request: HttpRequest, slug: str, body: TimetableIn, key: IdempotencyKey = None) -> object:
    """Give every fixture a time and a court. Those that are pinned, on court or played stay where they are."""
    competition = managed_competition(request, slug)
    hours = [Hours(each.opens, each.closes, tuple(each.courts)) for each in body.hours] or [Hours(body.start)]
    timetable = planning.new_timetable(competition, body.courts, hours, body.match_minutes, body.rest_minutes)
    if body.preview:
        with snapshot():
            proposal = planning.propose_timetable(competition, timetable, body.start)
            return _described(proposal.programme.changed_to(proposal.placed))
    unless_repeated(request, key, lambda: planning.make_timetable(competition, timetable, body.start, account(request)))
    return _after_writing(competition)


@router.delete(ADDRESS, response={204: None}, url_name="timetable")
def remove_timetable(request: HttpRequest, slug: str) -> None:
    """The matches that are still to be played lose their times and courts."""
    changes.remove_timetable(managed_competition(request, slug), account(request))


@router.post(f"{ADDRESS}/move", response=TimetableOut)
def move_match(request: HttpRequest, slug: str, body: MoveIn) -> object:
    """Move, pin or unpin one match. What you leave out stays as it is. A clash is allowed, and is listed."""
    competition, key = managed_competition(request, slug), body.match or str(body.tie)
    changes.move_match(
        competition, key, account(request), starts_at=body.scheduled_for, court=body.court, pinned=body.pinned
    )
    return _after_writing(competition)


@router.post(f"{ADDRESS}/shift", response=TimetableOut, url_name="shift")
def shift_day(request: HttpRequest, slug: str, body: ShiftIn, key: IdempotencyKey = None) -> object:
    """Move all of a day's waiting matches, apart from those that are pinned."""
    competition = managed_competition(request, slug)
    unless_repeated(request, key, lambda: changes.shift_day(competition, body.minutes, account(request), body.day))
    return _after_writing(competition)


@router.delete(f"{ADDRESS}/shift", response=TimetableOut, url_name="shift")
def undo_shift(request: HttpRequest, slug: str) -> object:
    """Undo the last shift. The second time gets 409."""
    competition = managed_competition(request, slug)
    changes.undo_shift(competition, account(request))
    return _after_writing(competition)


def _after_writing(competition: Competition) -> dict[str, Any]:
    with snapshot():
        return _as_stored(competition)


def _as_stored(competition: Competition) -> dict[str, Any]:
    if not (timetable := timetable_of(competition)):
        raise Http404(_("This competition has no timetable."))
    return _described(Programme(competition, timetable))


@without_collecting()
def _described(programme: Programme) -> dict[str, Any]:
    items = programme.in_order(programme.items.values())
    names = {each.key: each.match or each.key for each in items}
    matches = list(_matches(programme, items))
    ties = [
        {"tie": line.item.key, "name": line.round, "sides": [line.home, line.away], **_placing(line.item)}
        for line in (programme.line_of(each) for each in items if not each.game)
    ]
    clashes = [
        {"of": names[each.key], "cause": each.cause, "other": each.other and names[each.other]}
        for each in programme.clashes()
    ]
    return {"items": matches, "count": len(matches), "ties": ties, "clashes": clashes}


def _matches(programme: Programme, items: Sequence[Item]) -> Iterator[dict[str, Any]]:
    competition, rounds = programme.competition, round_numbers(programme.tournament.nodes)
    found = {each.event.pk: each for each in listed(competition, competition.events.filter(fixture__isnull=False))}
    for item in items:
        if game := item.game:
            more = {"round": rounds.get(game.node, game.round) or None, "on_court": item.is_on_court}
            yield match_summary(found[game.id]) | _placing(item) | more


def _placing(item: Item) -> dict[str, Any]:
    return {"court": item.court or None, "scheduled_for": item.starts_at, "pinned": item.pinned}
