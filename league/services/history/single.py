"""One event, which is rated on the spot if nothing comes after it."""

from collections.abc import Iterable, Sequence

from django.utils.translation import gettext as _

from league.models import Competition, Event
from league.models.fields import to_packed
from league.queries.cascade import Cascade
from league.queries.fair_play.freezes import freezes_before
from league.queries.history import for_engine
from league.queries.states import Lineup, lineup_at
from league.services import ledger, participants
from league.services.fair_play.owing import owe_evaluation
from league.services.recalculation import owe
from league.services.tournaments import totals
from ratings import ENGINE_VERSION
from ratings.replay import apply


def store(
    competition: Competition, event: Event, cause: str, was: Event | None = None, lineup: Lineup | None = None
) -> None:
    """Save a new event, or a changed copy of `was`. Pass `lineup` if it has been read already."""
    if lineup and (freezes := freezes_before(competition, lineup, event.at)):
        store_freezes(competition, freezes)
        lineup = None
    if was and was.is_final_match:
        totals.take_out(competition, [was.pk])
    event.save()
    if event.is_final_match:
        totals.put_in(competition, [event.pk])
    resume_play(competition, [event])
    if was is None or (was.at, was.sides) != (event.at, event.sides):
        participants.index(competition, [event], replacing=was is not None)
    competition.match_count += event.is_final_match - bool(was and was.is_final_match)

    if was and was.counts:
        owe(competition, min(was.at, event.at), cause)
    elif event.counts and not _rate_at_once(competition, event, lineup):
        owe(competition, event.at, cause)
    if event.is_final_match:
        owe_evaluation(competition, event.player_ids)


def store_freezes(competition: Competition, changes: Sequence[Event]) -> None:
    for event in changes:
        store(competition, event, _("Fair play"), Event.objects.get(pk=event.pk) if event.pk else None)


def resume_play(competition: Competition, events: Iterable[Event]) -> None:
    """A reopened season's clock runs again once someone plays or queues after it had finished."""
    played = (each.at for each in events if each.kind in (Event.Kind.MATCH, Event.Kind.QUEUE_DAY))
    if (paused := competition.paused_at) and any(at > paused for at in played):
        competition.paused_at = None


def _rate_at_once(competition: Competition, event: Event, lineup: Lineup | None) -> bool:
    if not competition.is_rated or competition.recalculating or competition.engine_version != ENGINE_VERSION:
        return False
    lineup = lineup or lineup_at(competition, event.player_ids, event.at, event.pk)
    if lineup.has_later_events:
        return False
    ruleset = competition.ruleset
    entries = apply(ruleset.engine, for_engine(event, ruleset), lineup.states)
    cascade = Cascade(ruleset, states=lineup.states, ledger=[(event.pk, to_packed(entries))])
    ledger.publish(competition, cascade, retired={pk for pk, player in lineup.players.items() if player.retired})
    return True
