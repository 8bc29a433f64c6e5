from datetime import timedelta

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from league.core.models import Competition, Match
from league.core.queries.previews import match_changes, who_would_move
from league.core.queries.verification import first_difference
from league.core.services.matches import propose_match
from league.core.services.seasons import next_season
from league.fair_play.models import Sanction
from league.fair_play.queries.notices import notices_for
from league.fair_play.services import penalties, policy
from league.fair_play.services.evaluation import keep_house
from league.fair_play.services.sanctions import Reach
from league.fair_play.services.verdicts import appeal_sanction, close_case, decide_sanction
from league.importing.queries.exports import json_export
from league.infra.models import Message
from league.infra.outbox import send_message
from league.reporting.queries.reporters import Reporter
from league.reporting.services.reports import replace_reporting_link, report_result
from ratings.errors import NotAllowed, Outdated, Refused
from ratings.systems import SYSTEMS
from tests.fair_play.cast import actions, case_on, guarded_season, sanction, send, staff_of, work
from tests.reporting.cast import account, report
from tests.support.api import Api, duel
from tests.support.factories import play, player, ratings, result, season


def gain(competition, name="Ada"):
    """What a win over a newcomer gives, which is also what its preview said."""
    text = f"{name}>Extra {Match.objects.count()}"
    [promised, _] = match_changes(propose_match(competition, result(competition, text, (3, 0))))
    before = ratings(competition).get(name, promised.before)
    play(competition, text, (3, 0))
    assert ratings(competition)[name] - before == promised.delta
    assert first_difference(competition) is None
    return promised.delta


@pytest.mark.parametrize("system", SYSTEMS)
def test_tier_one_freezes_gains_until_it_expires_with_no_job_run(db, travel, system):
    ladder = guarded_season(system=system, entrants="players")
    assert gain(ladder) > 0
    imposed = sanction(ladder, "Ada", 1, days=2)
    assert timedelta(days=2) < imposed.ends_at - imposed.starts_at <= timedelta(days=3, hours=1)
    travel(imposed.ends_at - timedelta(minutes=1))
    assert gain(ladder) == 0
    travel(imposed.ends_at)
    assert gain(ladder) > 0


@pytest.mark.parametrize(("decision", "given_back"), [("reinstated", False), ("overturned", True)])
def test_lifting_ends_the_freeze_and_overturning_gives_back_what_it_cost(ladder, staff, decision, given_back):
    imposed = sanction(ladder, "Ada", 1)
    assert gain(ladder) == 0
    decide_sanction(imposed, decision, staff)
    assert (ratings(ladder)["Ada"] > 1000) == given_back
    assert gain(ladder) > 0


def test_lifting_one_of_two_sanctions_leaves_the_others_freeze(ladder, staff, travel):
    gain(ladder)
    lighter, heavier = sanction(ladder, "Ada", 1), sanction(ladder, "Ada", 2)
    decide_sanction(heavier, "reinstated", staff)
    assert gain(ladder) == 0
    travel(lighter.ends_at)
    assert gain(ladder) > 0


@pytest.mark.parametrize("tier", [2, 3])
def test_a_barred_player_is_refused_in_every_way_of_reporting_until_the_day_it_ends(ladder, staff, travel, tier):
    replace_reporting_link(ladder, staff)
    ada, bob = Api(account("Ada")), Api(account("Bob"))
    before = timezone.now()
    imposed = sanction(ladder, "Ada", tier)
    by_link = Reporter(None, link_token=ladder.report_token)
    ways = [
        lambda: report(ladder, "Ada", "Ada>Bob"),
        lambda: report(ladder, "Bob", "Bob>Ada"),
        lambda: report_result(ladder, result(ladder, "Ada>Bob"), by_link),
    ]
    travel(hours=1)
    with pytest.raises(NotAllowed, match="fair play sanction"):
        report(ladder, "Ada", "Ada>Bob", at=before)
    Api(staff).report(duel(played_at=before.isoformat()))

    travel(imposed.ends_at - timedelta(minutes=1))
    for way in ways:
        with pytest.raises(NotAllowed):
            way()
    assert "sanction" in ada.report(duel(), 403)["detail"]
    assert bob.report(duel(), 403)["detail"] == "Ada cannot play in this competition at the moment."
    Api(staff).report(duel(), 403)

    travel(imposed.ends_at)
    assert [way().status for way in ways] == ["reported"] * 3
    ada.report(duel())


