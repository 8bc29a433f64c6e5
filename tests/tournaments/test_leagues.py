from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from league.core.models import Competition, LedgerRow, Match, Recalculation, Standing, StartingRating
from league.core.queries.previews import who_would_move
from league.core.queries.profiles import competitions_of
from league.core.queries.standings import standings_on
from league.core.queries.verification import first_difference
from league.core.rules.ruleset import Ruleset
from league.core.services import rules, seasons
from league.core.services.adjustments import adjust_rating
from league.core.services.matches import Result, record_match
from league.core.services.recalculation import request_replay
from league.core.services.starting_ratings import set_starting_ratings
from league.core.services.voids import void_matches
from league.merging.services.merges import merge_players, propose_merge, unmerge_players
from league.reporting.services.reports import withdraw_report
from league.tournaments.models import Ruling
from league.tournaments.queries.qualifiers import seed_from
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.tables import tables_of
from league.tournaments.services import rulings
from league.tournaments.services.draws import propose_draw, publish_draw, take_back_draw
from league.tournaments.services.field import set_field
from league.tournaments.services.fixtures import RefusedResults, enter_results, schedule_fixtures
from ratings.errors import Refused
from ratings.events import Side
from tests.reporting.cast import account, confirm, report
from tests.support.factories import day, play, player, ratings, result, season
from tests.tournaments.building import (
    bracket,
    correct,
    draw,
    entered,
    free_play,
    play_out,
    play_round,
    round_robin,
    swiss,
    table,
    waiting,
)

pytestmark = pytest.mark.django_db


def rule(competition, made):
    rulings.make_rulings(competition, made, None)
    return made[0]


@pytest.mark.parametrize("start", [round_robin, bracket])
def test_neither_mode_ever_writes_a_rating(start):
    ladder = season()
    play(ladder, "A>B")
    before = ratings(ladder)
    competition = play_out(start())
    last = Match.objects.filter(competition=competition).latest("at", "pk")
    void_matches(competition, [last.pk], None)
    play_out(competition)
    rules.change_settings(competition, {"draw_points": 2} if start is round_robin else {"third_place": True}, None)
    request_replay(play_out(competition), None)
    with pytest.raises(Refused, match="no ratings"):
        adjust_rating(competition, player("A"), 5, "A bonus", None)
    with pytest.raises(Refused, match="no ratings"):
        set_starting_ratings(competition, {player("A").pk: 1200}, None)
    seasons.finish_competition(competition, None)
    assert first_difference(competition) is None
    seasons.reopen_competition(competition, None)
    seasons.next_season(competition, "again", {"carry_over": "on"}, None)

    assert ratings(ladder) == before
    assert not LedgerRow.objects.exclude(event__competition=ladder).exists()
    for model in (Standing, StartingRating, Recalculation):
        assert not model.objects.exclude(competition=ladder).exists()


def test_points_come_from_the_outcome_and_a_double_forfeit_is_a_loss_for_both():
    league = free_play()
    play(league, "A>B", [2, 0])
    play(league, "A=C", [1, 1])
    record_match(league, Result([Side((player(name).pk,), 2) for name in "BC"], outcome="Forfeit"), None)
    assert table(league) == [(1, "A", 4), (2, "C", 1), (3, "B", 0)]
    assert [row.tally.lost for row in tables_of(Tournament(league))[0]] == [0, 1, 2]


def test_a_ladder_has_no_double_forfeit():
    with pytest.raises(Refused, match="must come first"):
        record_match(season(), Result([Side((player(name).pk,), 2) for name in "AB"]), None)


def test_a_cap_holds_for_new_matches_corrections_and_new_rules():
    league = free_play(max_against_opponent=1)
    first, second = play(league, "A>B"), play(league, "A>C")
    correct(first, "B>A")
    for attempt in (lambda: play(league, "B>A"), lambda: correct(second, "A>B")):
        with pytest.raises(Refused, match="A and B have already played 1 match against"):
            attempt()
    with pytest.raises(Refused, match=f"Match {second.pk} would no longer be valid"):
        rules.change_settings(league, {"max_matches": 1}, None)


