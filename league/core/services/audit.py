"""Writing the change log."""

from typing import Any

import msgspec
from django.conf import settings
from django.contrib.auth.models import User
from django.utils import translation

from league.core.models import AuditEntry, Competition, Event
from league.core.rules.scores import side_as_facts
from league.infra.db import instances
from league.infra.text import Phrase

Actor = User | None
"""Who made a change. `None` is a command or the schedule."""


def entry(
    actor: Actor,
    action: str,
    competition: Competition | None = None,
    *,
    event: Event | None = None,
    before: object = None,
    after: object = None,
    reason: str = "",
) -> AuditEntry:
    return AuditEntry(
        actor=actor,
        action=action,
        competition=competition,
        event_id=event.pk if event else None,
        before=_plain(before),
        after=_plain(after),
        reason=reason,
        reason_facts=reason.facts if isinstance(reason, Phrase) else None,
    )


def log(actor: Actor, action: str, competition: Competition | None = None, **details: Any) -> None:
    instances.add(entry(actor, action, competition, **details))


def facts(event: Event) -> dict[str, object]:
    return {
        "status": event.status,
        "at": event.at,
        "sides": list(map(side_as_facts, event.sides)),
        "outcome": event.outcome_id,
        "statistics": event.statistics and {player: each._asdict() for player, each in event.statistics.items()},
        "amount": event.amount,
    }


def _plain(value: object) -> Any:
    """Labels are stored in English, whichever language the player who caused the entry was reading."""
    return msgspec.to_builtins(value, enc_hook=_in_english, str_keys=True)


def _in_english(label: object) -> str:
    with translation.override(settings.LANGUAGE_CODE):
        return str(label)
