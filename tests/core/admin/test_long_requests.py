"""Requests that a worker answers. Here, more than two matches or players are many."""

from datetime import timedelta
from unittest.mock import patch

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from league.challenges.services.lists import set_starting_order
from league.core.admin import long_requests
from league.core.admin.pages import page_url
from league.core.models import AuditEntry, Competition, LongRequest, Match, PreviewJob
from league.core.queries import cascade
from league.core.queries.links import Links
from league.core.queries.new_rules import check_ahead
from league.core.queries.verification import first_difference
from league.core.services import long_requests as service
from league.core.services.competitions import change_options
from league.core.services.links import first_links, set_counts_for
from league.core.services.matches import Result, edit_match
from league.core.services.rules import change_settings
from league.core.services.seasons import start_competition
from league.core.services.voids import restore_matches, void_matches
from league.infra import jobs
from league.merging.models import Merge
from league.merging.services.anonymity import anonymise_player
from league.tournaments.services.field import set_field
from ratings.errors import Refused
from tests.support.factories import day, play, player, ratings, season
from tests.support.forms import Fields, Organiser, sides


@pytest.fixture
def ladder(db, monkeypatch):
    monkeypatch.setattr(long_requests, "MOST_ROWS_IN_A_REQUEST", 2)
    ladder = season()
    for number, text in enumerate(["A>B", "B>C", "C>A", "A>C"]):
        play(ladder, text, at=day(number))
    return ladder


@pytest.fixture
def organiser(ladder):
    return Organiser(ladder.organisers.create(username="organiser"))


@pytest.fixture
def finishing(organiser, ladder):
    return organiser.visit(page_url(ladder, "finish")).press()


def work():
    for job in LongRequest.objects.due():
        service.run_long_request(job.pk)


def answer(visitor, waiting):
    assert "in the background" in waiting.text
    work()
    return visitor.visit(waiting.url)


def is_finished(ladder):
    ladder.refresh_from_db()
    return ladder.is_finished


def test_a_small_club_gets_its_answer_in_the_request(admin):
    play(small := season(), "A>B")
    assert "is finished" in admin.visit(page_url(small, "finish")).press().text
    assert not LongRequest.objects.exists()


def test_the_page_shows_progress_and_then_goes_where_the_form_would_have(organiser, ladder, finishing):
    polling = {"headers": {"HX-Request": "true"}}
    assert "<progress" in organiser.client.get(finishing.url, **polling).text
    assert not is_finished(ladder)
    work()
    assert organiser.client.get(finishing.url, **polling).headers["HX-Refresh"]
    done = organiser.visit(finishing.url)
    assert (done.url, "Ladder is finished" in done.text) == (page_url(ladder), True)
    assert AuditEntry.objects.get(action="competition.finished").actor == organiser.user
    assert not LongRequest.objects.exists()


def test_whoever_leaves_the_page_finds_the_answer_on_the_home_page(admin, organiser, finishing):
    work()
    assert f'href="{finishing.url}"' in organiser.visit("/admin/").html
    assert finishing.url not in admin.visit("/admin/").html


def test_a_form_that_is_sent_twice_makes_one_job(organiser, ladder):
    form = organiser.visit(page_url(ladder, "finish"))
    assert form.press().url == form.press().url


def test_a_page_that_goes_out_of_date_while_it_waits_is_shown_again(organiser, ladder, finishing):
    play(ladder, "B>A")
    shown = answer(organiser, finishing)
    assert "This page was out of date" in shown.text
    assert not is_finished(ladder)
    answer(organiser, shown.press())
    assert is_finished(ladder)


def test_a_workers_page_carries_the_visitors_own_csrf_token(organiser, ladder, finishing):
    play(ladder, "B>A")
    shown, strict = answer(organiser, finishing), Client(enforce_csrf_checks=True)
    strict.cookies = organiser.client.cookies
    assert strict.post(shown.url, Fields(shown.html).values).status_code == 302


@pytest.mark.parametrize("loss", ["role", "role here", "account"])
def test_an_organiser_who_loses_the_right_meanwhile_saves_nothing(organiser, ladder, finishing, loss):
    if loss == "role here":
        season("other").organisers.add(organiser.user)
    if loss == "account":
        User.objects.filter(pk=organiser.user.pk).update(is_active=False)
    else:
        ladder.organisers.clear()
    work()
    assert not LongRequest.objects.get().is_live
    assert not is_finished(ladder)


def test_nobody_else_sees_the_progress_or_takes_the_answer(admin, ladder, finishing):
    assert "in the background" not in admin.visit(finishing.url).text
    work()
    admin.visit(finishing.url)
    assert LongRequest.objects.exists()