def test_propagation_shows_who_would_move_and_changes_nothing_until_it_is_confirmed():
    league = free_play()
    play(league, "A>B")
    for opponent in "DEF":
        play(league, f"C={opponent}")
    league.discipline.outcome_types.update(winner_points=2)
    assert table(league)[:2] == [(1, "A", 3), (1, "C", 3)]
    moves = who_would_move(rules.propose_propagation(league)).moves
    assert [(move.player.name, move.points, move.places) for move in moves] == [("A", -1, -1)]
    rules.propagate(league, None)
    assert table(league)[:2] == [(1, "C", 3), (2, "A", 2)]


def test_a_result_settles_its_fixture_whichever_way_round_it_is_given():
    groups = round_robin()
    fixture = waiting(groups)[0]
    home, away = fixture.split("-")
    match = play(groups, f"{away}>{home}", [3, 1])
    assert [(side.players, side.score) for side in match.sides] == [((player(home).pk,), 1), ((player(away).pk,), 3)]
    assert fixture not in waiting(groups)
    assert groups.match_count == 1
    with pytest.raises(Refused, match="no fixture"):
        play(groups, f"{away}>{home}")
    with pytest.raises(Refused, match="not the sides"):
        correct(match, f"{away}>Zed")
    void_matches(groups, [match.pk], None)
    assert fixture in waiting(groups)


def test_a_player_reports_a_fixture_and_withdrawing_the_report_schedules_it_again():
    groups = round_robin(confirmation="auto")
    match = report(groups, "A", "A>B", [2, 1])
    assert table(groups)[0][2] == 0
    withdraw_report(match, account("A"))
    assert len(waiting(groups)) == 6
    again = confirm(report(groups, "A", "A>B", [2, 0]), "B")
    assert (again.pk, table(groups)[0]) == (match.pk, (1, "A", 3))


def test_a_result_is_dated_as_scheduled_if_that_has_passed():
    groups = round_robin("ABC")
    past, future, _undated = (game.id for game in Tournament(groups).games)
    schedule_fixtures(groups, {past: day(1), future: timezone.now() + timedelta(days=9)}, None)
    play_round(groups)
    assert Match.objects.get(pk=past).at == day(1)
    assert Match.objects.get(pk=future).at <= timezone.now()
    assert sum(row.rating for row in standings_on(groups, day(2).date())) == 3


def test_a_round_is_saved_whole_or_not_at_all():
    groups = round_robin()
    good, bad = Tournament(groups).games[:2]
    results = {good.id: Result(good.sides), bad.id: result(groups, "A>Zed")}
    with pytest.raises(RefusedResults) as refused:
        enter_results(groups, results, None)
    assert list(refused.value.reasons) == [bad.id]
    assert len(waiting(groups)) == 6


def test_a_draw_is_published_only_as_it_was_seen_and_fixes_the_field_and_the_format():
    groups = entered("groups", "ABCD", mode="championship", fixtures="round_robin")
    with pytest.raises(Refused, match="Publish the draw"):
        play(groups, "A>B")
    seen = propose_draw(groups)
    set_field(groups, [player(name).pk for name in "ABC"], None)
    with pytest.raises(Refused, match="changed while you were looking"):
        publish_draw(groups, seen, None)
    draw(groups)
    with pytest.raises(Refused, match="entrants are fixed"):
        set_field(groups, [], None)
    with pytest.raises(Refused, match="fixed once the draw"):
        rules.change_settings(groups, {"legs": 2}, None)
    take_back_draw(groups, 1, None)
    rules.change_settings(groups, {"legs": 2}, None)
    assert len(waiting(draw(groups))) == 6
    play(groups, "A>B")
    with pytest.raises(Refused, match="have results"):
        take_back_draw(groups, 1, None)


