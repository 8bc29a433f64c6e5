import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.fair_play_simulation import simulate
from league.fair_play.rules.evidence import Evidence, Game, Link, normalise
from league.fair_play.rules.findings import Past, Verdict, judge
from league.fair_play.rules.patterns import Trigger
from league.fair_play.rules.risk import assess_risk
from league.fair_play.rules.sanctions import DAY, Tier, calibrate
from league.fair_play.rules.settings import FairPlaySettings
from ratings.errors import Refused

USUAL = FairPlaySettings()


def games(results, opponent=None, expected=0.5, change=10, opposing_mean=1500, gap=1):
    """`results` is a string of W and L."""
    return [
        Game(n, (n + 1) * gap, won, expected, change if won else -change, opposing_mean, ((opponent or 100 + n, won),))
        for n, won in enumerate(float(each == "W") for each in results)
    ]


def newcomer(results="W" * 10, opposing_mean=1500, **more):
    return Evidence(1500, games(results, opposing_mean=opposing_mean), age_days=1, minutes=100, **more)


def found(played, past=Past()):  # noqa: B008
    return [each.trigger for each in judge(Evidence(1500, played), USUAL, past).findings]


@pytest.mark.parametrize(
    ("facts", "score"),
    [
        ({}, 0),
        ({"age_days": 6.9}, 0.25),
        ({"age_days": 18.5}, 0.125),
        ({"age_days": 30}, 0),
        ({"minutes": 299}, 0.2),
        ({"minutes": 1150}, 0.1),
        ({"minutes": 2000}, 0),
        ({"games": games("W" * 9)}, 0),
        ({"games": games("W" * 10)}, 0.2),
        ({"games": games("W" * 30 + "WL" * 10)}, 0),
        ({"games": games("WWWLL" * 4)}, 0.08),
        ({"games": games("L", opposing_mean=2300)}, 0.2),
        ({"games": games("L" * 9, opposing_mean=4000) + games("L" * 10, opposing_mean=1900)}, 0.1),
        ({"input_anomaly": 0.7}, 0.105),
        ({"input_anomaly": 0.71}, 0.15),
        ({"links": {"address": [Link(2)]}}, 0.06),
        ({"links": {"address": [Link(2)], "device": [Link(2)]}}, 0.15),
        ({"age_days": 1, "vpn": True}, 0.25),
        ({"age_days": 1, "vpn": True, "container": True}, 0.375),
        ({"age_days": 1, "vpn": True, "links": {"phone": [Link(2, 29)]}}, 0.375),
        ({"age_days": 1, "vpn": True, "links": {"phone": [Link(2, 31)]}}, 0.25),
    ],
)
def test_each_signal_adds_its_share(facts, score):
    assert assess_risk(Evidence(1500, **facts), USUAL).score == pytest.approx(score)


@given(st.floats(0, 100), st.floats(0, 5000), st.floats(0, 1), st.booleans(), st.text("WL", max_size=25))
def test_the_score_is_the_sum_of_its_parts_and_never_above_one(age, minutes, anomaly, evades, results):
    risk = assess_risk(Evidence(900, games(results), age, minutes, anomaly, evades, evades), USUAL)
    assert risk.score == pytest.approx(min(1, risk.factor * sum(part.contribution for part in risk.parts)), abs=1e-5)


@pytest.mark.parametrize(
    ("evidence", "verdict", "tier"),
    [
        (newcomer("WL" * 5), Verdict.CLEAR, None),
        (newcomer(), Verdict.CASE, None),
        (newcomer(opposing_mean=1600, links={"address": [Link(2)]}), Verdict.CASE, None),
        (newcomer("", links={"device": [Link(2)]}), Verdict.WATCH, Tier.WATCH),
        (newcomer(opposing_mean=1979), Verdict.WATCH, Tier.WATCH),
        (newcomer(opposing_mean=1980), Verdict.BORDERLINE, Tier.WATCH),
        (newcomer(opposing_mean=2220), Verdict.BORDERLINE, Tier.WATCH),
        (newcomer(opposing_mean=2221), Verdict.SANCTION, Tier.SOFT),
        (newcomer(vpn=True, container=True), Verdict.SANCTION, Tier.SOFT),
    ],
)
def test_the_score_decides_what_happens_without_staff(evidence, verdict, tier):
    judgement = judge(evidence, USUAL)
    assert (judgement.verdict, judgement.tier) == (verdict, tier)


