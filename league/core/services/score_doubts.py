"""Keeping the list of results that contradict their scores, until somebody says that both are right."""

from collections.abc import Collection, Iterable

from league.core.models import Competition, Event, ScoreDoubt
from league.core.rules.results import contradicts_score
from league.core.services import audit
from league.core.services.locks import between_writes
from league.infra.batches import batches


def note_doubts(competition: Competition, events: Iterable[Event]) -> None:
    doubts = [
        ScoreDoubt(event_id=each.pk, competition=competition)
        for each in events
        if contradicts_score(each.sides) and each.kind == Event.Kind.MATCH
    ]
    ScoreDoubt.objects.bulk_create(doubts, ignore_conflicts=True)


def drop_doubts(match_ids: Collection[int]) -> None:
    for batch in batches(list(match_ids)):
        ScoreDoubt.objects.filter(event__in=batch).delete()


def accept_scores(competition: Competition, match_ids: Collection[int], actor: audit.Actor) -> None:
    with between_writes(competition):
        drop_doubts(match_ids)
        audit.log(actor, "scores.accepted", competition, after={"matches": len(match_ids)})
