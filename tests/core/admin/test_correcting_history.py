import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from league.core.admin.pages import page_url
from league.core.models import Adjustment, AuditEntry, Match, Player, Recalculation
from league.core.services.recalculation import request_replay
from tests.support.factories import day, play, ratings, season


@pytest.fixture
def ladder(db):
    ladder = season()
    for number, text in enumerate(["A>B", "B>C", "C>A"]):
        play(ladder, text, at=day(number))
    return ladder


def test_voiding_shows_who_would_move_and_cannot_be_done_twice(admin, ladder):
    first = Match.objects.earliest("at")
    shown = admin.visit(page_url(ladder, "void", match=first.pk))
    assert "B 1001 → 1016 +15" in shown.text
    shown.press(reason="Never played")
    assert ratings(ladder) == {"A": 983, "B": 1016, "C": 1001}
    assert "void already" in shown.press().text
    assert "This match is void. Restore it" in admin.visit(page_url(first)).text


def test_everything_that_a_search_finds_can_be_voided_at_once(admin, ladder):
    admin.visit(page_url(ladder, "void", all=1, player="A")).press()
    assert ratings(ladder) == {"B": 1016, "C": 984}


def test_an_adjustment_is_posted_once_and_can_be_withdrawn(admin, ladder):
    shown = admin.visit(page_url(ladder, "adjust")).preview(player="A", amount=-50, reason="Late")
    assert "A 998 → 948" in shown.text
    shown.press()
    shown.press()
    assert ratings(ladder)["A"] == 948
    assert "A -50" in admin.visit(page_url(Adjustment, "changelist")).text
    admin.visit(page_url(Adjustment.objects.get(), "withdraw")).press()
    assert ratings(ladder)["A"] == 998


def test_a_failed_recalculation_is_on_the_home_page_until_it_is_retried(admin, ladder):
    request_replay(ladder, None)
    Recalculation.objects.update(state="failed", error="Disk full")
    job = Recalculation.objects.get()
    assert "a recalculation failed" in admin.visit("/admin/").text
    assert "Disk full" in admin.visit(page_url(Recalculation, "changelist")).text
    assert "Waiting" in admin.visit(page_url(job, "retry")).press().text
    assert "a recalculation failed" not in admin.visit("/admin/").text
    ratings(ladder)
    assert admin.client.get(page_url(job, "progress")).headers["HX-Refresh"] == "true"


def test_verifying_names_a_wrong_number(admin, ladder):
    form = admin.visit(page_url(ladder, "verify"))
    assert "Every number is right" in form.press().text
    ladder.standings.filter(player__name="A").update(rating=5)
    assert "A: the standings have 5" in form.press().text


def test_djangos_own_ways_to_change_a_match_are_closed(admin, ladder):
    match = Match.objects.earliest("at")
    bulk = {"action": "delete_selected", "_selected_action": match.pk, "post": "yes"}
    admin.client.post(page_url(Match, "changelist"), bulk)
    admin.visit(page_url(match)).press("_saveasnew")
    assert admin.client.post(page_url(match, "delete"), {"post": "yes"}).status_code == 403
    assert Match.objects.count() == 3


def test_older_matches_follow_on_without_a_gap_even_at_equal_times(admin, ladder):
    for score in range(1, 52):
        play(ladder, "A>B", (score, 0), day(5))
    newest = admin.visit(page_url(Match, "changelist"))
    last = Match.objects.order_by("-pk")[49]
    assert f"before={last.pk}" in newest.html
    for filters in ({}, {"player": "A"}):
        older = admin.visit(page_url(Match, "changelist", before=last.pk, **filters)).text
        assert " 1–0" in older
        assert " 2–0" not in older


def test_lists_cost_the_same_queries_at_any_size_and_never_count_matches(admin, ladder):
    urls = ["/admin/", page_url(ladder), page_url(ladder, "enter_match")]
    urls += [page_url(model, "changelist") for model in (Match, AuditEntry, Player)]

    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert {admin.visit(url).status for url in urls} == {200}
        return [each["sql"] for each in captured]

    few = queries()
    for number in range(20):
        play(ladder, f"P{number}>Q{number}")
    many = queries()
    assert len(many) <= len(few)
    assert not [sql for sql in many if "league_event" in sql and ("COUNT(" in sql or "OFFSET" in sql)]