def test_a_team_cannot_field_a_barred_member(db, owner):
    teams = season("teams", system="margin")
    player("Reds", team=True).members.add(account("Ada").player, account("Bob").player)
    sanction(guarded_season(), "Ada", 2, owner, reach=Reach.SITE)
    with pytest.raises(NotAllowed, match="Ada cannot play"):
        report(teams, "Bob", "Reds>Blues", (1, 0))


@pytest.mark.parametrize(
    ("reach", "frozen"),
    [(Reach.COMPETITION, {"later"}), (Reach.ORGANISER, {"later", "hers"}), (Reach.SITE, {"later", "hers", "other"})],
)
def test_a_sanction_holds_as_far_as_it_reaches_and_in_later_seasons(ladder, staff, owner, reach, frozen):
    hers, other = season("hers"), season("other", visibility="private")
    hers.organisers.add(staff)
    gain(hers)
    sanction(ladder, "Ada", 1, owner if reach is Reach.SITE else staff, reach=reach)
    assert not other.events.exists()
    later = next_season(ladder, "later", {}, None)
    assert {each.slug for each in (later, hers, other) if not gain(each)} == frozen


def test_what_spans_the_site_needs_an_administrator(ladder, staff, owner):
    ada = Api(account("Ada"))
    for tier, reach in (2, Reach.SITE), (5, Reach.COMPETITION):
        with pytest.raises(NotAllowed):
            sanction(ladder, "Ada", tier, reach=reach)
    ban = sanction(ladder, "Ada", 5, owner)
    ada.get("/sanctions", 401)
    with pytest.raises(NotAllowed):
        close_case(ban.case, "dismissed", staff)
    decide_sanction(ban, "overturned", owner)
    assert ada.get("/sanctions")["items"][0]["lifted"] == "overturned"


def test_staff_are_held_to_the_limits_and_observing_penalises_nobody(ladder, staff):
    observed = guarded_season("observed", "observe")
    sanction(ladder, "Bob", 1)
    for attempt in (
        lambda: sanction(ladder, "Bob", 1),
        lambda: sanction(ladder, "Ada", 1, days=8),
        lambda: sanction(ladder, "Ada", 3, days=29),
        lambda: sanction(ladder, "Ada", 4, days=30),
        lambda: penalties.deduct_points(case_on(ladder, "Ada"), 49, "No", staff),
        lambda: penalties.deduct_points(case_on(ladder, "Ada"), 501, "No", staff),
        lambda: sanction(ladder, "Ada", 1, staff_of(observed)),
        lambda: sanction(observed, "Ada", 1),
        lambda: penalties.reset_rating(case_on(observed, "Ada"), "No", staff_of(observed)),
    ):
        with pytest.raises(Refused):
            attempt()
    assert (Sanction.objects.count(), ladder.events.count(), observed.events.count()) == (1, 0, 0)


@pytest.mark.parametrize("system", SYSTEMS)
def test_voiding_refunds_every_victim_exactly_as_previewed(db, system):
    ladder = guarded_season(system=system, entrants="players")
    play(ladder, "Bob>Cy", (3, 1))
    honest = ratings(ladder)
    for victim in "Bob", "Cy", "Bob":
        play(ladder, f"Ada>{victim}", (3, 0))
    case = case_on(ladder, "Ada")
    promised = {
        move.player.name: move.new.rating for move in who_would_move(penalties.propose_refunds(case)).moves if move.new
    }
    penalties.void_offenders_matches(case, None, "Second account", staff_of(ladder))
    assert ratings(ladder) == promised == honest