def test_a_swiss_is_drawn_a_round_at_a_time_without_rematches_and_gives_each_bye_once():
    night = swiss("ABCDE")
    with pytest.raises(Refused, match="once every match"):
        propose_draw(night)
    for _round in range(2):
        play_round(night)
        draw(night)
    take_back_draw(night, 3, None)
    with pytest.raises(Refused, match="taken back already"):
        take_back_draw(night, 3, None)
    play_round(draw(night))
    with pytest.raises(Refused, match="Every round has been drawn"):
        propose_draw(night)
    tournament = Tournament(night)
    assert set(Counter(frozenset(game.pairing) for game in tournament.games).values()) == {1}
    assert sorted(row.byes for row in tables_of(tournament)[0]) == [0, 0, 1, 1, 1]
    assert (night.match_count, sum(points for *_, points in table(night))) == (6, 27)


def test_deductions_withdrawals_and_lots_can_each_be_taken_back():
    groups = round_robin("ABC")
    play(groups, "A>B", [1, 0])
    start = table(groups)
    for made, expected in [
        (rulings.deduction(player("A"), 4, "Late"), [(1, "C", 0), (2, "B", 0), (3, "A", -1)]),
        (rulings.withdrawal(player("A"), "forfeit_rest"), [(1, "A", 3), (2, "C", 3), (3, "B", 0)]),
        (rulings.withdrawal(player("A"), "annul"), [(1, "B", 0), (1, "C", 0), (None, "A", 0)]),
    ]:
        ruling = rule(groups, made)
        assert table(groups) == expected
        rulings.take_back_ruling(ruling, None)
        assert table(groups) == start

    rule(groups, rulings.withdrawal(player("A"), "annul"))
    with pytest.raises(Refused, match="A has withdrawn"):
        play(groups, "A>C")
    with pytest.raises(Refused, match="all who share a place"):
        rule(groups, rulings.drawing_of_lots([player("A"), player("B")]))
    lot = rule(groups, rulings.drawing_of_lots([player("C"), player("B")]))
    assert table(groups)[:2] == [(1, "C", 0), (2, "B", 0)]
    rulings.take_back_ruling(lot, None)
    assert not Ruling.objects.filter(kind="lot").exists()


def test_seeding_warns_when_the_cut_falls_between_level_rows_or_play_is_unfinished():
    groups = round_robin("ABCDEF", groups=2)
    assert "still has matches" in seed_from(groups, count=2).warnings[-1]
    play_out(groups)
    assert seed_from(groups, count=4).warnings == []
    [warning] = seed_from(groups, count=3).warnings
    assert "are level" in warning

    ladder = season()
    play(ladder, "B>A")
    play(ladder, "C>D")
    assert seed_from(ladder, count=2)[:2] == ([player("B").pk, player("C").pk], [])
    assert "A and D are level" in seed_from(ladder, count=3).warnings[0]
    assert seed_from(ladder, [player(name).pk for name in "FAB"]).field == [player(name).pk for name in "BAF"]


def test_finishing_archives_places_and_the_next_season_starts_with_that_field():
    groups = play_out(round_robin("ABC"), max)
    successor = seasons.next_season(groups, "groups-2", {}, None)
    assert list(Tournament(successor).field) == [player(name).pk for name in "CBA"]
    assert competitions_of(player("A"), type(groups).objects.all()).get(pk=groups.pk).final_rank == 3
    groups.final_places.update(rank=1)
    assert "the archive has place 1" in first_difference(groups)


def test_a_merge_carries_an_entrant_through_a_bracket_and_back():
    cup = bracket()
    play_round(cup)
    [handover] = propose_merge(player("A"), player("Ada"))
    assert who_would_move(handover.change()).undone == []
    merge = merge_players(player("A"), player("Ada"), None)
    assert waiting(cup) == ["Ada-B"]
    unmerge_players(merge, None)
    assert waiting(cup) == ["A-B"]


@pytest.mark.parametrize(
    ("system", "entrants", "kept"), [("bracket", "players", 2), ("bracket", "teams", 0), ("transfer", "players", 0)]
)
def test_a_draft_keeps_its_field_only_under_rules_that_can_use_it(system, entrants, kept):
    draft, other = (entered(slug, "AB", mode="championship", fixtures="swiss") for slug in ("draft", "other"))
    Competition.objects.filter(pk=draft.pk).update(status=Competition.Status.DRAFT)
    rules.choose_rules(draft, Ruleset.choose(system, entrants), None)
    assert (draft.entrants.count(), other.entrants.count()) == (kept, 2)
