"""Previews and checks that replay a long history. Here, more than two events are long."""

import re
from datetime import timedelta
from html import unescape

import pytest
from django.utils import timezone

from league.core.admin.pages import page_url
from league.core.models import AuditEntry, Match, PreviewJob
from league.core.queries import cascade, previews
from league.core.services import preview_jobs
from league.core.services.recalculation import request_replay
from league.importing.models import Import, Undoing
from league.importing.services import undo
from league.merging.models import Merge
from tests.importing.commands import bring, sheet
from tests.support.factories import day, play, player, ratings, season
from tests.support.forms import Fields, Page, sides


@pytest.fixture
def ladder(db, monkeypatch):
    monkeypatch.setattr(cascade, "MOST_EVENTS_IN_A_REQUEST", 2)
    ladder = season()
    for number, text in enumerate(["A>B", "B>C", "C>A"]):
        play(ladder, text, at=day(number))
    return ladder


@pytest.fixture
def voiding(ladder):
    return page_url(ladder, "void", match=Match.objects.earliest("at").pk)


def again(page):
    """Send a waiting page's form."""
    method, action, fields = re.search(r'method="(\w+)" action="([^"]+)" data-waiting(.*)', page.html, re.S).groups()
    action = unescape(action) if method == "post" else action.split("?")[0]
    return Page(page.client, getattr(page.client, method)(action, Fields(fields).values, follow=True))


def waited(page):
    for job in PreviewJob.objects.due():
        preview_jobs.run_preview_job(job.pk)
    return again(page)


def test_new_settings_wait_for_a_job_and_are_then_confirmed_as_ever(admin, ladder):
    waiting = again(admin.visit(page_url(ladder, "rules")).press(transfer_k=64))
    poll = page_url(ladder, "rehearsal", id=PreviewJob.objects.get().pk)
    assert "HX-Trigger" not in admin.client.get(poll).headers
    shown = waited(waiting)
    assert "previewed" in admin.client.get(poll).headers["HX-Trigger"]
    assert "A 998 → 994" in shown.text
    assert ratings(ladder)["A"] == 998
    shown.press()
    assert ratings(ladder)["A"] == 994


def test_other_settings_are_not_shown_the_numbers_of_the_first(admin, ladder):
    shown = waited(admin.visit(page_url(ladder, "rules")).preview(transfer_k=64))
    assert "→ 994" not in waited(shown.press(transfer_k=16)).text
    assert ratings(ladder)["A"] == 998


def test_a_recent_change_needs_no_job(admin, ladder):
    assert "Who would move" in admin.visit(page_url(ladder, "void", match=Match.objects.latest("at").pk)).text
    assert not PreviewJob.objects.exists()


@pytest.mark.parametrize("is_meanwhile", [True, False], ids=["while waiting", "while looking"])
def test_overtaken_numbers_say_so_and_can_be_worked_out_again(admin, ladder, voiding, is_meanwhile):
    page = admin.visit(voiding) if is_meanwhile else waited(admin.visit(voiding))
    play(ladder, "B>D")
    if is_meanwhile:
        page = waited(page)
        assert "may be out of date" in page.text
    page = page.press()
    assert "may be out of date" in page.text
    assert not Match.objects.filter(status="void").exists()
    fresh = waited(page.press("_again"))
    assert "out of date" not in fresh.text
    assert "B 1017 → 1031" in fresh.text
    fresh.press()
    assert ratings(ladder)["B"] == 1031


def test_overtaken_numbers_can_be_accepted_as_they_are(admin, ladder, voiding):
    waiting = admin.visit(voiding)
    play(ladder, "D>E")
    waited(waiting).press(button_value="regardless")
    assert ratings(ladder)["A"] == 983


def test_a_merge_waits_for_each_long_season(admin, ladder):
    play(ladder, "Twin>B", at=day(-1))
    ratings(ladder)
    shown = waited(admin.visit(page_url(Merge, "confirm", duplicate=player("Twin").pk, survivor=player("A").pk)))
    assert "Twin 1016 → – leaves" in shown.text
    shown.press()
    assert "Twin" not in ratings(ladder)


def test_verifying_starts_afresh_each_time(admin, ladder):
    checked = waited(admin.visit(page_url(ladder, "verify")).press("_again"))
    assert "Every number is right" in checked.text
    ladder.standings.filter(player__name="A").update(rating=5)
    assert "A: the standings have 5" in waited(checked.press("_again")).text


def test_a_match_is_entered_without_waiting_for_a_long_recalculation(admin, ladder):
    request_replay(ladder, None)
    shown = admin.visit(page_url(ladder, "enter_match")).preview(sides("A", "B", winner="1"))
    assert "A 998 → 1014" in shown.text
    shown.press()
    assert ratings(ladder)["A"] == 1014


def test_a_failed_job_can_be_tried_again(admin, voiding):
    admin.visit(voiding)
    PreviewJob.objects.update(state="failed", error="Disk full")
    assert "Disk full" in admin.visit(voiding).text
    assert "B 1001 → 1016" in waited(admin.visit(f"{voiding}&_again=")).text


def test_only_a_few_wait_at_once_and_old_ones_are_cleared(admin, ladder):
    form = admin.visit(page_url(ladder, "rules"))
    assert ["Try again in a minute" in form.preview(transfer_k=k).text for k in range(10, 14)] == [False] * 3 + [True]
    PreviewJob.objects.filter(pk=PreviewJob.objects.first().pk).update(due_at=timezone.now() - timedelta(hours=1))
    preview_jobs.clear_old_preview_jobs()
    assert PreviewJob.objects.count() == 2


def test_rules_that_a_match_does_not_fit_are_refused_by_the_job(admin, ladder):
    draw = play(ladder, "A=B")
    stopped = waited(admin.visit(page_url(ladder, "rules")).preview(transfer_draws=None))
    assert re.search(rf"Match {draw.pk} of .* would no longer be valid", stopped.text)


def test_a_large_import_is_previewed_and_undone_by_jobs(admin, ladder, monkeypatch):
    for module in previews, undo:
        monkeypatch.setattr(module, "MOST_EVENTS_IN_A_REQUEST", 2)
    bring(sheet("2024-02-01,A,B,1,0", "2024-02-02,A,C,1,0", "2024-02-03,A,D,1,0"), slug="ladder")
    shown = waited(admin.visit(page_url(Import.objects.get(), "undo")))
    assert re.search(r"A \d+ → 998", shown.text)
    shown.press()
    undoing = shown.press(button_value="regardless")
    assert "Waiting" in undoing.text
    assert Match.objects.count() == 6
    undo.run_undoing(Undoing.objects.get().pk)
    assert "The import has been undone" in admin.visit(undoing.url).text
    assert ratings(ladder) == {"A": 998, "B": 1001, "C": 1001}
    assert AuditEntry.objects.get(action="import.undone").actor == admin.user


def test_counting_a_league_far_back_waits_for_a_job_and_does_what_it_showed(admin, ladder):
    league = season("league", system="championship")
    for text in ("A>C", "A>B"):
        play(league, text, at=day(-1))
    shown = waited(admin.visit(page_url(league, "counts_for")).preview(counts_for=ladder.pk))
    shown.press()
    assert f"A 998 → {ratings(ladder)['A']}" in shown.text
    assert ratings(ladder)["A"] > 998
