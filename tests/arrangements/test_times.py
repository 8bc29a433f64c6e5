"""Proposing and picking times, and who sees contact details."""

import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client

from league.arrangements.models import Arrangement, Contact
from league.arrangements.services.times import call_off, pick_time, propose_times, share_contact
from league.core.models import AuditEntry, Competition, Match, Player
from league.core.services.competitions import change_options
from league.core.services.schedule import finish_ended_seasons
from league.merging.services.anonymity import anonymise_player
from league.merging.services.merges import merge_players
from league.tournaments.services.fixtures import schedule_fixtures
from league.tournaments.services.rulings import make_rulings, withdrawal
from ratings.errors import NotAllowed, Outdated, Refused
from tests.arrangements.cast import address, agree, between, delivered, march, plan
from tests.challenges.club import accepted, club
from tests.importing.commands import run
from tests.reporting.cast import account, as_player, confirm, organiser, report, text_of
from tests.support.api import Api
from tests.support.factories import player
from tests.support.forms import Organiser
from tests.support.sites import contents
from tests.tournaments.building import draw, entered

PHONE, EMAIL = "+44 (0)20 7946 0123", "ada.at.home@example.org"


def offer(page, *times, **more):
    fields = {}
    for name, text in zip(("first", "second", "third"), times, strict=False):
        fields[f"{name}_0"], _space, fields[f"{name}_1"] = text.partition(" ")
    return page.press("propose", fields, **more)


def test_one_proposes_the_other_picks_and_a_result_without_a_time_was_played_then(box, clock):
    match = between(box, "Ada", "Bo")
    page = as_player("Ada").visit(address(match))
    for _twice in range(2):
        assert "Waiting for Bo to pick" in text_of(offer(page, "2031-03-06 19:00", "2031-03-05 18:30", place="Hall"))
    [ada, [asked]] = delivered("Ada", "Bo")
    assert (ada, asked.splitlines()[0]) == ([], "Please pick a time for your match against Ada")
    assert "Wed 5 Mar, 18:30\n  Thu 6 Mar, 19:00\n  Hall" in asked

    page = as_player("Bo").visit(address(match))
    for _twice in range(2):
        assert "Agreed time Thu 6 Mar, 19:00 · Hall" in page.press("pick", button_value=march(6, 19).isoformat()).text
    [[told], bo] = delivered("Ada", "Bo")
    assert (told.splitlines()[0], bo) == ("Your match against Bo is on Thu 6 Mar, 19:00", [])
    assert AuditEntry.objects.filter(action="time.agreed").count() == 1

    clock(8, 12)
    assert report(box, "Ada", "Ada>Bo", (3, 1)).at == march(6, 19)


def test_an_opponents_copy_of_a_late_report_does_not_settle_the_return_match(box, clock):
    twice = draw(entered("twice", ["Ada", "Bo"], mode="championship", fixtures="round_robin", legs=2))
    first = agree(twice, "Ada", "Bo", march(4, 19))
    clock(9, 12)
    assert report(twice, "Ada", "Ada>Bo", (3, 1), scheduled=first).at == march(4, 19)
    with pytest.raises(Refused, match="Somebody else has just reported"):
        report(twice, "Bo", "Ada>Bo", (3, 1))


def test_of_two_who_propose_at_once_the_second_sees_the_first_and_loses_nothing(box):
    ada, bo = (as_player(name).visit(address(between(box, "Ada", "Bo"))) for name in ("Ada", "Bo"))
    offer(ada, "2031-03-06 19:00")
    late = offer(bo, "2031-03-07 20:00", place="Park")
    assert all(each in text_of(late) for each in ("nothing has been saved", "Ada proposes", "Thu 6 Mar, 19:00"))
    assert "Waiting for Ada to pick a time Park Fri 7 Mar, 20:00" in text_of(late.press("propose"))


