"""Moving matches by hand, shifting a day, and doing without the timetable."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Competition
from league.core.services import audit
from league.core.services.fixtures import move_each_scheduled
from league.core.services.locks import locked, require_open
from league.core.services.validation import check_in_season
from league.infra.db import writes
from league.timetables.models import Call, Timetable
from league.timetables.queries import Item, Programme, by_day, day_of, day_to_show, timetable_of
from league.timetables.rules.match_day import Key
from league.tournaments.models import Booking, Fixture
from ratings.errors import Outdated, Refused

LONGEST_SHIFT = 12 * 60


def lock_courts() -> None:
    """Competitions share courts, so whoever hands one out locks the oldest timetable, after their competition."""
    Timetable.objects.select_for_update(no_key=True).order_by("pk").values("pk").first()


def require_timetable(competition: Competition) -> Timetable:
    if timetable := timetable_of(competition):
        return timetable
    raise Refused(_("%(name)s has no timetable. Make one first.") % {"name": competition})


def place(programme: Programme, items: Sequence[Item]) -> None:
    """Store these items' times, courts and pins. Moving one takes it off its court. Needs the lock."""
    competition, now = programme.competition, programme.now
    moved = [each for each in items if _place_of(each) != _place_of(programme.items[each.key])]
    unbooked = [Booking(competition=competition, node=str(each.key)) for each in items if not each.row]
    rows: dict[Key, int] = {each.node: each.pk for each in Booking.objects.bulk_create(unbooked)}
    keys, stamp = {each.key for each in moved}, writes.adapt_time(now)
    for model in (Fixture, Booking):
        own = [(each, each.row or rows[each.key]) for each in items if bool(each.game) == (model is Fixture)]
        values = [
            (each.starts_at and writes.adapt_time(each.starts_at), each.court, stamp, 1, row)
            for each, row in own
            if each.key in keys
        ]
        writes.update(model, ("starts_at", "court", "moved_at"), values, adding=["moves"])
        pins = [(each.pinned, row) for each, row in own if each.pinned != programme.items[each.key].pinned]
        writes.update(model, ["pinned"], pins)
    move_each_scheduled({each.game.id: each.starts_at or now for each in moved if each.game})
    released = [each.match for each in moved if programme.items[each.key].is_on_court]
    Call.objects.filter(pk__in=released).delete()


def move_match(
    competition: Competition,
    key: Key,
    actor: audit.Actor,
    *,
    starts_at: datetime | None = None,
    court: str | None = None,
    pinned: bool | None = None,
) -> None:
    """Change what is given. It may then clash, since swapping two matches takes two moves."""
    with _changing(competition) as programme:
        old = find_item(programme, key)
        courts = {programme.key_of(each): each for each in filter(None, (old.court, *programme.timetable.courts))}
        if court is not None and programme.key_of(court) not in courts:
            raise Refused(_("“%(name)s” is not in the list of courts.") % {"name": court})
        if starts_at:
            check_in_season(competition, starts_at)
        new = old._replace(
            starts_at=starts_at or old.starts_at,
            court=courts[programme.key_of(court)] if court else old.court,
            pinned=old.pinned if pinned is None else pinned,
        )
        if not new.is_placed:
            raise Refused(_("Give it both a time and a court."))
        if new != old:
            place(programme, [new])
            before, after = ({"at": each.starts_at, "court": each.court, "pinned": each.pinned} for each in (old, new))
            event = competition.events.get(pk=old.match) if old.match else None
            audit.log(actor, "timetable.moved", competition, event=event, before=before, after=after)


def find_item(programme: Programme, key: Key) -> Item:
    """A match by its id, or a tie by its node. It must still be waiting for a result."""
    item = next((each for each in programme.items.values() if key in (each.key, each.match)), None)
    if item is None or item.is_played:
        raise Refused(_("That is not a match of this competition that is still to be played."))
    return item


def shift_day(competition: Competition, minutes: int, actor: audit.Actor, day: date | None = None) -> None:
    """Move a day's waiting matches, unless they are pinned. By default the day is today, or the next with any."""
    if not 0 < abs(minutes) <= LONGEST_SHIFT:
        raise Refused(_("Shift by 1 to %(limit)s minutes.") % {"limit": LONGEST_SHIFT})
    with _changing(competition) as programme:
        day = day or day_to_show(by_day(programme.waiting), None)
        items = [each for each in programme.waiting if day_of(each) == day and not each.pinned]
        if not items:
            raise Refused(_("That day has no matches left that can be shifted."))
        _shift(programme, items, minutes, programme.now)
        audit.log(actor, "timetable.shifted", competition, after={"fixtures": len(items), "minutes": minutes})


def shifted(programme: Programme) -> list[Item]:
    """What undoing the last shift would move back: not what has since been called, pinned or moved again."""
    at = programme.timetable.shifted_at
    return [each for each in programme.waiting if at and each.moved_at == at and not each.pinned]


def undo_shift(competition: Competition, actor: audit.Actor) -> None:
    with _changing(competition) as programme:
        if not (items := shifted(programme)):
            raise Outdated(_("There is no shift to undo."))
        _shift(programme, items, -programme.timetable.shifted_by, None)
        audit.log(actor, "timetable.shift_undone", competition, after={"fixtures": len(items)})


def remove_timetable(competition: Competition, actor: audit.Actor) -> None:
    """Matches that are still to be played lose their times and courts."""
    with _changing(competition) as programme:
        unplayed = [each for each in programme.items.values() if each.is_placed and not each.is_played]
        place(programme, [each._replace(starts_at=None, court="", pinned=False) for each in unplayed])
        Call.objects.filter(competition=competition).delete()
        programme.timetable.delete()
        audit.log(actor, "timetable.removed", competition, before={"fixtures": len(unplayed)})


@contextmanager
def _changing(competition: Competition) -> Iterator[Programme]:
    with locked(competition) as competition:
        require_open(competition)
        yield Programme(competition, require_timetable(competition))


def _shift(programme: Programme, items: Sequence[Item], minutes: int, stamp: datetime | None) -> None:
    starts = [each.starts_at + timedelta(minutes=minutes) for each in items if each.starts_at]
    for edge in (min(starts), max(starts)):
        check_in_season(programme.competition, timezone.localtime(edge))
    place(programme, [each._replace(starts_at=start) for each, start in zip(items, starts, strict=True)])
    programme.timetable.shifted_at, programme.timetable.shifted_by = stamp, minutes
    programme.timetable.save()


def _place_of(item: Item) -> tuple[datetime | None, str]:
    return item.starts_at, item.court
