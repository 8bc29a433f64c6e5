"""The fair play log, and the checks and mail that are left for a worker.

The log's details are numbers, ids and fixed words, never anything that someone typed.
"""

from collections.abc import Iterable

import msgspec
from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone

from league.core.models import Competition, Player
from league.core.services.audit import Actor
from league.fair_play.models import FairPlayCase, FairPlayCheck, FairPlayRecord, Sanction
from league.fair_play.queries.notices import notice_of, sanctions_told_to
from league.fair_play.rules.risk import Risk
from league.fair_play.rules.sanctions import Tier
from league.infra import outbox
from league.infra.batches import batches
from league.infra.job_alerts import deliver_on_commit
from league.infra.models import Message

PLAYERS_PER_CHECK = 100
SANCTION = "fair_play.sanction"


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


def schedule_evaluation(competition: Competition, players: Iterable[int], *, cases_only: bool = False) -> None:
    """Call in the transaction that stores the new evidence. With fair play off it costs nothing.

    `cases_only` is for looking back over history, which may raise questions but penalises nobody.
    """
    if competition.watches_fair_play:
        for batch in batches(list(dict.fromkeys(players)), PLAYERS_PER_CHECK):
            check = FairPlayCheck.objects.create(competition=competition, players=list(batch), cases_only=cases_only)
            deliver_on_commit(check)


def tell_player(sanction: Sanction) -> None:
    if outbox.is_set_up() and sanction.tier >= Tier.SOFT:
        roster = Player.objects.filter(teams=sanction.player_id).values("pk")
        users = User.objects.filter(Q(player=sanction.player_id) | Q(player__in=roster))
        outbox.post(SANCTION, [(user, sanction.pk) for user in users])


def draft_sanction(message: Message) -> outbox.Draft | None:
    sanction = sanctions_told_to(message.user).filter(pk=message.subject).first() if message.user else None
    return outbox.Draft({"notice": notice_of(sanction), "sanction": sanction}) if sanction else None
