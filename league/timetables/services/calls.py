"""Calling matches to free courts. This runs at the end of every write, so it notices any change to a result."""

from django.contrib.auth.models import User
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from league.core.models import Competition, Event
from league.core.queries.permissions import can_see
from league.core.services.locks import locked
from league.infra import outbox
from league.infra.models import Message
from league.timetables.models import Call, Timetable
from league.timetables.queries import DAY_OF_PLAY, Item, Programme, timetable_of
from league.timetables.services.changes import lock_courts
from league.tournaments.models import Fixture

CALLED = "timetables.called"


def call_matches(competition: Competition) -> None:
    """Needs the lock."""
    if not (competition.is_open and (timetable := timetable_of(competition))):
        return
    lock_courts()
    programme = Programme.of_today(competition, timetable)
    if _free_courts(programme):
        programme = Programme.of_today(competition, timetable)
    for item, court in programme.due():
        _call(programme, item, court)


def call_when_due() -> None:
    """For what no write sets off: a start time comes, a rest ends, or another competition leaves a court."""
    now = timezone.now()
    today = Fixture.objects.filter(
        competition=OuterRef("competition"),
        starts_at__range=(now - DAY_OF_PLAY, now + DAY_OF_PLAY),
        event__status=Event.Status.SCHEDULED,
    )
    running = Timetable.objects.filter(Exists(today), competition__status=Competition.Status.OPEN)
    for timetable in running.select_related("competition"):
        if Programme.of_today(timetable.competition, timetable).due():
            with locked(timetable.competition):
                pass  # Every write ends in `call_matches`.


def draft_call(message: Message) -> outbox.Draft | None:
    """There is nothing to say once the match has a result, or has been taken off its court."""
    call = Call.objects.filter(pk=message.subject or 0, ended_at=None).select_related("competition").first()
    if not (call and message.user and can_see(message.user, call.competition)):
        return None
    timetable = timetable_of(call.competition)
    programme = timetable and Programme.of_today(call.competition, timetable)
    item = programme and next((each for each in programme.items.values() if each.match == call.pk), None)
    if not (programme and item):
        return None
    return outbox.Draft({"competition": call.competition, "line": programme.line_of(item)})


def _free_courts(programme: Programme) -> bool:
    """End the calls of matches that are no longer being played, and say whether there were any."""
    competition, now = programme.competition, programme.now
    items = {each.match: each for each in programme.items.values() if each.game}
    live = [each.pk for each in programme.calls if each.competition_id == competition.pk and not each.ended_at]
    ended = [pk for pk in live if pk in items and items[pk].is_played]
    # It was voided, forfeited by a withdrawal, or given another day.
    dropped = [pk for pk in live if pk not in items]
    # People also go on court without waiting to be called.
    uncalled = [
        Call(event_id=each.game.id, competition=competition, court=each.court, called_at=now, ended_at=now)
        for each in items.values()
        if each.game and each.is_played and each.court and not each.call and _is_under_way(programme, each)
    ]
    Call.objects.filter(pk__in=ended).update(ended_at=now)
    Call.objects.filter(pk__in=dropped).delete()
    return bool(Call.objects.bulk_create(uncalled, ignore_conflicts=True) or ended or dropped)


def _is_under_way(programme: Programme, item: Item) -> bool:
    """Whether this result belongs to the play that is going on now, rather than to a match played ahead of its day."""
    assert item.game
    hours = programme.hours.get(programme.key_of(item.court), ())
    is_open = any(each.holds(programme.now, programme.now) and each.opens <= item.game.at for each in hours)
    return is_open and item.game.at > programme.now - DAY_OF_PLAY


def _call(programme: Programme, item: Item, court: str) -> None:
    assert item.match
    now = programme.now
    Call(event_id=item.match, competition=programme.competition, court=court, called_at=now).save()
    if court != item.court:
        Fixture.objects.filter(event=item.match).update(court=court, moves=F("moves") + 1, moved_at=now)
    if outbox.is_set_up():
        users = User.objects.filter(player__in=item.people, is_active=True)
        outbox.post(CALLED, [(user, item.match) for user in users])
