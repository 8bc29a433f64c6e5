"""The append-only log. Details are numbers, ids and fixed words, never anything that someone typed."""

import msgspec
from django.utils import timezone

from league.models import Competition, FairPlayCase, FairPlayRecord
from league.rules.fair_play.scoring import Risk
from league.services.audit import Actor


def record(subject: FairPlayCase | Competition, action: str, reviewer: Actor = None, /, **details: object) -> None:
    entry = FairPlayRecord(at=timezone.now(), action=action, reviewer_id=reviewer.pk if reviewer else None)
    if isinstance(subject, Competition):
        entry.competition_id = subject.pk
    else:
        entry.competition_id, entry.case_id, entry.player_id = subject.competition_id, subject.pk, subject.player_id
    entry.details = msgspec.to_builtins(details)
    entry.save()


def figures(risk: Risk | None) -> dict[str, object]:
    if risk is None:
        return {}
    signals = [{**part._asdict(), "contribution": part.contribution} for part in risk.parts]
    return {"score": risk.score, "signals": signals, "evasion": risk.evasion, "factor": risk.factor}
