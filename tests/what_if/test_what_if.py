import pytest

from league.core.admin.pages import page_url
from league.core.services.seasons import finish_competition
from league.what_if.models import WhatIf
from league.what_if.services import KEPT_PER_COMPETITION, ask_what_if, run_what_if
from tests.support.factories import day, play, ratings, season


@pytest.fixture
def ladder(db):
    ladder = season()
    for number in range(6):
        play(ladder, "Ada>Bo", (3, 1), day(number))
    play(ladder, "Cy=Bo", (1, 1), day(7))
    return ladder


def worked_out(admin, page):
    run_what_if(WhatIf.objects.latest("pk").pk)
    return admin.visit(page.url)


def test_other_rules_are_compared_without_changing_anything(admin, ladder):
    before = ratings(ladder), ladder.revision
    waiting = admin.visit(page_url(ladder, "what_if")).press(transfer_k=64, others=["margin"], search=None)
    assert "Waiting" in waiting.text
    page = worked_out(admin, waiting)
    assert "A: Elo" in page.text
    assert "Points at stake (K): 64" in page.text
    assert "Skipped 1 match that it cannot rate" in page.text
    assert "those that all of them can: 6" in page.text
    assert page.text.count("Adopt these settings") == 1
    assert (ratings(ladder), ladder.revision) == before
    current, *_others = WhatIf.objects.get().findings.tables
    assert sorted(each.rating for each in current.top) == sorted(before[0].values())


def test_adopting_goes_through_the_preview_and_gives_the_table_that_was_shown(admin, ladder):
    worked_out(admin, admin.visit(page_url(ladder, "what_if")).press())
    what_if = WhatIf.objects.get()
    review = admin.visit(page_url(what_if, "adopt", column=1))
    assert "Who would move" in review.text
    review.press()
    assert list(ratings(ladder).values()) == [each.rating for each in what_if.findings.tables[1].top]
    assert "The season has changed since" in admin.visit(page_url(what_if)).text


def test_more_settings_can_be_added_beside_those_already_tried(admin, ladder):
    worked_out(admin, admin.visit(page_url(ladder, "what_if")).press(transfer_k=64, search=None))
    first = WhatIf.objects.get()
    page = worked_out(admin, admin.visit(page_url(ladder, "what_if", beside=first.pk)).press(system="climb"))
    assert "A: Elo" in page.text
    assert "B: Climb" in page.text
    assert "keeps its rating system" in admin.visit(page_url(WhatIf.objects.latest("pk"), "adopt", column=2)).text
    assert admin.visit(page_url(first, "adopt", column=9)).status == 404


def test_mistakes_and_repeats_start_no_extra_work(admin, ladder):
    form = admin.visit(page_url(ladder, "what_if"))
    assert "Those are the current settings" in form.press(search=None).text
    assert "cannot be above" in form.press(system="margin", margin_min_move=900).text
    assert form.press().url == form.press().url
    assert "still being worked out" in form.press(transfer_k=9).text
    assert WhatIf.objects.count() == 1


def test_a_finished_season_can_be_tried_but_not_changed(admin, ladder):
    finish_competition(ladder, None)
    page = worked_out(admin, admin.visit(page_url(ladder, "what_if")).press(transfer_k=64))
    assert "Tossing a coin" in page.text
    assert "Adopt" not in page.text


def test_only_the_latest_are_kept(ladder):
    for _ in range(KEPT_PER_COMPETITION + 1):
        run_what_if(ask_what_if(ladder, [ladder.ruleset]).pk)
    assert WhatIf.objects.count() == KEPT_PER_COMPETITION


def test_another_organiser_sees_none_of_it(olive, ladder):
    play(hers := season("hers"), "A>B")
    hers.organisers.add(olive.user)
    run_what_if((theirs := ask_what_if(ladder, [], search=True)).pk)
    urls = [page_url(ladder, "what_if"), page_url(theirs), page_url(theirs, "adopt", column=0)]
    assert {olive.visit(url).status for url in [*urls, page_url(hers, "what_if", beside=theirs.pk)]} == {404}


def test_after_a_search_the_matches_that_it_never_saw_decide_which_is_best(admin, db):
    ladder = season("upset")
    for number, text in enumerate(["A>B"] * 16 + ["B>A", "A>B"] * 2):
        play(ladder, text, at=day(number))
    page = worked_out(admin, admin.visit(page_url(ladder, "what_if")).press())
    current, found = WhatIf.objects.get().findings.comparison.cards
    assert found.shared.log_loss < current.shared.log_loss
    assert "did not see the latest 4 matches" in page.text
    assert "Current: Elo Best" in page.text