def test_the_public_sees_a_reset_and_only_tier_threes_mark(ladder, staff, travel):
    def seen(subject):
        return Client().get(subject.get_absolute_url()).content.decode()

    gain(ladder)
    sanction(ladder, "Ada", 2)
    match, ada = play(ladder, "Ada>Bob"), player("Ada")
    penalties.reset_rating(case_on(ladder, "Ada"), "Whisper", staff)
    assert "Rating reset" in seen(ada)
    assert [
        word for word in ("sanction", "fair play", "whisper", "adjustment") if word in (seen(match) + seen(ada)).lower()
    ] == []

    history = Api().get(f"/competitions/ladder/players/{ada.pk}/history")["items"]
    assert [each["kind"] for each in history] == ["reset", "match", "match"]

    marked = sanction(ladder, "Ada", 3)
    sanction(guarded_season("hidden", visibility="private"), "Bob", 3)
    assert "Suspended" in seen(ada)
    assert "Suspended" not in seen(player("Bob"))
    travel(marked.ends_at)
    assert "Suspended" not in seen(ada)


def test_freezes_and_resets_survive_an_export(ladder, staff, tmp_path):
    gain(ladder), gain(ladder, "Bob")
    sanction(ladder, "Ada", 4)
    penalties.reset_rating(case_on(ladder, "Bob"), "Boosted", staff)
    play(ladder, "Ada>Bob")
    (file := tmp_path / "season.json").write_text("".join(json_export(ladder)))
    call_command("import_matches", str(file), "--competition", "copy", "--create")
    copy = Competition.objects.get(slug="copy")
    assert (ratings(copy), copy.fair_play) == (ratings(ladder), "off")


def test_an_appeal_leads_through_calibration_to_a_clean_slate(ladder, staff, travel):
    policy.change_thresholds(ladder, {"calibration_matches": 4}, staff)
    ada, imposed = account("Ada"), sanction(ladder, "Ada", 2)
    close_case(imposed.case, "upheld", staff)
    with pytest.raises(NotAllowed):
        appeal_sanction(imposed, account("Bob"), "Let her off")
    assert appeal_sanction(imposed, ada, "My brother's computer") == appeal_sanction(
        imposed, ada, "My brother's computer"
    )
    with pytest.raises(Refused, match="Answer the appeal"):
        close_case(imposed.case, "upheld", staff)
    decide_sanction(imposed, "reinstated", staff, ["phone"], "Welcome back")
    with pytest.raises(Outdated):
        decide_sanction(imposed, "rejected", staff)

    for number, text in enumerate(["Ada>Bob", "Cy>Ada", "Di>Ada", "Ada>Ed"]):
        assert notices_for(ada)[0].calibration.matches == (number, 4)
        travel(days=4)
        play(ladder, text)
        work(ladder)
    assert notices_for(ada)[0].calibration is None
    assert actions()[-4:] == ["case.upheld", "appeal.made", "sanction.reinstated", "calibration.passed"]


@pytest.mark.parametrize(("suspect", "passes"), [(False, True), (True, False)])
def test_play_time_calibrates_tier_one_if_the_last_check_is_clean(ladder, staff, travel, suspect, passes):
    decide_sanction(sanction(ladder, "Ada", 1), "reinstated", staff)
    send(ladder, "Ada", minutes_played=5000)
    send(ladder, "Ada", minutes_played=7000)
    keep_house()
    assert Sanction.objects.calibrating().exists()
    travel(days=31)
    for _ in range(10 * suspect):
        play(ladder, "Ada>Bob")
    keep_house()
    assert Sanction.objects.calibrating().exists() != passes


def test_a_player_is_mailed_the_category_but_not_the_reason_nor_that_they_are_watched(ladder, settings, mailoutbox):
    settings.EMAIL_URL = "consolemail://"
    ada = account("Ada")
    sanction(ladder, "Ada", 0), sanction(ladder, "Ada", 2)
    for mail in Message.objects.all():
        send_message(mail.pk)
    [mail] = mailoutbox
    assert (mail.to, mail.subject) == ([ada.email], "Fair play in Ladder")
    assert "An organiser's review" in mail.body
    assert "Because" not in mail.body
