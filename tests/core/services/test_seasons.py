from datetime import UTC, date, datetime, timedelta

import pytest
from django.utils import timezone

from league.core.models import Competition, Event
from league.core.queries.standings import Standings
from league.core.queries.states import starting_ratings
from league.core.queries.verification import first_difference
from league.core.rules.succession import next_dates
from league.core.services import rules
from league.core.services.adjustments import adjust_rating
from league.core.services.competitions import change_options
from league.core.services.matches import edit_match, record_match
from league.core.services.players import save_player
from league.core.services.recalculation import catch_up, request_replay
from league.core.services.schedule import finish_ended_seasons
from league.core.services.seasons import delete_competition, finish_competition, next_season, reopen_competition
from league.core.services.starting_ratings import derive_starting_ratings, set_starting_ratings
from league.core.services.voids import void_matches
from ratings.errors import Refused
from tests.support.factories import day, play, player, ratings, result, season

pytestmark = pytest.mark.django_db


def starts(competition, names, team=False):
    stored = starting_ratings(competition)
    return [stored.get(player(name, team=team).pk) for name in names]


def test_a_finished_season_refuses_every_change():
    ladder = season()
    match = play(ladder, "A>B")
    finish_competition(ladder, None)

    for change in (
        lambda: play(ladder, "A>B"),
        lambda: edit_match(match, result(ladder, "B>A"), None),
        lambda: void_matches(ladder, [match.pk], None),
        lambda: adjust_rating(ladder, player("A"), 5, "Late", None),
        lambda: set_starting_ratings(ladder, {player("A").pk: 5}, None),
        lambda: rules.change_settings(ladder, {"k": 16}, None),
        lambda: rules.propagate(ladder, None),
        lambda: change_options(ladder, {"inactive_days": 3}, None),
        lambda: request_replay(ladder, None),
    ):
        with pytest.raises(Refused, match="is finished"):
            change()


def test_final_places_outlast_retirement():
    ladder = season()
    play(ladder, "A>B")
    finish_competition(ladder, None)
    winner = player("A")
    winner.retired = True
    save_player(winner, None)

    assert [(row.player.name, row.rank) for row in Standings(ladder)] == [("A", 1), ("B", 2)]
    assert winner.standings.get().final_rank == 1


def test_decay_stops_when_the_season_finishes():
    arena = season(system="arena")
    play(arena, "A=B", at=day(0))
    finish_competition(arena, None, at=day(10))
    assert ratings(arena) == {"A": 1470, "B": 1470}
    assert first_difference(arena) is None
    assert starts(next_season(arena, "two", {"carry_over": "on"}, None), "AB") == [1500, 1500]


def test_a_season_cannot_finish_while_anything_is_unsettled():
    ladder = season()
    record_match(ladder, result(ladder, "A>B"), None, status=Event.Status.REPORTED)
    request_replay(ladder, None)
    with pytest.raises(Refused, match=r"1 result is still reported or disputed\. A recalculation"):
        finish_competition(ladder, None)


def test_carry_over_halves_the_distance_of_placed_players_from_their_median():
    ladder = season(placement_matches=2, k=16)
    set_starting_ratings(
        ladder, {player(name).pk: each for name, each in zip("ABCDE", (1400, 1101, 1000, 700, 2000), strict=True)}, None
    )
    for text in ("A>B", "C>D", "A>C", "B>D", "E>D"):
        play(ladder, text, outcome="Forfeit")

    successor = next_season(ladder, "two", {"carry_over": "on"}, None)
    assert starts(successor, "ABCDE") == [1175, 1025, 975, 825, None]
    assert (ladder.is_finished, successor.rules.settings["k"], successor.visibility) == (True, 16, "public")
    assert Standings(successor).count() == 0


def test_margin_carries_every_team_even_one_that_sat_out():
    league = season(system="margin")
    set_starting_ratings(
        league, {player(name, team=True).pk: each for name, each in zip("ABC", (2000, 1601, 1000), strict=True)}, None
    )
    play(league, "A>B", (1, 0), outcome="Forfeit")
    assert starts(next_season(league, "two", {}, None), "ABC", team=True) == [1750, 1551, 1250]


def test_a_refused_successor_leaves_the_season_open():
    climb = season(system="climb")
    with pytest.raises(Refused, match="no carry-over"):
        next_season(climb, "two", {"carry_over": "on"}, None)
    assert Competition.objects.get().is_open


def test_reopening_leaves_the_successor_alone_until_staff_ask():
    ladder = season()
    match = play(ladder, "A>B")
    successor = next_season(ladder, "two", {"carry_over": "on"}, None)
    reopen_competition(ladder, None)
    edit_match(match, result(ladder, "B>A"), None)
    catch_up(ladder)
    finish_competition(ladder, None)

    assert starts(successor, "AB") == [1008, 992]
    derive_starting_ratings(successor, None)
    assert starts(successor, "AB") == [992, 1008]


def test_a_successor_copies_the_tiers_or_fits_them_to_the_population():
    ladder = season(tiers="0,10,20,30,40")
    set_starting_ratings(ladder, {player(f"P{each}").pk: 100 + each for each in range(21)}, None)
    for each in range(0, 20, 2):
        play(ladder, f"P{each}>P{each + 1}", outcome="Forfeit")

    copied = next_season(ladder, "copied", {}, None)
    assert copied.tiers == ladder.tiers
    delete_competition(copied, None)
    fitted = next_season(ladder, "fitted", {"recompute_tiers": "on"}, None)
    assert [tier.threshold for tier in fitted.tiers] == [100, 108, 114, 118, 119]


def test_the_last_day_is_whole_in_the_sites_time_zone():
    ladder = season(ends_on="2024-07-31")
    play(ladder, "A>B", at=datetime(2024, 7, 31, 22, 30, tzinfo=UTC))
    with pytest.raises(Refused, match="after the season's last day"):
        play(ladder, "A>B", at=datetime(2024, 7, 31, 23, 30, tzinfo=UTC))


def test_an_ended_season_rolls_over_once_it_is_settled_and_only_once():
    today = timezone.localdate()
    ladder = season("darts", starts_on=today - timedelta(days=10), ends_on=today - timedelta(days=1), rolls_over="on")
    Competition.objects.update(opened_at=day(0))
    report = record_match(
        ladder, result(ladder, "A>B", at=timezone.now() - timedelta(days=3)), None, Event.Status.REPORTED
    )
    finish_ended_seasons()
    assert Competition.objects.get().is_open

    void_matches(ladder, [report.pk], None)
    finish_ended_seasons()
    finish_ended_seasons()
    successor = Competition.objects.get(status="open")
    assert (successor.slug, successor.name, successor.rolls_over) == ("darts-2", "Darts 2", True)
    assert (successor.starts_on, successor.ends_on) == (today, today + timedelta(days=9))

    reopen_competition(ladder, None)
    catch_up(ladder)
    finish_ended_seasons()
    assert Competition.objects.filter(status="open").count() == 2


def test_a_season_of_whole_months_is_followed_by_whole_months():
    assert next_dates(date(2024, 1, 1), date(2024, 1, 31)) == (date(2024, 2, 1), date(2024, 2, 29))
    assert next_dates(date(2024, 1, 1), date(2024, 3, 31)) == (date(2024, 4, 1), date(2024, 6, 30))
