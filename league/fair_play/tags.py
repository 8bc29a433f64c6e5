"""Fair play in words, and its few appearances on other pages."""

from collections.abc import Iterator
from typing import Any

from django import template
from django.utils.formats import number_format
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from league.core.models import Competition, Player
from league.core.queries.permissions import Visitor, selves_of
from league.core.views.access import visible_to
from league.fair_play.forms import EFFECTS, SECTIONS
from league.fair_play.models import TIERS, TRIGGERS, Appeal, FairPlayRecord, Sanction
from league.fair_play.queries.notices import current, left_standing, sanctions_told_to
from league.fair_play.queries.restrictions import public_mark
from league.fair_play.rules.findings import Verdict
from league.fair_play.rules.patterns import Finding, Trigger
from league.fair_play.rules.risk import Part
from league.fair_play.rules.sanctions import Tier
from league.infra.humanize import decimal, percentage

register = template.Library()

SIGNALS = {
    "age": _("Account age"),
    "play_time": _("Play time"),
    "win_rate": _("Win rate"),
    "opposition": _("Opponents' average above their rating"),
    "sharing": _("Sharing or input anomaly"),
}
EVASION = {
    "phone": _("new accounts on one phone"),
    "payment": _("new accounts on one payment method"),
    "vpn": _("a VPN"),
    "container": _("a container"),
}
VERDICTS = {
    Verdict.CLEAR: _("nothing"),
    Verdict.CASE: _("a case, but no sanction"),
    Verdict.WATCH: _("being watched"),
    Verdict.BORDERLINE: _("being watched, with the rest left to you"),
    Verdict.SANCTION: _("a sanction"),
}
HEADLINES = TIERS | {
    Tier.SOFT: _("Your rating gains are on hold"),
    Tier.MEDIUM: _("You are out of ranked play"),
    Tier.HARD: _("You are out of every queue"),
}
ACTIONS = {
    "appeal.made": _("Appeal made"),
    "calibration.passed": _("Calibration passed"),
    "case.dismissed": _("Case dismissed"),
    "case.grew": _("New finding"),
    "case.opened": _("Case opened"),
    "case.upheld": _("Case upheld"),
    "gains.given_back": _("Discarded gains given back"),
    "matches.restored": _("Matches restored"),
    "matches.voided": _("Matches voided"),
    "mode.enforce": _("Set to enforce"),
    "mode.observe": _("Set to observe"),
    "mode.off": _("Turned off"),
    "player.reported": _("Reported by a player"),
    "player.trusted": _("Added to the control group"),
    "player.untrusted": _("Taken out of the control group"),
    "rating.deducted": _("Points taken"),
    "rating.given_back": _("Points given back"),
    "rating.reset": _("Rating reset"),
    "rating.reset_undone": _("Reset undone"),
    "sanction.imposed": _("Sanction imposed"),
    "sanction.overturned": _("Sanction overturned"),
    "sanction.reinstated": _("Player reinstated"),
    "sanction.rejected": _("Appeal rejected"),
    "sanction.unenforced": _("Sanction ended, as fair play is no longer enforced"),
    "settings.changed": _("Thresholds changed"),
    "shadow.changed": _("Shadow thresholds changed"),
}

for _name, _words in {
    "signal": SIGNALS,
    "evasion": EVASION,
    "verdict": VERDICTS,
    "action": ACTIONS,
    "trigger": TRIGGERS,
    "headline": HEADLINES,
}.items():
    register.filter(f"{_name}_name", lambda key, words=_words: words[key])


@register.filter
def measurement(part: Part) -> str:
    if part.measured is None:
        return gettext("not known")
    figure, whole = part.measured, round(part.measured)
    return {
        "age": ngettext("%(count)s day", "%(count)s days", int(figure)) % {"count": int(figure)},
        "play_time": gettext("%(count)s min") % {"count": number_format(whole, force_grouping=True)},
        "win_rate": percentage(f"{100 * figure:.0f}"),
        "opposition": f"{whole:+}".replace("-", "−"),
    }.get(part.signal, decimal(f"{figure:.2f}"))


@register.filter
def finding_figure(finding: Finding) -> str:
    if finding.figure is None:
        return ""
    if finding.trigger is Trigger.RISK:
        return gettext("The latest score was %(score).2f.") % {"score": finding.figure}
    if finding.trigger is Trigger.RAPID_GAIN:
        return gettext("They gained %(points)d points.") % {"points": finding.figure}
    odds = number_format(round(1 / max(finding.figure, 1e-9)), force_grouping=True)
    return gettext("Honest play would give such results at most once in %(odds)s times.") % {"odds": odds}


@register.filter
def record_details(record: FairPlayRecord) -> str:
    return " · ".join(map(str, _details(record.details)))


@register.filter
def effects(sanction: Sanction) -> list[object]:
    """A sanction's effects, in words. Queue priority and waits are left out for someone who cannot queue at all."""
    if sanction.tier >= Tier.HARD:
        return [gettext("No ranked play."), EFFECTS[Tier.HARD]]
    return [EFFECTS[tier] for tier in Tier if Tier.SOFT <= tier <= sanction.tier]


@register.filter
def still_standing(sanction: Sanction) -> str:
    return "; ".join(left_standing(sanction))


@register.filter
def check_names(appeal: Appeal) -> str:
    return ", ".join(str(Appeal.Check(each).label) for each in appeal.checks)


@register.simple_tag(takes_context=True)
def public_sanction(context: template.Context, player: Player) -> Sanction | None:
    return public_mark(player, visible_to(context["request"]))


@register.simple_tag(takes_context=True)
def may_report_player(context: template.Context, player: Player, competition: Competition | None) -> bool:
    if not (competition and competition.watches_fair_play and competition.is_open):
        return False
    selves = selves_of(context["request"].user)
    return bool(selves) and player.pk not in selves


@register.filter
def has_notices(user: Visitor) -> bool:
    return current(sanctions_told_to(user)).exists()


def _details(details: dict[str, Any]) -> Iterator[object]:
    yield from (TRIGGERS[each["trigger"]] for each in details.get("findings", ()))
    if "tier" in details:
        yield TIERS[details["tier"]]
    if days := details.get("days"):
        yield ngettext("%(count)s day", "%(count)s days", days) % {"count": days}
    if "points" in details:
        yield f"−{details['points']}"
    if count := len(details.get("matches", ())):
        yield ngettext("%(count)s match", "%(count)s matches", count) % {"count": count}
    if checks := details.get("checks"):
        yield gettext("Checks passed: %(checks)s") % {"checks": check_names(Appeal(checks=checks))}
    labels = {name: label for section in SECTIONS.values() for name, label in section.items()}
    yield from (f"{labels.get(name, name)}: {value}" for name, value in (details.get("values") or {}).items())
    if "score" in details:
        parts = " + ".join(f"{SIGNALS[each['signal']]} {each['contribution']:.2f}" for each in details["signals"])
        factor = "" if details["factor"] == 1 else f" × {details['factor']:g}"
        yield gettext("Score %(score).2f from (%(parts)s)%(factor)s") % {**details, "parts": parts, "factor": factor}