def test_a_time_is_not_picked_from_a_page_that_showed_another_place(box):
    match = between(box, "Ada", "Bo")
    propose_times(match, player("Ada"), [march(6, 19)], "Hall")
    page = as_player("Bo").visit(address(match))
    propose_times(match, player("Ada"), [march(6, 19)], "Park")
    assert "nothing has been saved" in page.press("pick", button_value=march(6, 19).isoformat()).text
    assert plan(match, "Bo").starts_at is None


def test_slips_in_the_form_are_named_and_store_nothing(box):
    page = as_player("Ada").visit(address(between(box, "Ada", "Bo")))
    for typed, problem in {
        "": "Give at least one day and time.",
        "2031-03-06": "Give a time of day as well.",
        " 19:00": "Give the day as well.",
        "2031-03-03 08:00": "That time has passed.",
        "2031-04-01 19:00": "has to be played by 31 Mar 2031",
        "2913-03-06 19:00": "Check the year.",
    }.items():
        answer = offer(page, typed, place="Hall")
        assert problem in answer.text
        assert 'value="Hall"' in answer.html
    assert not Arrangement.objects.exists()


def test_an_agreed_time_stands_until_another_is_picked_and_calling_off_brings_back_the_organisers_day(box):
    match = between(box, "Ada", "Bo")
    schedule_fixtures(box, {}, None, {match.pk: march(10)})
    with pytest.raises(Refused, match="by 10 Mar 2031"):
        propose_times(match, player("Ada"), [march(11, 19)])
    agree(box, "Ada", "Bo", march(6, 19))
    propose_times(match, player("Bo"), [march(10, 20)])
    assert plan(match, "Ada").starts_at == march(6, 19)
    with pytest.raises(Refused, match="for your opponent to pick"):
        pick_time(match, player("Bo"), march(10, 20), None)
    pick_time(match, player("Ada"), march(10, 20), None)
    assert (plan(match, "Ada").starts_at, plan(match, "Ada").deadline.day) == (march(10, 20), 10)
    for _twice in range(2):
        call_off(match, player("Bo"), None)
    assert plan(match, "Ada").starts_at == march(10)


def test_the_organisers_time_binds_until_it_has_come_to_nothing(box, clock):
    match = agree(box, "Ada", "Bo", march(6, 19), "Hall")
    propose_times(match, player("Ada"), [march(7, 19)])
    schedule_fixtures(box, {match.pk: march(8, 10)}, None)
    assert (plan(match, "Bo").times, plan(match, "Bo").place) == ((), "")
    with pytest.raises(Refused, match="organisers decide"):
        pick_time(match, player("Bo"), march(7, 19), None)
    with pytest.raises(Refused, match="organisers decide"):
        call_off(match, player("Bo"), None)
    clock(9, 9)
    agree(box, "Ada", "Bo", march(12, 19))
    assert Match.objects.get(pk=match.pk).at == march(12, 19)


def test_a_timetabled_match_is_shown_with_its_court_and_cannot_be_rearranged(box, owner):
    timetable = {"start": "2031-03-08T10:00", "courts": ["1", "2"], "match_minutes": 20, "rest_minutes": 0}
    Api(owner).post("/competitions/groups/timetable", timetable)
    ada = as_player("Ada")
    page = ada.visit("/my-matches/")
    assert ("Sat 8 Mar, 10:20 Court" in page.text, "clashes" in page.text) == (True, False)
    feed = ada.client.get(re.search(r"/calendar/[^\"]+\.ics", page.html)[0]).text
    assert (feed.count("LOCATION:Court"), feed.count("DURATION:PT20M")) == (3, 3)
    with pytest.raises(Refused, match="organisers decide"):
        propose_times(between(box, "Ada", "Bo"), player("Ada"), [march(6, 19)])


def test_nobody_arranges_a_match_that_is_not_theirs_or_will_not_be_played(box):
    match = between(box, "Ada", "Bo")
    with pytest.raises(NotAllowed):
        propose_times(match, player("Cy"), [march(6, 19)])
    page = as_player("Ada").visit(address(match))
    make_rulings(box, withdrawal(player("Bo"), "forfeit_rest"), None)
    with pytest.raises(Outdated):
        propose_times(match, player("Ada"), [march(6, 19)])
    assert "no longer waiting to be played" in offer(page, "2031-03-06 19:00").text
    assert "Against Bo" not in text_of(as_player("Ada").visit("/my-matches/"))


