"""From evidence to findings, and from findings to what happens without staff."""

from collections.abc import Collection, Iterator
from enum import IntEnum
from typing import NamedTuple

from league.fair_play.rules.evidence import Evidence
from league.fair_play.rules.patterns import Finding, Trigger, rapid_gain, suspect_pairs
from league.fair_play.rules.risk import PERSONAL, PLACES, Risk, assess_risk, is_new
from league.fair_play.rules.sanctions import HIGHEST_AUTOMATIC, Tier, after_repeat
from league.fair_play.rules.settings import FairPlaySettings


class Verdict(IntEnum):
    CLEAR = 0
    CASE = 1
    WATCH = 2
    BORDERLINE = 3
    """Too near the line to call: watched, and left to staff."""
    SANCTION = 4


EARNS = {Verdict.WATCH: Tier.WATCH, Verdict.BORDERLINE: Tier.WATCH, Verdict.SANCTION: Tier.SOFT}


class Past(NamedTuple):
    """What has been decided about the player already, so that nothing is held against them twice."""

    closed_at: float | None = None
    """When staff last closed a case."""
    closed_triggers: Collection[str] = ()
    in_force: Tier | None = None
    previous: Tier | None = None
    """The highest that ended within `repeat_days`, unless it was a mistake."""
    ended_at: float | None = None
    """When the latest sanction ended."""


class Judgement(NamedTuple):
    risk: Risk
    verdict: Verdict
    findings: tuple[Finding, ...]
    tier: Tier | None
    """The sanction that follows, if the competition enforces."""


NO_PAST = Past()


def judge(evidence: Evidence, settings: FairPlaySettings, past: Past = NO_PAST) -> Judgement:
    risk = assess_risk(evidence, settings)
    settled = () if _has_played_since(past.closed_at, evidence, settings) else past.closed_triggers
    findings = [*_suspicions(evidence, risk, settings, settled), *_patterns(evidence, settings, past)]
    verdict = Verdict.CASE if findings else Verdict.CLEAR
    if risk.corroborated and any(finding.trigger is Trigger.RISK for finding in findings):
        verdict = _verdict_on(risk.score, settings)
    tier = _tier(verdict, past) if _has_played_since(past.ended_at, evidence, settings) else None
    if tier is not None and tier > HIGHEST_AUTOMATIC:
        findings.append(Finding(Trigger.REPEAT))
        tier = HIGHEST_AUTOMATIC
    return Judgement(risk, verdict, tuple(findings), tier)


def _suspicions(
    evidence: Evidence, risk: Risk, settings: FairPlaySettings, settled: Collection[str]
) -> Iterator[Finding]:
    if risk.score >= settings.watch_score and Trigger.RISK not in settled:
        yield Finding(
            Trigger.RISK, risk.score, tuple(game.match for game in evidence.games[-settings.win_rate_matches :])
        )
    if is_new(evidence.age_days, settings) and Trigger.SANCTIONED_LINK not in settled:
        sanctioned = {link.player for kind in PERSONAL for link in evidence.links.get(kind, ()) if link.sanctioned}
        yield from (Finding(Trigger.SANCTIONED_LINK, partner=player) for player in sorted(sanctioned))


def _patterns(evidence: Evidence, settings: FairPlaySettings, past: Past) -> Iterator[Finding]:
    games = evidence.games if past.closed_at is None else [each for each in evidence.games if each.at > past.closed_at]
    if gain := rapid_gain(games, settings):
        yield gain
    yield from suspect_pairs(games, settings)


def _verdict_on(score: float, settings: FairPlaySettings) -> Verdict:
    beyond = round(score - settings.sanction_score, PLACES)
    if settings.review_margin and abs(beyond) <= settings.review_margin:
        return Verdict.BORDERLINE
    return Verdict.SANCTION if beyond >= 0 else Verdict.WATCH


def _tier(verdict: Verdict, past: Past) -> Tier | None:
    earned = EARNS.get(verdict)
    if earned is None or (past.in_force is not None and past.in_force >= earned):
        return None
    return earned if verdict is Verdict.BORDERLINE else after_repeat(earned, past.previous)


def _has_played_since(moment: float | None, evidence: Evidence, settings: FairPlaySettings) -> bool:
    return moment is None or sum(game.at > moment for game in evidence.games) >= settings.fresh_matches
