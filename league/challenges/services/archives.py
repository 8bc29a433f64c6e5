"""A challenge ladder's part of a JSON export. Players and matches are given by their positions in its lists."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Annotated, Literal

import msgspec
from django.utils import timezone
from django.utils.translation import gettext as _
from msgspec import Meta, Struct

from league.challenges.models import Challenge, ListChange
from league.challenges.queries import list_changes_of, settings_of
from league.challenges.rules import MAX_ENTRANTS
from league.challenges.services import rungs
from league.challenges.services.lists import unsaved
from league.core.models import Competition, Match
from league.core.queries.calendar import EARLIEST_DAY
from league.core.queries.history import event_positions
from league.core.services.validation import CLOCK_SKEW, LATEST_YEAR, Moment, Position, refusing_damaged_export

NAME = "challenge_ladder"
AT_MOST = Meta(max_length=200_000)


class ArchivedChange(Struct, omit_defaults=True, forbid_unknown_fields=True):
    player: Position
    kind: Literal["start", "join", "leave", "place", "holiday"]
    at: Moment
    place: Annotated[int, Meta(ge=1, le=MAX_ENTRANTS)] | None = None
    until: Moment | None = None


class ArchivedChallenge(Struct, omit_defaults=True, forbid_unknown_fields=True):
    challenger: Position
    defender: Position
    state: str
    made_at: Moment
    due_at: Moment | None = None
    starts_at: Moment | None = None
    match: Position | None = None
    is_excused: bool = False


class ArchivedLadder(Struct, forbid_unknown_fields=True):
    changes: Annotated[list[ArchivedChange], AT_MOST]
    challenges: Annotated[list[ArchivedChallenge], AT_MOST]


def export_ladder(competition: Competition, players: Mapping[int, int]) -> ArchivedLadder:
    """It leaves out what concerns someone whose joining has been taken back, since that has no effect."""
    events = event_positions(competition)
    return ArchivedLadder(
        [
            ArchivedChange(players[each.player_id], each.kind, each.at, each.place, each.until)  # type: ignore[arg-type]
            for each in list_changes_of(competition)
            if each.player_id in players
        ],
        [
            ArchivedChallenge(
                players[each.challenger_id],
                players[each.defender_id],
                *(each.state, each.made_at, each.due_at, each.starts_at, events.get(each.match_id or 0)),
                each.is_excused,
            )
            for each in competition.challenges.order_by("pk")
            if players.keys() >= {*each.player_ids}
        ],
    )


def restore_ladder(competition: Competition, stored: object, players: Sequence[int], events: Sequence[int]) -> None:
    """Needs the lock."""
    with refusing_damaged_export(_("its challenges or the changes to its list do not fit the rest.")):
        archived = msgspec.convert(stored, ArchivedLadder)
        changes = [_change(each, players) for each in archived.changes]
        challenges = [_challenge(each, players, events) for each in archived.challenges]
        _check_open([each for each in challenges if each.is_open])
    competition.list_changes.all().delete()
    competition.challenges.all().delete()
    # Nobody could answer a challenge while it was in the file.
    soonest = timezone.now() + timedelta(days=settings_of(competition).days_to_accept)
    for change in changes:
        change.competition = competition
    for challenge in challenges:
        challenge.competition = competition
        if challenge.due_at and challenge.due_at < timezone.now():
            challenge.due_at = soonest
    ListChange.objects.bulk_create(changes)
    Challenge.objects.bulk_create(challenges)
    rungs.mark_stale(competition)


def _change(each: ArchivedChange, players: Sequence[int]) -> ListChange:
    _check_times(each.at, each.until)
    if (each.kind == "holiday", each.kind == "place") != (bool(each.until), bool(each.place)):
        raise ValueError
    return unsaved(players[each.player], each.kind, at=each.at, place=each.place, until=each.until)


def _challenge(each: ArchivedChallenge, players: Sequence[int], events: Sequence[int]) -> Challenge:
    _check_times(each.made_at, each.due_at, each.starts_at)
    if (Challenge.State(each.state) in Challenge.OPEN) != bool(each.due_at):
        raise ValueError
    return Challenge(
        challenger_id=players[each.challenger],
        defender_id=players[each.defender],
        state=each.state,
        made_at=each.made_at,
        due_at=each.due_at,
        starts_at=each.starts_at,
        is_excused=each.is_excused,
        match_id=None if each.match is None else events[each.match],
    )


def _check_times(began: datetime, *later: datetime | None) -> None:
    days = [each.date() for each in (began, *later) if each]
    if min(days) <= EARLIEST_DAY or max(days) > date(LATEST_YEAR, 1, 1) or began > timezone.now() + CLOCK_SKEW:
        raise ValueError


def _check_open(challenges: Sequence[Challenge]) -> None:
    """Each player is in one at most, and one has a match between its players exactly if it is accepted."""
    if len({pk for each in challenges for pk in each.player_ids}) < 2 * len(challenges):
        raise ValueError
    matches = Match.objects.in_bulk([each.match_id for each in challenges if each.match_id])
    for each in challenges:
        match = matches.get(each.match_id or 0)
        playing = {*match.player_ids} if match and not (match.counts or match.is_void) else None
        if each.match_id if each.is_waiting else playing != {*each.player_ids}:
            raise ValueError
