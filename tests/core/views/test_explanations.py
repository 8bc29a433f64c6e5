"""The match page's working, against figures worked out by hand."""

import pytest

from league.core.models import Competition, Event, OutcomeType
from league.core.services.matches import edit_match, record_match
from league.core.services.recalculation import catch_up
from league.core.services.rules import propagate
from league.core.services.seasons import finish_competition
from league.core.services.starting_ratings import set_starting_ratings
from league.core.services.voids import void_matches
from ratings.events import Statistics
from tests.support.factories import day, play, player, result, season
from tests.support.html import read

pytestmark = pytest.mark.django_db


def rated(competition, **ratings):
    teams = competition.ruleset.rates_teams
    set_starting_ratings(competition, {player(name, team=teams).pk: each for name, each in ratings.items()}, None)
    return competition


def assert_says(page, *phrases):
    """Each phrase comes after the one before."""
    for phrase in phrases:
        assert phrase in page
        page = page.partition(phrase)[2]


def test_transfer_shows_the_chance_the_score_and_placement(client):
    match = play(season(placement_matches=5), "Ada>Bob", (6, 4))
    assert_says(
        read(client, match),
        "Why did Ada get +38?",
        "Rated 1000 against 1000, they had this chance of winning. 50%",
        "1 + 2 ÷ 10. × 1.2",
        "38.4 × (100% − 50%). +19.2",
        "cancel out. +19",
        "match 1 of their first 5, so the change is doubled. +38",
        "From 1000 to 1038",
        "Why did Bob get −38?",
    )


def test_transfer_shows_how_teammates_share(client):
    ladder = rated(season(team_mode="individual"), Ada=900, Bob=1400, Cy=1150, Di=1150)
    page = read(client, play(ladder, "Ada+Bob>Cy+Di"))
    assert_says(page, "Ada get +19?", "averaged 1150 against 1150", "times that. +32", "weighs 1.25", "Bob get +13?")


def test_transfer_shows_the_floor_to_both_sides(client):
    page = read(client, play(rated(season(), Ada=5, Bob=5), "Ada>Bob"))
    assert_says(page, "+16", "could pay is handed over. +4", "Bob get −4?", "cannot take a rating below 1. −4")


def test_transfer_shows_a_race(client):
    page = read(client, play(season(max_sides=3), "Ada>Bob>Cy"))
    assert_says(page, "1st Ada", "Ada get +16?", "beat 100% of the other sides", "Bob get 0?", "beat 50%")


def test_an_outcome_type_scales_a_change_or_stops_it(client):
    ladder = season()
    OutcomeType.objects.create(discipline=ladder.discipline, name="Final", multiplier=2)
    propagate(ladder, None)
    catch_up(ladder)
    assert_says(read(client, play(ladder, "Ada>Bob", outcome="Final")), "“Final”", "× 2", "64 × (100% − 50%). +32")
    assert "counts as played but moves no rating" in read(client, play(ladder, "Ada>Bob", outcome="Forfeit"))


def test_margin_shows_the_margin_the_limits_and_the_floor(client):
    league = rated(season(system="margin"), Giants=900, Mice=510)
    assert_says(read(client, play(league, "Ants>Bees", (3, 1))), "Ants get +49?", "ln(2 + 1). × 1.099", "50% share")
    assert_says(
        read(client, play(league, "Giants>Mice", (1, 0))),
        "9.6% share of that, rounded. +6",
        "at most 150. +25",
        "Mice get −10?",
        "below 500. −10",
    )


def test_margin_shows_a_void_being_handed_back(client):
    league = season(system="margin")
    match = play(league, "Ants>Bees", (3, 2))
    void_matches(league, [match.pk], None)
    catch_up(league)
    assert_says(read(client, match), "hands back exactly", "Ants get +31?", "handed back. (1531 → 1500) −31")
    assert "A voided match's points were handed back −31" in read(client, player("Ants", team=True))


def test_climb_shows_the_minimum_and_the_bonus(client):
    page = read(client, play(rated(season(system="climb"), Ada=1700), "Ada>Bob"))
    assert_says(page, "+0.56", "at least 5. +5", "no bonus", "Bob get +2?", "at least 1. −1", "3 more for playing. +2")


def test_arena_shows_statistics_and_the_cap(client):
    ada, bob = player("Ada").pk, player("Bob").pk
    statistics = {ada: Statistics(kd=2.3, objective=100), bob: Statistics(kd=2.3, objective=100, ping=200)}
    page = read(client, play(season(system="arena", placement_matches=5), "Ada>Bob", statistics=statistics))
    assert_says(
        page,
        "As a new player, they have this many points at stake. 45",
        "+22.5",
        "2.3 adds 12. +34.5",
        "100 adds 20. +54.5",
        "at most 50. +50",
        "Bob get +7?",
        "70% of a gain is kept. +6.65",
    )


def test_arena_shows_decay_a_streak_and_the_blend_after_a_comeback(client):
    arena = season(system="arena")
    play(arena, "Ada=Bob", at=day(0))
    first, *_, last = (play(arena, f"Ada>Newcomer {number}", at=day(12)) for number in range(5))
    assert_says(read(client, first), "not played for 12 days", "(1500 → 1450) −50", "first matches back", "45")
    assert_says(read(client, last), "4 straight wins", "× 1.15", "50% of the 1450", "which was 1900", "→ 1675)")


def test_an_unconfirmed_result_shows_what_it_would_do(client):
    ladder = season()
    match = record_match(ladder, result(ladder, "Ada>Bob"), None, Event.Status.REPORTED)
    assert_says(read(client, match), "does not count yet", "Why would Ada get +16?")


def test_a_corrected_match_waits_for_its_working_and_hides_the_reason(client):
    ladder = season()
    match = play(ladder, "Ada>Bob", (2, 1))
    edit_match(match, result(ladder, "Ada>Cy", (1, 2)), None, "Bob cheated")
    assert_says(read(client, match), "awaiting recalculation", "Ada got +21")

    catch_up(ladder)
    assert_says(read(client, match), "Why did Ada get −21?", "was “Ada beat Bob 2–1”, became “Cy beat Ada 2–1”")

    void_matches(ladder, [match.pk], None, "Cy cheated too")
    page = read(client, match)
    assert_says(page, "as if it had never been played", "was “Final”, became “Void”")
    assert "cheated" not in page
    assert "Why did" not in page


def test_a_season_finished_on_an_older_engine_shows_stored_numbers_only(client):
    ladder = season()
    match = play(ladder, "Ada>Bob")
    finish_competition(ladder, None)
    Competition.objects.update(engine_version=0)
    page = read(client, match)
    assert_says(page, "older version", "Ada got +16", "From 1000 to 1016")
    assert "chance" not in page
