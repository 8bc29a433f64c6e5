"""The fair play log, and the checks and mail that are left for a worker.

The log's details are numbers, ids and fixed words, never anything that someone typed.
"""

from collections.abc import Iterable

import msgspec
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone

from league.core.models import Competition, Player
from league.core.services.audit import Actor
from league.fair_play.models import FairPlayCase, FairPlayCheck, FairPlayRecord, Sanction, SanctionMail
from league.fair_play.queries.notices import notice_of, sanctions_told_to
from league.fair_play.rules.risk import Risk
from league.fair_play.rules.sanctions import Tier
from league.infra import jobs
from league.infra.batches import Progress, batches
from league.infra.delivery import deliver_on_commit
from league.infra.mail import send_templated

PLAYERS_PER_CHECK = 100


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


def owe_evaluation(competition: Competition, players: Iterable[int], *, cases_only: bool = False) -> None:
    """Call in the transaction that stores the new evidence. With fair play off it costs nothing.

    `cases_only` is for looking back over history, which may raise questions but penalises nobody.
    """
    if competition.watches_fair_play:
        for batch in batches(list(dict.fromkeys(players)), PLAYERS_PER_CHECK):
            check = FairPlayCheck.objects.create(competition=competition, players=list(batch), cases_only=cases_only)
            deliver_on_commit(check)


def tell_player(sanction: Sanction) -> None:
    if settings.EMAIL_URL and sanction.tier >= Tier.SOFT:
        roster = Player.objects.filter(teams=sanction.player_id).values("pk")
        for user in User.objects.filter(Q(player=sanction.player_id) | Q(player__in=roster)).exclude(email=""):
            deliver_on_commit(SanctionMail.objects.create(sanction=sanction, user=user))


def send_sanction_mail(mail_id: int) -> None:
    jobs.run(SanctionMail, mail_id, _send)


def _send(mail: SanctionMail, _progress: Progress) -> None:
    sanction, user = mail.sanction, mail.user
    if sanctions_told_to(user).contains(sanction):
        send_templated(
            "fair_play/mail/sanction.txt", user.email, notice=notice_of(sanction), sanction=sanction, user=user
        )
    jobs.finish(mail)