def test_a_challenge_is_arranged_within_its_deadline_and_a_clash_is_shown_only_to_whoever_has_it(box):
    agree(box, "Bo", "Cy", march(6, 19, 30))
    match = Match.objects.get(pk=accepted(club("Ada Bo"), "Bo", "Ada").match_id)
    with pytest.raises(Refused, match="by 17 Mar 2031"):
        propose_times(match, player("Ada"), [march(20, 19)])
    propose_times(match, player("Ada"), [march(6, 19), march(6, 20, 30)])
    assert text_of(as_player("Bo").visit(address(match))).count("clashes with your match against Cy at 19:30") == 1
    assert "clashes" not in as_player("Ada").visit(address(match)).text
    pick_time(match, player("Bo"), march(6, 19), None)
    assert as_player("Bo").visit("/my-matches/").text.count("This clashes") == 2


def test_any_member_acts_for_a_team_and_sees_only_the_other_teams_details(box):
    cup = draw(entered("pairs", ["Reds", "Blues"], mode="bracket", entrants="teams"))
    player("Reds", team=True).members.add(player("Ada"), player("Cy"))
    player("Blues", team=True).members.add(player("Bo"))
    share_contact(account("Ada"), PHONE, "")
    match = between(cup, "Reds", "Blues", team=True)
    propose_times(match, player("Ada"), [march(6, 19)])
    with pytest.raises(Refused, match="for your opponent to pick"):
        pick_time(match, player("Cy"), march(6, 19), None)
    assert [[text.splitlines()[0] for text in each] for each in delivered("Bo", "Cy")] == [
        ["Please pick a time for your match against Reds"],
        ["Your side has proposed times to Blues"],
    ]
    assert [PHONE in as_player(name).visit(address(match)).text for name in ("Bo", "Cy")] == [True, False]


def test_contact_details_are_seen_only_by_an_opponent_until_the_match_is_played(box, owner):
    match, bo = agree(box, "Ada", "Bo", march(3, 19)), as_player("Bo")
    assert account("Ada").email not in bo.visit(address(match)).html
    as_player("Ada").visit("/my-matches/settings/").press(phone=PHONE, email=EMAIL)
    response = bo.client.get(address(match))
    assert 'href="tel:+442079460123"' in response.text
    assert (EMAIL in response.text, "no-store" in response["Cache-Control"]) == (True, True)

    staff = Organiser(owner)
    assert [each.visit(address(match)).status for each in (staff, as_player("Cy"))] == [404, 404]
    elsewhere = [
        *(each.visit(url).html for each in (bo, staff) for url in (match.get_absolute_url(), "/my-matches/")),
        staff.visit(f"/admin/league/player/{player('Ada').pk}/change/").html,
        Api(account("Bo")).get("/me/matches"),
        Api(owner).get(f"/matches/{match.pk}/arrangement", as_player="Bo"),
        run("export_matches", box.slug, "--format", "json").out,
        delivered("Ada", "Bo"),
        contents("league.contact"),
    ]
    assert not any(each in repr(elsewhere) for each in ("7946", EMAIL))

    report(box, "Bo", "Bo>Ada", (3, 0))
    assert "7946" not in bo.visit(address(match)).html


def test_details_are_not_shared_through_a_competition_that_their_owner_cannot_see_nor_for_another_account(box):
    match, bo = between(box, "Ada", "Bo"), as_player("Bo")
    share_contact(account("Ada"), PHONE, "")
    change_options(box, {"visibility": "private"}, None)
    assert PHONE in bo.visit(address(match)).text
    Player.objects.filter(name="Ada").update(vouched_everywhere=False)
    assert PHONE not in bo.visit(address(match)).text
    Player.objects.filter(name="Ada").update(vouched_everywhere=True, user=User.objects.create_user("another"))
    assert PHONE not in bo.visit(address(match)).text
    assert PHONE not in as_player("Ada").visit("/my-matches/settings/").html


