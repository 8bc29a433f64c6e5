from datetime import UTC, datetime

import pytest

from league.core.admin.pages import page_url
from league.core.models import AuditEntry, Match, Player
from ratings.events import Statistics
from tests.support.factories import day, play, player, ratings, season
from tests.support.forms import sides


@pytest.fixture
def ladder(db):
    for name in "ABCD":
        player(name)
    return season()


def entry(admin, competition):
    return admin.visit(page_url(competition, "enter_match"))


def test_nothing_is_saved_until_the_rating_changes_have_been_shown(admin, ladder):
    shown = entry(admin, ladder).press(values=sides("a", "B", scores=(10, 0)))
    assert "A 1000 → 1032 +32 B 1000 → 968 −32" in shown.text
    assert not Match.objects.exists()
    assert "A beat B 10–0" in shown.press().text
    assert ratings(ladder) == {"A": 1032, "B": 968}


def test_changing_the_form_after_its_preview_shows_the_numbers_again(admin, ladder):
    shown = entry(admin, ladder).preview(sides("A", "B", winner="1"))
    assert "B 1000 → 1016" in shown.press(winner="2").text
    assert not Match.objects.exists()


def test_sending_the_form_twice_makes_one_match_and_a_rematch_makes_two(admin, ladder):
    shown = entry(admin, ladder).preview(sides("A", "B", winner="1"))
    shown.press()
    again = shown.press()
    assert "The match has been saved" in again.text
    assert Match.objects.count() == 1
    again.preview(sides("A", "B", winner="1")).press()
    assert Match.objects.count() == 2


def test_a_result_that_arrives_meanwhile_matters_only_if_it_changes_the_numbers(admin, ladder):
    shown = entry(admin, ladder).preview(sides("A", "B", winner="1"))
    play(ladder, "C>D")
    shown = shown.press().preview(sides("A", "B", winner="1"))
    assert Match.objects.count() == 2
    play(ladder, "A>C")
    shown = shown.press()
    assert "changed while you were looking" in shown.text
    play(ladder, "A>D")
    shown.press(button_value="regardless")
    assert Match.objects.count() == 5


def test_a_newcomer_is_added_only_when_asked_for(admin, ladder):
    asked = entry(admin, ladder).press(values=sides("Zoë", "B", winner="draw"))
    assert "Not on the roster yet: Zoë" in asked.text
    assert not Player.objects.filter(name="Zoë").exists()
    asked.press("_add").press()
    assert ratings(ladder) == {"B": 1000, "Zoë": 1000}


def test_a_backdated_match_shows_who_else_would_move(admin, ladder):
    play(ladder, "B>C", at=day(2))
    form = sides("A", "B", winner="1", played_at_0="2024-01-02", played_at_1="12:00")
    live = admin.client.post(page_url(ladder, "enter_match"), form, headers={"HX-Request": "true"})
    assert b'name="_seen"' not in live.content
    shown = entry(admin, ladder).press(values=form)
    assert "C 984 → 983 −1" in shown.text
    shown.press()
    assert ratings(ladder) == {"A": 1016, "B": 1001, "C": 983}


def test_three_sides_take_places_and_a_slot_can_hold_a_line_up(admin, ladder):
    race = season("race", max_sides=4, uneven_sides=True)
    places = {"side1-place": 2, "side2-place": 1, "side3-place": 2}
    entry(admin, race).preview(sides("A + D", "B", "C", **places)).press()
    assert [(len(side.players), side.place) for side in Match.objects.get().sides] == [(2, 2), (1, 1), (1, 2)]


def test_arena_takes_statistics_and_keeps_them_through_a_correction(admin, ladder):
    arena = season("arena", system="arena")
    assert "Kills per death" not in entry(admin, ladder).text
    reported = {"side1-1-kd": "2.5", "side1-1-party": "1", "side2-1-disconnected": "on"}
    entry(admin, arena).preview(sides("A", "B", winner="1", **reported)).press()
    admin.visit(page_url(Match.objects.get())).preview(winner="2").press()
    match = Match.objects.get()
    assert match.sides[1].place == 1
    assert list(match.statistics.values()) == [Statistics(kd=2.5, party=1), Statistics(disconnected=True)]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (sides("A", "a", winner="1"), "Nobody can appear twice"),
        (sides("A", "", winner="1"), "Say who played"),
        (sides("A", "B"), "say who won"),
        (sides("A", "B", scores=(1,), winner="1"), "for every side, or for none"),
        (sides("A + C", "B", winner="1"), "same number of players"),
        (sides("A\x00", "B", winner="1"), "Null characters"),
        (sides("A", "B", scores=(10**30, "NaN")), "can be at most"),
        (sides("A", "B", winner="1", played_at_0="9999-12-31", played_at_1="23:59"), "in the future"),
        (sides("A", "B", winner="1", played_at_0="0001-01-01", played_at_1="00:00"), "too long ago"),
        (sides("A", "B", winner="1", outcome="99999"), "valid choice"),
    ],
)
def test_an_impossible_result_gets_a_plain_message(admin, ladder, values, message):
    assert message in entry(admin, ladder).press(values=values).text
    assert not Match.objects.exists()


@pytest.mark.parametrize("at", [day(1).replace(second=41, microsecond=7), datetime(2024, 10, 27, 1, 30, 9, tzinfo=UTC)])
def test_a_correction_leaves_an_untouched_time_exactly_as_stored(admin, ladder, at):
    match = play(ladder, "A>B", (3, 1), at)
    admin.visit(page_url(match)).preview({"side2-score": 5}, reason="Misheard").press()
    match.refresh_from_db()
    assert (match.at, [side.place for side in match.sides]) == (at, [2, 1])
    log = admin.visit(page_url(AuditEntry, "changelist", event=match.pk)).text
    assert "Reason: Misheard Before After Result A beat B 3–1 B beat A 5–3" in log


def test_a_preview_takes_no_write_lock(admin, transactional_db, django_assert_max_num_queries):
    match = play(season(), "A>B", at=day(1))
    form = admin.visit(page_url(match))
    assert "See who would move" in form.text
    with django_assert_max_num_queries(100) as queries:
        assert "Who would move" in form.preview(winner="2").text
    assert not [each for each in queries if "IMMEDIATE" in each["sql"] or "FOR NO KEY UPDATE" in each["sql"]]