def test_a_worker_that_is_stopped_as_it_saves_leaves_nothing_and_the_next_saves_once(ladder, finishing):
    with patch.object(jobs, "finish", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        work()
    assert not is_finished(ladder)
    for _delivery in range(2):
        service.run_long_request(LongRequest.objects.get().pk)
    assert AuditEntry.objects.filter(action="competition.finished").count() == 1


def test_a_request_that_waited_too_long_is_not_carried_out_but_can_be_sent_again(organiser, ladder, finishing):
    LongRequest.objects.update(created_at=timezone.now() - timedelta(hours=1))
    stopped = answer(organiser, finishing)
    assert "Nothing has been saved" in stopped.text
    assert "waited too long" in stopped.text
    answer(organiser, stopped.press())
    assert is_finished(ladder)
    LongRequest.objects.update(due_at=timezone.now() - timedelta(hours=1))
    service.clear_old_long_requests()
    assert not LongRequest.objects.exists()


def test_only_a_few_wait_at_once(organiser, ladder):
    pages = [organiser.visit(page_url(ladder, "finish", tab=tab)).press() for tab in range(4)]
    assert ["Try again in a minute" in each.text for each in pages] == [False] * 3 + [True]


def test_a_refusal_is_shown_on_the_form_with_what_was_typed(organiser, ladder):
    waiting = organiser.visit(page_url(ladder, "next_season")).press(name="Winter league", slug="winter")
    season("winter")
    shown = answer(organiser, waiting)
    assert "errorlist" in shown.html
    assert "Winter league" in shown.html
    assert answer(organiser, shown.press(slug="snow")).url == page_url(Competition.objects.get(slug="snow"))


def test_a_long_merge_is_previewed_saved_and_undone(admin, ladder, monkeypatch):
    monkeypatch.setattr(cascade, "MOST_EVENTS_IN_A_REQUEST", 2)
    before = ratings(ladder)
    shown = answer(admin, admin.visit(page_url(Merge, "confirm", duplicate=player("A").pk, survivor=player("Ada").pk)))
    assert "3 matches go to Ada" in shown.text
    assert PreviewJob.objects.get().finished_at
    assert "A has been merged into Ada" in answer(admin, shown.press()).text
    assert ratings(ladder)["Ada"] == before["A"]
    shown = answer(admin, admin.visit(page_url(Merge.objects.get(), "undo")))
    assert "are separate again" in answer(admin, shown.press()).text
    assert (ratings(ladder), first_difference(ladder)) == (before, None)


def test_anonymising_erases_a_page_that_nobody_came_back_for(admin, ladder):
    admin.visit(page_url(Merge, "confirm", duplicate=player("A").pk, survivor=player("Ada").pk))
    work()
    anonymise_player(player("Ada"), None)
    assert not LongRequest.objects.exists()


def test_a_long_league_comes_to_count_for_a_ladder(admin, ladder):
    league = season("league", system="championship")
    for text in ("D>E", "D>F", "E>F"):
        play(league, text)
    shown = answer(admin, admin.visit(page_url(league, "counts_for")).preview(counts_for=ladder.pk))
    answer(admin, shown.press())
    assert "D" in ratings(ladder)


def test_a_large_draw_is_published_and_timetabled(admin, ladder):
    league = season("league", system="championship", fixtures="round_robin")
    set_field(league, [player(name).pk for name in "ABC"], None)
    assert "has been published" in answer(admin, admin.visit(page_url(league, "draw")).press()).text
    form = admin.visit(page_url(league, "make_timetable"))
    assert "A – B" in answer(admin, form.preview(courts="2")).text.replace("B – A", "A – B")


def test_stricter_rules_are_saved_by_a_worker(organiser, ladder):
    shown = organiser.visit(page_url(ladder, "rules")).preview(transfer_draws=None)
    assert "The new settings will appear" in answer(organiser, shown.press()).text
    ladder.refresh_from_db()
    assert not ladder.next_rules.engine.allows_draws


@pytest.mark.parametrize("arrival", ["new", "corrected", "corrected again", "restored"])
def test_a_draw_that_arrives_after_the_check_still_refuses_the_rules(ladder, arrival):
    void = play(ladder, "D=E")
    void_matches(ladder, [void.pk], None)
    if arrival != "corrected again":
        ratings(ladder)
    checked = check_ahead(ladder, ladder.next_rules.with_settings({"draws": False}))
    if arrival == "new":
        play(ladder, "F=G")
    elif arrival == "restored":
        restore_matches(ladder, [void.pk], None)
    else:
        first = Match.objects.earliest("at")
        edit_match(first, Result([side._replace(place=1) for side in first.sides]), None)
    with pytest.raises(Refused, match="would no longer be valid"):
        change_settings(ladder, {"draws": False}, None, checked)


@pytest.mark.parametrize("meanwhile", ["a result in the ladder", "a result in the league", "new dates"])
def test_links_that_were_made_ahead_are_stored_only_while_they_hold(ladder, meanwhile):
    play(league := season("league", system="championship"), "D>E", at=day(-5))
    ready = first_links(league, ladder)
    if meanwhile == "new dates":
        change_options(ladder, {"starts_on": day(-1).date()}, None)
    else:
        play(ladder if "ladder" in meanwhile else league, "F>G")
    set_counts_for(league, ladder, None, ready)
    assert (Links(league).relinks(), "D" in ratings(ladder)) == ({}, meanwhile != "new dates")


def test_correcting_an_early_result_of_a_long_challenge_ladder_is_left_to_a_worker(admin, monkeypatch):
    monkeypatch.setattr(long_requests, "MOST_ROWS_IN_A_REQUEST", 0)
    set_starting_order(ladder := start_competition("list", {"mode": "challenge"}, None), ["A", "B"], None)
    first, *_later = (play(ladder, "A>B", at=day(number)) for number in range(5))
    assert "Save the match" in admin.visit(page_url(ladder, "enter_match")).preview(sides("A", "B", winner="1")).text
    assert not LongRequest.objects.exists()
    shown = answer(admin, admin.visit(page_url(first)).preview(winner="2"))
    assert "has been corrected" in answer(admin, shown.press()).text
    assert Match.objects.get(pk=first.pk).sides[1].place == 1


def test_voiding_many_matches_is_left_to_a_worker(organiser, ladder):
    shown = answer(organiser, organiser.visit(page_url(ladder, "void", all=1)))
    assert "4 matches have been voided" in answer(organiser, shown.press()).text
