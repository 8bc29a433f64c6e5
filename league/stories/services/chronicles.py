"""Keeping awards, weeks and recaps up to date. A timer finds those that are behind, so a new result costs nothing.

Reading carries on from the latest bookmark that still holds. A bookmark is spoilt by a change at or before it, which
`note_change` is told of, or by a result added before it, which shows when the results after it are counted.
"""

import time
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import zip_longest
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import DateTimeField, F, Q, QuerySet, Value
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce, Least
from django.utils import timezone

from league.core.models import Competition, Event
from league.core.models.jobs import BEGINNING
from league.core.queries.history import decode_entries, decode_sides, in_order
from league.core.rules.results import is_double_forfeit
from league.core.rules.ruleset import Ruleset
from league.core.services.locks import between_writes
from league.infra import jobs
from league.infra.batches import Progress, batches, reporting, without_collecting
from league.infra.db import writes
from league.infra.db.reads import raw_rows, snapshot
from league.infra.job_alerts import deliver_on_commit
from league.infra.models import Job, to_packed
from league.infra.text import hashed
from league.stories.models import Award, Bookmark, Chronicle, Week
from league.stories.queries.recaps import champions_of
from league.stories.rules import EDITION, Earned, Kind, Story, Summary, keeps_bookmark, monday_of
from ratings.events import Match
from ratings.state import States

RESULTS_PER_BOOKMARK = 500
AWARDS_PER_WRITE, PAUSE_SECONDS = 5000, 0.1
# After a reading, its competition waits this many times as long as it took. A busy ladder then cannot fill a worker.
REST = 4

AWARD_FIELDS = ("competition", "kind", "player", "figure", "match", "source", "at", "position")
BOOKMARK_FIELDS = ("competition", "position", "at", "number", "story")


@dataclass
class Reading:
    """What replaces everything that was stored after `start`."""

    start: Bookmark
    first_monday: int
    summary: Summary | None = None
    awards: list[writes.Row] = field(default_factory=list)
    bookmarks: list[writes.Row] = field(default_factory=list)
    weeks: dict[int, Summary] = field(default_factory=dict)


def note_change(competition: Competition, since: Combinable) -> None:
    """Call under the competition's lock."""
    earliest = Coalesce(Least("changed_since", since), "changed_since", since, output_field=DateTimeField())
    Chronicle.objects.filter(competition=competition).update(changed_since=earliest)


def behind() -> QuerySet[Competition]:
    is_asked_for = Q(chronicle__revision=F("revision"), chronicle__edition=EDITION)
    has_stories = Q(match_count__gt=0) | Q(chronicle__isnull=False)
    return Competition.objects.filter(has_stories).exclude(is_asked_for)


def ask_for_next_chronicle() -> None:
    """One runs at a time, which leaves the worker's other thread free for recalculations."""
    longest_waiting = behind().filter(owed=None).order_by(F("chronicle__created_at").asc(nulls_first=True), "-pk")
    for competition in longest_waiting.select_related("chronicle"):
        last: Chronicle | None = getattr(competition, "chronicle", None)
        now = timezone.now()
        if last and last.finished_at and last.duration and now < last.finished_at + REST * last.duration:
            continue
        if not Chronicle.objects.unfinished().filter(state__in=Job.LIVE).exists():
            deliver_on_commit(ask_for_chronicle(competition))
        return


def ask_for_chronicle(competition: Competition) -> Chronicle:
    now = timezone.now()
    afresh = {"state": Job.State.WAITING, "created_at": now, "due_at": now, "finished_at": None}
    afresh |= {"failures": 0, "interruptions": 0, "revision": competition.revision, "edition": EDITION}
    return Chronicle.objects.update_or_create(competition=competition, defaults=afresh)[0]


def run_chronicle(job_id: int) -> None:
    jobs.run(Chronicle, job_id, _catch_up)
    ask_for_next_chronicle()


def bring_up_to_date(competition: Competition) -> None:
    """Here and now, for sample data. It keeps no claim on the job, so no worker may be running."""
    competition.refresh_from_db()
    chronicle = ask_for_chronicle(competition)
    Chronicle.objects.filter(pk=chronicle.pk).update(state=Job.State.RUNNING)
    _catch_up(chronicle, lambda fraction: None)


def _catch_up(chronicle: Chronicle, progress: Progress) -> None:
    if reading := _read(chronicle, progress):
        _store_awards(chronicle, reading)
    with transaction.atomic():
        jobs.finish(chronicle)
        if reading:
            _store_figures(chronicle, reading)


def _read(chronicle: Chronicle, progress: Progress) -> Reading | None:
    """Nothing is read while the ledger is out of date. The recalculation ends with a new revision."""
    competition = chronicle.competition
    _drop_spoilt_bookmarks(competition)
    with snapshot():
        competition.refresh_from_db()
        if competition.recalculating:
            return None
        return read_from(competition, _latest_bookmark(competition), progress)


def _drop_spoilt_bookmarks(competition: Competition) -> None:
    """A change that comes after this is noted again, and the next reading mends whatever it spoilt."""
    with between_writes(competition):
        competition.refresh_from_db()
        chronicle, rules = Chronicle.objects.filter(competition=competition), competition.ruleset
        read_under, since = chronicle.values_list("rules", "changed_since").get()
        in_force = hashed(repr((EDITION, rules.multipliers, rules.scoring)))
        if since := since if read_under == in_force else BEGINNING:
            Bookmark.objects.filter(competition=competition, at__gte=since).delete()
            chronicle.update(rules=in_force, changed_since=None)


