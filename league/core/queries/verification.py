"""Check the stored numbers against the history, without writing."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from django.utils.translation import gettext as _

from league.core.models import Competition, Event, Player
from league.core.models.jobs import BEGINNING
from league.core.queries.cascade import Fold
from league.core.queries.competitions import former_ids
from league.core.queries.history import decode_entries, rows_with_ledger
from league.core.queries.kinds import kind_of
from league.core.queries.links import Links, relinks_into
from league.core.queries.results import name_of
from league.core.queries.states import latest_states, starting_ratings
from league.infra.batches import Progress, portion, reporting
from league.infra.db.reads import snapshot
from league.infra.models import to_packed
from ratings import ENGINE_VERSION
from ratings.state import Entry


def first_difference(competition: Competition, progress: Progress | None = None) -> str | None:
    with snapshot():
        competition.refresh_from_db()
        if competition.owed and competition.owed.has_failed:
            words = _("The numbers are out of date, because their recalculation failed: %(error)s")
            return words % {"error": competition.owed.error}
        if competition.recalculating:
            return _("The numbers are being recalculated. Try again when that has finished.")
        if difference := next(_against_matches(competition), None):
            return difference
        if not competition.is_rated:
            return next(kind_of(competition).differences(competition), None)
        # Another engine's numbers cannot be recomputed, only checked against each other.
        same_engine = competition.engine_version == ENGINE_VERSION
        checks = [_against_replay, _against_itself] if same_engine else [_against_itself]
        for step, check in enumerate(checks):
            if difference := next(check(competition, progress and portion(progress, step, len(checks))), None):
                return difference
        return None


def _against_matches(competition: Competition) -> Iterator[str]:
    """Check links from either end. The other end may be private, so only the match is named."""
    relinks = relinks_into(competition) if competition.is_rated else chain(*Links(competition).relinks().values())
    for _was, link in relinks:
        yield _("Match %(id)s is not in the ladder as it is in its own competition.") % {"id": link.origin}
    if competition.is_rated:
        links = Event.objects.filter(source__isnull=False, competition=competition, kind=Event.Kind.LINK)
        counted = Counter(links.filter(status=Event.Status.FINAL).values_list("source", flat=True))
        if counted != Counter(competition.linked_counts):
            yield _("The number of matches that count from other competitions is wrong.")


def _against_replay(competition: Competition, progress: Progress | None) -> Iterator[str]:
    fold = Fold(competition, with_ledger=True, former_ids=former_ids(competition), progress=progress)
    for row, entries in fold:
        if (entries and to_packed(entries)) != row[-1]:
            stored = decode_entries(row[-1]) if row[-1] else None
            if stored != entries:
                facts = {"event": _event(row[0]), "stored": _words(stored), "replayed": _words(entries)}
                yield _("%(event)s: the ledger has %(stored)s, but a replay gives %(replayed)s.") % facts
    published = latest_states(competition)
    for player in sorted(published.keys() | fold.states.keys()):
        shown, replayed = published.get(player), fold.states.get(player)
        if shown != replayed:
            states = {"name": _name(player), "shown": shown, "replayed": replayed}
            yield _("%(name)s: the standings have %(shown)s, but a replay gives %(replayed)s.") % states


def _against_itself(competition: Competition, progress: Progress | None) -> Iterator[str]:
    system = competition.ruleset.engine
    ratings = starting_ratings(competition)
    rows = rows_with_ledger(competition, BEGINNING)
    for row in reporting(rows, competition.match_count, progress) if progress else rows:
        for entry in decode_entries(row[-1]) if row[-1] else ():
            if entry.before.rating != (previous := ratings.get(entry.player, system.base)):
                facts = {"event": _event(row[0]), "name": _name(entry.player), "start": entry.before.rating}
                yield _("%(event)s: %(name)s starts on %(start)s, but was on %(was)s.") % {**facts, "was": previous}
            ratings[entry.player] = entry.after
    for player, rating, state in competition.standings.values_list("player_id", "rating", "state").iterator():
        # Finishing a season writes the last decay into the column.
        shown = state.rating if competition.is_finished and system.decay else rating
        if not shown == state.rating == ratings.get(player):
            facts = {"name": _name(player), "shown": rating, "last": ratings.get(player)}
            yield _("%(name)s: the standings have %(shown)s, but the ledger ends on %(last)s.") % facts


def _event(event_id: int) -> str:
    event = Event.objects.get(pk=event_id)
    return _("%(event)s on %(day)s") % {"event": event, "day": event.played_on}


def _name(player: int) -> str:
    return name_of(player, Player.objects.in_bulk([player]))


def _words(entries: list[Entry] | None) -> str:
    if not entries:
        return _("nothing")
    return ", ".join(
        f"{_name(each.player)} {each.before.rating} {each.change:+} "
        + _("(K %(k)s, %(count)s played)") % {"k": f"{each.k:g}", "count": each.before.played}
        for each in entries
    )