def test_newness_and_winning_alone_only_open_a_case_however_low_the_thresholds():
    judgement = judge(newcomer(), FairPlaySettings(watch_score=0.1, sanction_score=0.2))
    assert (judgement.verdict, judgement.tier) == (Verdict.CASE, None)


@pytest.mark.parametrize(
    ("past", "tier", "for_review"),
    [
        (Past(in_force=Tier.WATCH), Tier.SOFT, False),
        (Past(in_force=Tier.SOFT), None, False),
        (Past(previous=Tier.SOFT, ended_at=1), None, False),
        (Past(previous=Tier.SOFT, ended_at=0), Tier.MEDIUM, False),
        (Past(previous=Tier.MEDIUM, ended_at=0), Tier.MEDIUM, True),
        (Past(previous=Tier.HARD, ended_at=0), Tier.MEDIUM, True),
        (Past(closed_at=1, closed_triggers=[Trigger.RISK]), None, False),
    ],
)
def test_a_repeat_needs_new_matches_and_goes_up_a_tier_but_never_to_the_third(past, tier, for_review):
    judgement = judge(newcomer(opposing_mean=2400), USUAL, past)
    assert (judgement.tier, Trigger.REPEAT in [each.trigger for each in judgement.findings]) == (tier, for_review)


def test_patterns_are_found_and_ordinary_rivals_are_not():
    assert found(games("W" * 20, change=40)) == []
    assert found(games("LLL" + "W" * 17, change=48)) == [Trigger.RAPID_GAIN]
    assert found(games("WL" * 5, opponent=2)) == [Trigger.WIN_TRADING]
    assert found(games("W" * 10, opponent=2)) == found(games("L" * 10, opponent=2)) == [Trigger.FEEDING]
    assert found(games("W" * 10, opponent=2, expected=0.9)) == []
    assert found(games("WWLWLLLWWLWLWWLLWLWW", opponent=2)) == []
    assert found(games("WL" * 5, opponent=2), Past(closed_at=5)) == []


@pytest.mark.parametrize(
    ("tier", "played", "minutes", "days", "complete"),
    [
        (2, games("WL" * 25, gap=DAY / 3), 0, 20, True),
        (2, games("WL" * 24, gap=DAY / 3), 0, 20, False),
        (2, games("WL" * 25, gap=60), 0, 20, False),
        (2, games("WL" * 21 + "W" * 8, gap=DAY / 3), 0, 20, False),
        (2, games("W" * 30 + "WL" * 25, gap=DAY / 3), 0, 40, True),
        (1, [], 2000, 30, True),
        (1, [], 1999, 30, False),
        (1, [], 2000, 29, False),
        (2, [], 2000, 30, False),
    ],
)
def test_calibration_has_two_ways_through(tier, played, minutes, days, complete):
    assert calibrate(Tier(tier), 0, days * DAY, played, minutes, USUAL).is_complete == complete


@pytest.mark.parametrize(
    ("kind", "spellings"),
    [
        ("address", ["192.0.2.7", " ::ffff:192.0.2.7"]),
        ("address", ["2001:DB8::1", "2001:db8:0:0:aaaa::2%eth0"]),
        ("phone", ["+44 (0)7700 900-123", "00447700900123", "＋４４7700900123"]),
        ("device", ["AB-12", "ab-12 "]),
        ("payment", ["fp 12-Ab", "fp12Ab"]),
    ],
)
def test_an_identifier_has_one_spelling(kind, spellings):
    assert len({normalise(kind, each) for each in spellings}) == 1


@given(st.sampled_from(["address", "phone", "device", "payment"]), st.text(max_size=300))
def test_a_refusal_never_quotes_the_identifier(kind, text):
    try:
        said = normalise(kind, f"{text}§") and ""
    except Refused as refusal:
        said = str(refusal)
    assert "§" not in said


def test_weights_must_add_up():
    with pytest.raises(Refused, match="add up to 1"):
        FairPlaySettings.configure({"age_weight": 0.5})


def test_in_simulation_few_of_the_honest_are_sanctioned_and_most_of_the_planted_get_a_case():
    tallies = simulate(seed=7)
    honest, planted = tallies["all honest"], tallies["all planted"]
    assert honest["accounts"] == 2000
    assert honest["sanctioned"] < 0.01 * honest["accounts"]
    assert planted["case"] >= 0.8 * planted["accounts"]
