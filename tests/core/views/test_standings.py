import csv
from datetime import timedelta
from random import Random

import pytest
from django.urls import reverse
from django.utils import timezone

from league.core.models import Event
from league.core.queries.history import for_engine
from league.core.queries.rows import table_of
from league.core.queries.standings import ProvisionalStandings, Standings, reported_results
from league.core.queries.states import latest_states
from league.core.services.matches import record_match
from league.core.services.players import save_player
from league.core.services.recalculation import catch_up
from league.core.services.schedule import take_snapshot
from ratings.replay import replay
from ratings.state import States
from tests.support.factories import day, play, player, result, season
from tests.support.html import read, table_rows

pytestmark = pytest.mark.django_db


def report(competition, text):
    return record_match(competition, result(competition, text), None, Event.Status.REPORTED)


def test_a_row_shows_rank_movement_tier_rating_record_and_form(client):
    ladder = season()
    play(ladder, "Ada>Bob")
    take_snapshot(ladder, Standings(ladder)[:], timezone.now())
    for text in ("Bob>Ada", "Bob>Ada", "Bob=Cy"):
        play(ladder, text)

    assert table_rows(client, ladder) == [
        "1 ▲1 Bob Silver Silver 1016 2–1–1 4 2–1–1 L W W D",
        "2 new Cy Silver Silver 1001 0–1–0 1 0–1–0 D",
        "3 ▼2 Ada Silver Silver 983 1–0–2 3 1–0–2 W L L",
    ]


def test_a_newcomer_is_unranked_with_their_progress(client):
    ladder = season(placement_matches=3)
    play(ladder, "Ada>Bob")
    assert table_rows(client, ladder)[0].startswith("– Ada 1 of first 3 matches")


def test_searching_and_paging_keep_the_ranks(client, monkeypatch):
    monkeypatch.setattr("league.core.views.standings.ROWS_PER_PAGE", 2)
    ladder = season()
    play(ladder, "Ada>Zoë")
    play(ladder, "Bob=Cy")

    assert [row[:5] for row in table_rows(client, ladder, page=2)] == ["2 Cy ", "4 Zoë"]
    assert [row[:5] for row in table_rows(client, ladder, q="ZOË")] == ["4 Zoë"]
    assert "Nobody here has that name" in read(client, ladder, q="%")


def test_the_table_as_of_a_date_has_that_dates_ratings_and_form(client):
    ladder = season()
    play(ladder, "Ada>Bob", at=day(0))
    play(ladder, "Bob>Ada", at=day(1))
    assert table_rows(client, ladder, at="2024-01-01")[0] == "1 Ada Silver Silver 1016 1–0–0 1 1–0–0 W"
    assert "Nobody had played by then" in read(client, ladder, at="2023-12-31")


def test_a_reported_result_counts_on_the_provisional_board_only(client):
    ladder = season()
    play(ladder, "Ada>Bob")
    report(ladder, "Cy>Ada")

    assert "1 result is waiting to be confirmed" in read(client, ladder)
    assert len(table_rows(client, ladder)) == 2
    assert table_rows(client, ladder, provisional=1)[:2] == [
        "1 Cy Silver Silver 1017 +17 1–0–0 1 1–0–0 W",
        "2 Ada Silver Silver 999 −17 1–0–1 2 1–0–1 W L",
    ]


@pytest.mark.parametrize("seed", range(3))
def test_every_slice_of_the_provisional_board_equals_a_fold_over_everyone(seed):
    random, ladder = Random(seed), season(placement_matches=seed)
    names = [f"P{number}" for number in range(14)]
    for _ in range(14):
        play(ladder, ">".join(random.sample(names[:12], 2)))
    for _ in range(3):
        report(ladder, ">".join(random.sample(names, 2)))
    states = States(1000)
    states.update(latest_states(ladder))
    replay(ladder.ruleset.engine, (for_engine(each, ladder.ruleset) for each in reported_results(ladder)), states)

    def places(rows):
        return [(row.player.name, row.rank, row.rating) for row in rows]

    board, expected = ProvisionalStandings(ladder), places(table_of(ladder, states))
    pages = [place for start in range(0, board.count(), 3) for place in places(board[start : start + 3])]
    assert [place[1:] for place in pages] == [place[1:] for place in expected]
    assert set(pages) == set(expected)
    assert set(places(ProvisionalStandings(ladder, "P1"))) == {place for place in expected if "P1" in place[0]}


def test_a_cached_page_follows_results_renames_and_the_date(client, monkeypatch):
    arena = season(system="arena")
    play(arena, "Ada>Bob")
    assert "1515" in read(client, arena)

    play(arena, "Ada>Cy")
    assert "1529" in read(client, arena)

    ada = player("Ada")
    ada.name = "Ada Lovelace"
    save_player(ada, None)
    assert "Lovelace" in read(client, arena)

    later = timezone.now() + timedelta(days=40)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert "1329" in read(client, arena)


def test_a_stranger_gets_a_cached_page_for_one_query_with_the_same_headers(client, django_assert_num_queries):
    ladder = season()
    play(ladder, "Ada>Bob")
    first = client.get(ladder.get_absolute_url())
    with django_assert_num_queries(1):
        second = client.get(ladder.get_absolute_url())
    assert (second.content, dict(second.headers)) == (first.content, dict(first.headers))


def test_a_signed_in_user_does_not_get_the_strangers_page(client, owner):
    ladder = season()
    assert "Sign in" in read(client, ladder)
    client.force_login(owner)
    assert "Sign in" not in read(client, ladder)


def test_the_last_numbers_stay_up_with_a_note_while_recalculating(client):
    ladder = season()
    play(ladder, "Ada>Bob", at=day(1))
    play(ladder, "Ada>Bob", at=day(0))
    page = read(client, ladder)
    assert "Recalculating" in page
    assert "1016" in page
    assert "Earlier standings will be back" in read(client, ladder, at="2024-01-01")

    catch_up(ladder)
    page = read(client, ladder)
    assert "Recalculating" not in page
    assert "1031" in page


def test_the_download_keeps_a_name_that_looks_like_a_formula_as_text(client):
    ladder = season()
    play(ladder, "@SUM(A1)>Zoë")
    response = client.get(reverse("standings-csv", args=["ladder"]))
    rows = list(csv.DictReader(response.content.decode("utf-8-sig").splitlines()))
    assert [(row["rank"], row["name"], row["rating"]) for row in rows] == [
        ("1", "'@SUM(A1)", "1016"),
        ("2", "Zoë", "984"),
    ]


def test_the_tv_view_turns_through_the_table_and_starts_again(client, monkeypatch):
    monkeypatch.setattr("league.core.views.standings.TV_ROWS", 1)
    play(season(), "Ada>Bob")
    address = reverse("tv", args=["ladder"])
    assert 'hx-get="?page=2"' in client.get(address).text
    assert 'hx-get="?page=1"' in client.get(address, {"page": 2}).text