def _latest_bookmark(competition: Competition) -> Bookmark:
    for bookmark in Bookmark.objects.filter(competition=competition).defer("story").order_by("-position"):
        if bookmark.position + _results_after(competition, bookmark).count() == competition.match_count:
            return bookmark
    return Bookmark(position=0, at=BEGINNING, number=0, story=to_packed(Story()))


def _results_after(competition: Competition, bookmark: Bookmark) -> QuerySet[Event]:
    results: QuerySet = in_order(competition, bookmark.at).filter(kind__in=Event.RESULTS, status=Event.Status.FINAL)
    return results.exclude(at=bookmark.at, number__lte=bookmark.number)


@without_collecting()
def read_from(competition: Competition, start: Bookmark, progress: Progress) -> Reading:
    story, key, is_rated = msgspec.msgpack.decode(start.story, type=Story), competition.pk, competition.is_rated
    reading, multipliers = Reading(start, story.monday), competition.ruleset.multipliers
    rules = competition.ruleset if is_rated else replace(Ruleset.choose("skill"), scoring=competition.ruleset.scoring)
    system, strengths = rules.engine, States(rules.engine.base)
    strengths.update(story.strengths)
    story.strengths = strengths

    def close_week() -> None:
        if story.week.matches:
            reading.weeks[story.monday] = story.week_summary()

    ledger: Any = "ledger__entries" if is_rated else Value("")
    columns = ("id", "origin", "source", "at", "day", "sides", "outcome_id", ledger)
    rows = raw_rows(_results_after(competition, start).values_list(*columns))
    for row in reporting(rows, competition.match_count - start.position, progress):
        pk, origin, source, at, day, sides, outcome, packed = row
        match = Match(origin or pk, day, decode_sides(sides), multipliers[outcome])
        if monday_of(day) > story.monday:
            close_week()
            story.begin_week(monday_of(day))
        if is_rated:
            entries = decode_entries(packed) if packed else []
        else:
            entries = system.play(match, strengths) if match.multiplier and not is_double_forfeit(match.sides) else []
        earned, position = story.read(match, entries, system, is_own=not source), story.season.matches
        for each in earned:
            reading.awards.append((key, *_columns(each), match.id, source, writes.adapt_time(at), position))
        if not position % RESULTS_PER_BOOKMARK and _is_kept(position, competition.match_count):
            reading.bookmarks.append((key, position, writes.adapt_time(at), match.id, to_packed(story)))
    close_week()
    reading.summary = story.season_summary()
    if competition.finished_at and story.season.matches:
        reading.awards += _season_awards(competition, story, reading.summary, competition.finished_at)
    return reading


def _season_awards(competition: Competition, story: Story, summary: Summary, at: datetime) -> list[writes.Row]:
    records, improved = story.season.records, summary.boards["most_improved"]
    champions = [player.pk for player in champions_of(competition)]
    earned = [Earned(Kind.CHAMPION, pk, records[pk].won) for pk in champions if pk in records]
    earned += [Earned(Kind.MOST_IMPROVED, pk, figure) for pk, figure in improved if figure == improved[0][1]]
    place = (None, writes.adapt_time(at), summary.matches + 1)
    return [(competition.pk, *_columns(each), records[each.player].last_win, *place) for each in earned]


def _columns(earned: Earned) -> tuple[str, int, int]:
    return earned.kind.value, earned.player, earned.figure


def _is_kept(position: int, total: int) -> bool:
    return keeps_bookmark(position // RESULTS_PER_BOOKMARK, total // RESULTS_PER_BOOKMARK)


def _store_awards(chronicle: Chronicle, reading: Reading) -> None:
    """Many are replaced a batch at a time, so that on SQLite no result waits long to be recorded.

    The bookmarks that they follow from go first. If the worker stops half way, the next reading starts no later.
    """
    competition, start = chronicle.competition, reading.start
    Bookmark.objects.filter(competition=competition, position__gt=start.position).delete()
    stored = Award.objects.filter(competition=competition).values_list("pk", flat=True)
    later = stored.filter(at__gte=start.at, position__gt=start.position)
    final = stored.filter(kind__in=[Kind.CHAMPION, Kind.MOST_IMPROVED])
    stale = batches(sorted({*later, *final}), AWARDS_PER_WRITE)
    for number, (old, new) in enumerate(zip_longest(stale, batches(reading.awards, AWARDS_PER_WRITE))):
        time.sleep(PAUSE_SECONDS if number else 0)
        with transaction.atomic():
            if not Chronicle.objects.select_for_update().filter(pk=chronicle.pk, attempt=chronicle.attempt).exists():
                raise jobs.Superseded
            Award.objects.filter(pk__in=old or ()).delete()
            writes.insert(Award, AWARD_FIELDS, new or ())


def _store_figures(chronicle: Chronicle, reading: Reading) -> None:
    competition = chronicle.competition
    bookmarks = Bookmark.objects.filter(competition=competition)
    earlier = bookmarks.filter(position__lte=reading.start.position).values_list("position", flat=True)
    bookmarks.exclude(position__in=[each for each in earlier if _is_kept(each, competition.match_count)]).delete()
    writes.insert(Bookmark, BOOKMARK_FIELDS, reading.bookmarks)

    Week.objects.filter(competition=competition, monday__gte=date.fromordinal(reading.first_monday or 1)).delete()
    Week.objects.bulk_create(
        Week(competition=competition, monday=date.fromordinal(day), summary=each) for day, each in reading.weeks.items()
    )
    Chronicle.objects.filter(pk=chronicle.pk).update(summary=reading.summary, read_at=timezone.now())