def test_a_merge_keeps_a_proposal_and_anonymising_erases_details(box):
    match = between(box, "Ada", "Bo")
    propose_times(match, player("Ada"), [march(6, 19)], "At Ada's")
    share_contact(account("Ada"), PHONE, EMAIL)
    merge_players(player("Ada"), survivor := player("Ada Lovelace"), None)
    assert plan(match, "Bo").proposer == survivor
    assert PHONE in as_player("Bo").visit(address(match)).text
    anonymise_player(Player.objects.get(pk=survivor.pk), None)
    assert not Contact.objects.exists()
    assert "Ada" not in Arrangement.objects.get().proposed_place


def test_a_time_from_an_export_is_still_the_players_to_change(box, tmp_path):
    agree(box, "Ada", "Bo", march(6, 19), "Hall")
    (file := tmp_path / "box.json").write_text(run("export_matches", box.slug, "--format", "json").out)
    assert "Hall" not in file.read_text()
    run("import_matches", file, "--competition", "copy", "--create")
    copied = plan(between(Competition.objects.get(slug="copy"), "Ada", "Bo"), "Ada")
    assert (copied.starts_at, copied.is_agreed) == (march(6, 19), True)


def test_a_bot_arranges_for_players_even_without_accounts_and_only_where_it_organises(box):
    bot, match = Api(organiser(box)), between(box, "Ada", "Di")
    accepted(club("Ada Bo"), "Bo", "Ada")
    path, times = f"/matches/{match.pk}", ["2031-03-06T19:00", "2031-03-07T19:00"]
    assert bot.post(f"{path}/propose", {"times": times, "place": "Hall"}, as_player="Di")["next_step"] == "wait"
    mine = bot.get("/me/matches", as_player="Ada")
    assert (mine["count"], Api(account("Ada")).get("/me/matches")["count"]) == (3, 4)
    [asked] = [each for each in mine["items"] if each["next_step"] == "pick"]
    assert (asked["proposal"]["by"]["name"], len(asked["proposal"]["times"])) == ("Di", 2)
    bot.post(f"{path}/pick", {"time": times[0], "version": 0}, 409, as_player="Ada")
    bot.post(f"{path}/pick", {"time": times[0]}, 403, as_player="Bo")
    Api(account("Bo")).post(f"{path}/pick", {"time": times[0]}, 403, as_player="Ada")
    bot.post(f"{path}/propose", {"times": ["9999-12-31T23:59:00-12:00"]}, 422, as_player="Ada")
    bot.post(f"{path}/propose", {"times": ["0001-01-01T00:00:00+12:00"]}, 422, as_player="Ada")
    picked = bot.post(f"{path}/pick", {"time": times[0]}, as_player="Ada")
    assert (picked["scheduled_for"], picked["place"]) == ("2031-03-06T19:00:00+00:00", "Hall")
    assert bot.post(f"{path}/call-off", as_player="Di")["scheduled_for"] is None


def test_times_that_are_sent_after_signing_out_are_kept(box):
    match, client = between(box, "Ada", "Bo"), Client()
    typed = {"version": 0, "first_0": "2031-03-06", "first_1": "19:00", "propose": ""}
    sign_in = client.post(address(match), typed)
    assert ("/accounts/login/" in sign_in.url, Arrangement.objects.exists()) == (True, False)
    assert "2031-03-06" in repr(client.session["held_forms"])


def test_a_period_waits_a_day_for_the_result_of_its_last_evening(box, clock):
    match = agree(box, "Ada", "Bo", march(31, 21))
    agree(box, "Ada", "Cy", march(31, 19))

    def is_finished_after(hours):
        clock(31, 21, later=timedelta(hours=hours))
        finish_ended_seasons()
        return Competition.objects.get(pk=box.pk).is_finished

    assert not is_finished_after(11)
    confirm(report(box, "Ada", "Ada>Bo"), "Bo")
    assert Match.objects.get(pk=match.pk).at == march(31, 21)
    assert (is_finished_after(21), is_finished_after(23)) == (False, True)
