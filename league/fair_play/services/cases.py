"""Opening a case, and adding to it. A player has one open case in a competition."""

from collections.abc import Collection, Sequence

from django.contrib.auth.models import User
from django.db.models import Min, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Competition, Event, Player
from league.core.services.audit import Actor
from league.core.services.locks import require_open
from league.core.services.validation import clean_reason
from league.fair_play.models import FairPlayCase, PlayerReport
from league.fair_play.queries.cases import open_case_of
from league.fair_play.queries.evidence import final_matches_of
from league.fair_play.rules.patterns import Finding, Trigger
from league.fair_play.rules.risk import Risk
from league.fair_play.services import records
from league.fair_play.services.permissions import guarded, require_impartial, require_latest, require_on
from league.infra.rate_limits import Limit
from league.reporting.queries.reporters import Reporter
from ratings.errors import NotAllowed, Outdated, Refused

REPORTS = Limit("player reports", 10, 24 * 60 * 60)
MOST_CITED = 10
URGENT = (Trigger.SANCTIONED_LINK, Trigger.REPEAT)


def add_findings(
    competition: Competition, player: int, findings: Sequence[Finding], risk: Risk | None = None, actor: Actor = None
) -> FairPlayCase:
    """Add findings to the player's open case, or to a new one. Needs the competition's lock."""
    now = timezone.now()
    case = open_case_of(competition.pk, player)
    action = "case.grew" if case else "case.opened"
    if case is None:
        cited = Event.objects.filter(pk__in=[match for finding in findings for match in finding.matches[:1]])
        began_at = min(now, cited.aggregate(first=Min("at"))["first"] or now)
        case = FairPlayCase(competition=competition, player_id=player, began_at=began_at, opened_at=now)
    known = {(each.trigger, each.partner): each for each in case.findings}
    new = [each for each in findings if (each.trigger, each.partner) not in known]
    case.findings = tuple((known | {(each.trigger, each.partner): each for each in findings}).values())
    case.urgent |= any(each.trigger in URGENT for each in new)
    if risk and (case.risk is None or risk.score >= case.risk.score):
        case.risk = risk
    case.save()
    if new:
        records.record(case, action, actor, findings=[each._asdict() for each in new], **records.figures(risk))
    return case


def open_case(competition: Competition, player: Player, user: User) -> FairPlayCase:
    require_impartial(user, competition, player.pk)
    with guarded(competition):
        require_on(competition)
        require_latest(competition)
        return add_findings(competition, player.pk, [Finding(Trigger.STAFF)], actor=user)


def join(case: FairPlayCase, other: FairPlayCase) -> None:
    """Make one open case part of another, so that they are read and closed together."""
    case.with_joined.update(status=FairPlayCase.Status.JOINED, joined_to=other)
    other.urgent |= case.urgent
    other.save(update_fields=["urgent"])


def join_cases(duplicate: Player, survivor: Player) -> None:
    """Join two players' open cases before the players are merged. Needs every competition's lock."""
    for case in duplicate.fair_play_cases.filter(status=FairPlayCase.Status.OPEN):
        if other := open_case_of(case.competition_id, survivor.pk):
            join(case, other)


def separate_cases(player: Player) -> None:
    """Separate two players' cases after their merge is undone. Needs every competition's lock."""
    theirs, in_theirs = Q(player=player), Q(joined_to__player=player)
    for case in FairPlayCase.objects.filter(theirs ^ in_theirs, status=FairPlayCase.Status.JOINED).order_by("pk"):
        case.joined_to = open_case_of(case.competition_id, case.player_id)
        case.status = FairPlayCase.Status.JOINED if case.joined_to else FairPlayCase.Status.OPEN
        case.save(update_fields=["joined_to", "status"])


def report_player(
    competition: Competition, accused: Player, matches: Collection[int], reason: str, reporter: Reporter
) -> None:
    """Record a report about a player. It returns nothing, so the reporter cannot learn whether there is a case."""
    reason, cited = clean_reason(reason, required=True), sorted(set(matches))
    require_on(competition)
    require_open(competition)
    _check_report(competition, accused, cited, reporter)
    REPORTS.spend(reporter.user.pk)
    with guarded(competition):
        require_open(competition)
        sent = PlayerReport.objects.filter(
            reporter=reporter.selves[0], case__competition=competition, case__player=accused
        )
        if earlier := next((each for each in sent if each.matches == cited), None):
            if earlier.reason == reason:
                return
            raise Outdated(_("You have reported these matches already."))
        case = add_findings(competition, accused.pk, [Finding(Trigger.REPORTS, matches=tuple(cited))])
        report = case.reports.create(reporter_id=reporter.selves[0], matches=cited, reason=reason, at=timezone.now())
        records.record(case, "player.reported", report=report.pk, matches=cited)


def _check_report(competition: Competition, accused: Player, cited: Sequence[int], reporter: Reporter) -> None:
    if not reporter.selves or not reporter.can_see(competition):
        raise NotAllowed(_("To report a player you need an account that is linked to a player."))
    if accused.pk in reporter.selves:
        raise NotAllowed(_("You cannot report yourself."))
    if not 1 <= len(cited) <= MOST_CITED:
        raise Refused(_("Choose from 1 to %(limit)s matches.") % {"limit": MOST_CITED})
    if final_matches_of(competition, accused.pk).filter(event__in=cited).count() < len(cited):
        raise Refused(_("Choose only final matches that %(name)s played in this competition.") % {"name": accused})
