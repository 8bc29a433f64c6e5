"""Keeping the stored list in step with the history. All of these need the competition's lock.

Whatever comes after everything else is applied at once. Any other change marks the list as stale, and it is worked out
afresh before the write ends.
"""

from collections.abc import Sequence

from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.translation import gettext as _

from league.challenges.models import ListState, MatchShift, Rung
from league.challenges.queries import is_next, record_of, replayed_ladder, result_of, stored_ladder, stored_shifts
from league.challenges.rules import MAX_ENTRANTS, Happening, Ladder, Shift
from league.core.models import Competition, Match
from league.core.queries.previews import Change
from league.infra.batches import batches
from league.infra.db import writes
from ratings.errors import Refused


def mark_stale(competition: Competition) -> None:
    ListState.objects.update_or_create(competition=competition, defaults={"is_stale": True})


def rebuild(competition: Competition) -> None:
    mark_stale(competition)
    refresh(competition)


def follow_events(competition: Competition, ids: Sequence[int]) -> None:
    match = Match.objects.filter(pk=ids[0]).first() if len(ids) == 1 else None
    if match and match.is_final_match and is_next(competition, match):
        follow(competition, [result_of(competition.ruleset, match.at, match.pk, match.sides, match.outcome_id)])
    else:
        mark_stale(competition)


def follow(competition: Competition, happenings: Sequence[Happening]) -> None:
    """They are stored already, and nothing comes after them."""
    if not ListState.objects.filter(competition=competition, is_stale=True).exists():
        _store(competition, stored_ladder(competition).follow(happenings))


def refresh(competition: Competition) -> None:
    if not ListState.objects.filter(competition=competition, is_stale=True).update(is_stale=False):
        return
    ladder, stored = replayed_ladder(Change(competition)), stored_shifts(competition)
    for batch in batches(list(stored.keys() - ladder.shifts.keys())):
        MatchShift.objects.filter(pk__in=batch).delete()
    ladder.shifts = {pk: shift for pk, shift in ladder.shifts.items() if stored.get(pk) != shift}
    _store(competition, ladder)


def _store(competition: Competition, ladder: Ladder) -> None:
    if len(ladder.order) > MAX_ENTRANTS:
        raise Refused(_("A challenge ladder can have up to %(limit)s entrants.") % {"limit": intcomma(MAX_ENTRANTS)})
    rungs = {rung.player_id: rung for rung in competition.rungs.all()}
    same = {pk for pk, rung in rungs.items() if record_of(rung) == ladder.records.get(pk)}
    for batch in batches([rung.pk for pk, rung in rungs.items() if pk not in same]):
        Rung.objects.filter(pk__in=batch).delete()
    Rung.objects.bulk_create(
        Rung(
            competition=competition,
            player_id=pk,
            rank=each.place,
            played=each.played,
            won=each.won,
            drawn=each.drawn,
            away_until=each.away_until,
            moves=tuple(each.moves),
        )
        for pk, each in ladder.records.items()
        if pk not in same
    )
    rows = [(pk, competition.pk, *shift) for pk, shift in ladder.shifts.items()]
    writes.replace(MatchShift, ("match", "competition", *Shift._fields), rows)
