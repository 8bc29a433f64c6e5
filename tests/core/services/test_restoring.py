"""A void can be taken back."""

import re
from html import unescape
from random import Random

import pytest

from league.core.admin.pages import page_url
from league.core.models import Event, Match
from league.core.queries.previews import who_would_move
from league.core.queries.verification import first_difference
from league.core.services.api_tokens import create_token
from league.core.services.matches import record_match
from league.core.services.rules import change_settings
from league.core.services.voids import propose_restore, restore_matches, void_matches
from league.reporting.models import Report
from ratings.errors import Refused
from tests.queues.cast import playing, queue_for
from tests.support.factories import day, play, ratings, result, season
from tests.support.forms import Organiser

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("system", ["transfer", "margin", "climb", "arena", "skill"])
def test_any_run_of_voids_and_restores_ends_where_it_began(system):
    random, ladder = Random(system), season(system=system, entrants="players")
    pairs = [">".join(random.sample("ABCD", 2)) for _ in range(10)]
    ids = [play(ladder, pair, (9, random.randrange(9)), day(n)).pk for n, pair in enumerate(pairs)]
    before, void = ratings(ladder), set()
    for _ in range(15):
        if void and random.random() < 0.5:
            chosen = random.sample(sorted(void), random.randint(1, len(void)))
            restore_matches(ladder, chosen, None)
        else:
            chosen = set(random.sample(ids, 3)) - void
            void_matches(ladder, chosen, None)
        void ^= set(chosen)
        if random.random() < 0.4:
            ratings(ladder)
            assert not first_difference(ladder)

    foreseen = {move.player.name: move.new.rating for move in who_would_move(propose_restore(ladder, void)).moves}
    restore_matches(ladder, void, None)
    assert ratings(ladder) == before
    assert foreseen.items() <= before.items()
    assert not first_difference(ladder)
    assert ladder.match_count == ladder.events.count() == len(ids)


def test_an_unconfirmed_result_goes_back_to_waiting():
    ladder = season()
    match = record_match(ladder, result(ladder, "A>B"), None, Event.Status.REPORTED)
    void_matches(ladder, [match.pk], None)
    restore_matches(ladder, [match.pk], None)
    assert Match.objects.get().status == Event.Status.REPORTED
    assert Report.objects.get().due_at
    assert ratings(ladder) == {}


def test_a_match_that_the_rules_have_come_to_forbid_stays_void():
    ladder = season()
    draw = play(ladder, "A=B")
    void_matches(ladder, [draw.pk], None)
    change_settings(ladder, {"draws": False}, None)
    with pytest.raises(Refused, match=f"Match {draw.pk} cannot be restored"):
        restore_matches(ladder, [draw.pk], None)


def test_undo_restores_that_batch_and_no_other(owner):
    admin, ladder = Organiser(owner), season()
    earlier, *_others = (play(ladder, pair, at=day(n)) for n, pair in enumerate(["A>B", "A>C", "C>A", "B>C"]))
    void_matches(ladder, [earlier.pk], owner)
    before = ratings(ladder)
    voided = admin.visit(page_url(ladder, "void", all=1, player="A")).press()
    assert ratings(ladder) != before

    undo = admin.visit(unescape(re.search(r'href="([^"]+)">Undo the void', voided.html)[1]))
    assert "Restore 2 matches" in undo.text
    assert "Who would move" in undo.text
    assert "2 matches have been restored" in undo.press().text
    assert ratings(ladder) == before
    assert "is not void" in undo.press().text

    assert "Restore…" in admin.visit(page_url(earlier)).text
    admin.visit(page_url(ladder, "restore", all=1, player="A")).press()
    assert not Match.objects.exclude(status=Event.Status.FINAL).exists()


def test_the_api_restores_once(owner, client):
    match = play(season(), "A>B")
    headers = {"Authorization": f"Bearer {create_token(owner, 'Bot', owner)}"}

    def post(action):
        return client.post(f"/api/v1/matches/{match.pk}/{action}", {}, "application/json", headers=headers)

    assert [post(action).json()["status"] for action in ("void", "restore")] == ["void", "final"]
    assert post("restore").status_code == 409


def test_a_queues_unplayed_match_does_not_hold_up_its_batch(owner):
    admin, ladder = Organiser(owner), season()
    played, before = play(ladder, "A>C"), ratings(ladder)
    playing(queue_for(ladder, team_size=1), "A", "B")
    assert "2 matches have been voided" in admin.visit(page_url(ladder, "void", all=1, player="A")).press().text
    assert "1 match has been restored" in admin.visit(page_url(ladder, "restore", batch=played.pk)).press().text
    assert ratings(ladder) == before
