"""A league's or knockout's results move a ladder too."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date
from random import Random
from threading import Barrier

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from league.core.models import Competition, Event, Match, OutcomeType
from league.core.queries.links import Links, ladder_of
from league.core.queries.previews import ladder_changes, who_would_move
from league.core.queries.results import history_slice
from league.core.queries.states import latest_states
from league.core.queries.verification import first_difference
from league.core.rules.ruleset import Ruleset
from league.core.services import history
from league.core.services.competitions import change_options
from league.core.services.disciplines import save_discipline
from league.core.services.links import propose_counts_for, set_counts_for
from league.core.services.locks import locked
from league.core.services.matches import edit_match, propose_edit, record_match
from league.core.services.recalculation import catch_up, request_replay
from league.core.services.rules import change_settings, propagate, propose_settings
from league.core.services.seasons import (
    delete_competition,
    finish_competition,
    next_season,
    propose_reopening,
    reopen_competition,
)
from league.core.services.voids import propose_void, restore_matches, undoing_later_matches, void_matches
from league.merging.services.merges import merge_players, unmerge_players
from league.tournaments.services.play_offs import hold_play_offs
from ratings import events as engine
from ratings.errors import NotAllowed, Refused
from ratings.replay import replay
from tests.support.factories import day, play, player, ratings, result, season
from tests.tournaments.building import bracket, free_play, play_out, round_robin

pytestmark = pytest.mark.django_db


def league_for(ladder, **options):
    return free_play(counts_for=ladder.slug, **options)


def played(ladder):
    catch_up(ladder)
    assert first_difference(ladder) is None
    return ladder.match_count


def previewed(preview):
    return {move.player.name: move.new.rating for move in preview.moves if move.new}


def test_a_result_moves_the_ladder_at_once_as_if_it_had_been_played_there():
    ladder, twin = season(), season("twin")
    league = league_for(ladder)
    for competition in league, twin:
        play(competition, "A>B", (3, 1))
    ladder.refresh_from_db()
    assert not ladder.recalculating
    assert ratings(ladder) == ratings(twin) != {}
    assert Match.objects.count() == 2
    assert ladder_of(league) == ladder


def test_a_ladder_that_nothing_counts_for_asks_nothing_about_links():
    ladder = season()
    play(ladder, "A>B")
    with CaptureQueriesContext(connection) as queries:
        record_match(ladder, result(ladder, "B>A"), None)
    assert sum('FROM "league_competition"' in each["sql"] for each in queries) == 1


def test_only_a_final_result_counts():
    league = league_for(ladder := season())
    match = record_match(league, result(league, "A>B"), None, Event.Status.REPORTED)
    assert played(ladder) == 0
    void_matches(league, [match.pk], None)
    restore_matches(league, [match.pk], None)
    assert played(ladder) == 0


@pytest.mark.parametrize(
    ("options", "text", "details", "why"),
    [
        ({}, "A>B", {"outcome": "Forfeit"}, "not played out"),
        ({"system": "climb"}, "A+B>C", {}, "same number of players"),
        ({"system": "margin", "entrants": "players"}, "A>B", {}, "score"),
        ({"draws": "off"}, "A=B", {}, "do not allow a draw"),
        ({"starts_on": "2024-06-01"}, "A>B", {"at": day(1)}, "not played during a season"),
    ],
)
def test_what_the_ladder_cannot_rate_stands_in_the_league_and_says_why(options, text, details, why):
    league = league_for(ladder := season(**options))
    match = play(league, text, **details)
    assert (league.match_count, played(ladder), first_difference(league)) == (1, 0, None)
    assert why in Links(league).why_not_counted(match)


def test_new_rules_take_in_the_results_that_they_can_rate_as_previewed():
    league = league_for(ladder := season(draws="off"))
    play(league, "A>B", at=day(1))
    play(league, "A=C", at=day(2))
    preview = who_would_move(propose_settings(ladder, {"draws": "on"}))
    change_settings(ladder, {"draws": "on"}, None)
    assert played(ladder) == 2
    assert previewed(preview)["C"] == ratings(ladder)["C"]
    change_settings(ladder, {"draws": "off"}, None)
    assert played(ladder) == 1


def test_the_ladders_outcome_of_the_same_name_says_what_a_match_is_worth():
    league = league_for(ladder := season())
    save_discipline(league.discipline, None, [OutcomeType(name="Final", multiplier=5)])
    propagate(league, None)
    play(league, "A>B", outcome="Final")
    usual = ratings(ladder)["A"] - 1000
    save_discipline(ladder.discipline, None, [OutcomeType(name="final", multiplier=2)])
    propagate(ladder, None)
    assert ratings(ladder)["A"] - 1000 == 2 * usual


def test_only_a_running_ladder_of_the_same_entrants_will_do():
    season("teams", entrants="teams")
    season("golf", lowest_wins="on")
    finish_competition(season("over"), None)
    season("cup", system="bracket")
    for slug, why in [("teams", "for teams"), ("golf", "lowest"), ("over", "finished"), ("cup", "not one")]:
        with pytest.raises(Refused, match=why):
            free_play(counts_for=slug)
    with pytest.raises(Refused, match="One ladder cannot count for another"):
        season("another", counts_for="teams")
    assert Competition.objects.count() == 4


def test_it_takes_an_organiser_of_the_ladder_to_start_or_stop():
    ladder, league, user = season(), free_play(), User.objects.create_user("olive")
    league.organisers.add(user)
    with pytest.raises(NotAllowed):
        set_counts_for(league, ladder, user)
    set_counts_for(league, ladder, None)
    with pytest.raises(NotAllowed):
        set_counts_for(league, None, user)
    ladder.organisers.add(user)
    set_counts_for(league, None, user)
    assert league.counts_for is None


def test_a_match_goes_to_the_season_that_it_was_played_in():
    league = league_for(first := season(ends_on="2024-01-31"))
    play(league, "A>B", at=day(1))
    moved = play(league, "C>D", at=day(40))
    second = next_season(first, "second", {"starts_on": "2024-02-01"}, None)
    assert (played(first), played(second), ladder_of(league)) == (1, 1, second)
    reopen_competition(first, None)
    edit_match(moved, result(league, "C>D", at=day(2)), None)
    assert (played(first), played(second)) == (2, 0)
    change_options(first, {"ends_on": date(2024, 1, 2)}, None)
    change_options(second, {"starts_on": date(2024, 1, 3)}, None)
    assert (played(first), played(second)) == (1, 1)


def test_a_finished_season_changes_only_once_it_is_reopened():
    league = league_for(first := season())
    match = play(league, "A>B", at=day(1))
    final = ratings(first)
    second = next_season(first, "second", {}, None)
    for change in (
        lambda: edit_match(match, result(league, "B>A"), None),
        lambda: ladder_changes(propose_edit(match, result(league, "B>A"))),
        lambda: void_matches(league, [match.pk], None),
    ):
        with pytest.raises(Refused, match="season that is finished"):
            change()
    late = play(league, "C>A", at=day(2))
    assert "if that season is reopened" in Links(league).why_not_counted(late)
    assert (ratings(first), played(second), first_difference(league)) == (final, 0, None)

    preview = who_would_move(propose_reopening(first))
    reopen_competition(first, None)
    assert (played(first), previewed(preview)["C"]) == (2, ratings(first)["C"])


def test_a_finished_season_keeps_its_matches_and_no_other_season_counts_them_again():
    league = league_for(first := season())
    match = play(league, "A>B", at=day(1))
    second = next_season(first, "second", {}, None)
    set_counts_for(league, None, None)
    with pytest.raises(Refused, match="season that is finished"):
        void_matches(league, [match.pk], None)
    set_counts_for(league, second, None)
    assert (played(first), played(second)) == (1, 0)
    reopen_competition(first, None)
    assert (played(first), played(second)) == (0, 1)


def test_next_seasons_and_play_offs_count_too():
    ladder = season()
    groups = play_out(round_robin(counts_for="ladder"))
    cup = Competition(name="Cup", slug="cup", mode="bracket", ruleset=Ruleset.choose("bracket"))
    hold_play_offs(groups, cup, 2, None)
    second = next_season(groups, "second", {}, None)
    third = next_season(free_play(counts_for="ladder"), "third", {"counts_for": ""}, None)
    counting = Competition.objects.filter(counts_for=ladder)
    assert (played(ladder), cup in counting, second in counting, third in counting) == (6, True, True, False)


def test_a_knockouts_undone_rounds_leave_the_ladder_as_previewed():
    ladder = season()
    cup = play_out(bracket(counts_for="ladder"))
    first = Match.objects.filter(competition=cup).earliest("pk")
    change = propose_void(cup, [first.pk])
    [in_ladder] = ladder_changes(change, who_would_move(change).undone)
    preview = who_would_move(in_ladder)
    with undoing_later_matches(change, None):
        void_matches(cup, [first.pk], None)
    assert played(ladder) == 1
    assert previewed(preview).items() <= ratings(ladder).items()
    assert sum(move.new is None for move in preview.moves) == 2


def test_either_can_be_deleted_while_it_has_no_matches():
    league = league_for(ladder := season())
    match = play(league, "A>B")
    with pytest.raises(Refused, match="has matches"):
        delete_competition(ladder, None)
    with locked(league):
        history.remove(league, [match.pk], "Undone")
    other = season("other", system="championship", counts_for="ladder")
    delete_competition(league, None)
    assert (played(ladder), ladder.linked_counts) == (0, {})
    delete_competition(ladder, None)
    other.refresh_from_db()
    assert other.counts_for is None


@pytest.mark.parametrize("is_finished", [False, True])
def test_a_merge_and_its_undoing_reach_both(is_finished):
    league = free_play()
    set_counts_for(league, ladder := season(), None)
    play(league, "Bobby>A")
    before = ratings(ladder)
    if is_finished:
        finish_competition(ladder, None)
    merge = merge_players(player("Bobby"), player("Bob"), None)
    assert ratings(ladder) == {"Bob": before["Bobby"], "A": before["A"]}
    assert (played(ladder), first_difference(league)) == (1, None)
    unmerge_players(merge, None)
    assert (ratings(ladder), played(ladder), first_difference(league)) == (before, 1, None)


def test_verify_finds_a_damaged_link_from_either_end_and_a_replay_mends_it():
    league = league_for(ladder := season())
    match = play(league, "A>B")
    right = ratings(ladder)
    Event.objects.filter(origin=match.pk).update(day=match.day - 1)
    assert f"Match {match.pk} " in first_difference(ladder) == first_difference(league)
    request_replay(ladder, None)
    assert (played(ladder), ratings(ladder)) == (1, right)


def replayed(ladder, *sources):
    """The states that follow from the matches themselves, without looking at any link."""
    ladder.refresh_from_db()
    matches = Match.objects.filter(competition__in=[ladder, *sources], status="final").order_by("at", "pk")
    events = [
        engine.Match(each.pk, each.day, each.sides, 1)
        for each in matches
        if (ladder.starts_on or date.min) <= each.played_on <= (ladder.ends_on or date.max)
        and each.outcome.name == "Normal"
        and (ladder.ruleset.engine.allows_draws or each.sides[0].place != each.sides[1].place)
    ]
    return dict(replay(ladder.ruleset.engine, events))


class RandomEditor:
    def __init__(self, seed, ladders):
        self.random, self.ladders = Random(seed), ladders
        self.moments = [day(number) for number in self.random.choices(range(0, 30, 4), k=300)]

    def result(self, competition):
        text = self.random.choice(">" if competition.is_rated else ">>>=").join(self.random.sample("ABCDE", 2))
        is_forfeit = not competition.is_rated and self.random.random() < 0.15 and ">" in text
        return result(competition, text, at=self.moments.pop(), outcome="Forfeit" if is_forfeit else "Normal")

    def some(self, competition, status):
        ids = sorted(Match.objects.filter(competition=competition, status=status).values_list("pk", flat=True))
        return self.random.sample(ids, min(len(ids), self.random.choice([1, 1, 4])))

    def edit(self, competition):
        action = self.random.random()
        if action < 0.45:
            record_match(competition, self.result(competition), None)
        elif action < 0.65:
            for match in Match.objects.filter(pk__in=self.some(competition, "final")[:1]):
                edit_match(match, self.result(competition), None)
        elif action < 0.75:
            void_matches(competition, self.some(competition, "final"), None)
        elif action < 0.85:
            restore_matches(competition, self.some(competition, "void"), None)
        elif action < 0.89:
            with locked(competition):
                history.remove(competition, self.some(competition, "final")[:1], "Undone")
        elif action < 0.94:
            change_settings(self.random.choice(self.ladders), {"draws": self.random.choice(["on", "off"])}, None)
        elif not competition.is_rated:
            competition.refresh_from_db()
            set_counts_for(competition, None if competition.counts_for else self.ladders[0], None)


@pytest.mark.parametrize("seed", range(2))
def test_random_edits_in_either_place_always_equal_a_full_replay(seed, monkeypatch):
    monkeypatch.setattr("league.core.services.links.MOST_RATED_SINGLY", 2)
    first = season(ends_on="2024-01-15", draws="on")
    second = next_season(first, "second", {"starts_on": "2024-01-18", "carry_over": "off"}, None)
    reopen_competition(first, None)
    leagues = [season(slug, system="championship", counts_for="ladder") for slug in ("north", "south")]
    editor = RandomEditor(seed, [first, second])
    for step in range(1, 101):
        # A ladder refuses a time outside its own dates.
        with suppress(Refused):
            editor.edit(editor.random.choice([first, second, *leagues, *leagues]))
        if step % 10 == 0:
            counting = Competition.objects.filter(counts_for=first)
            for ladder in first, second:
                played(ladder)
                assert latest_states(ladder) == replayed(ladder, *counting)
    assert [first_difference(each) for each in leagues] == [None, None]


def test_turning_it_on_and_off_does_what_was_previewed():
    ladder, league = season(), free_play()
    for number, (competition, text) in enumerate([(league, "A>B"), (ladder, "B>C"), (league, "C>A")]):
        play(competition, text, at=day(number))
    alone = ratings(ladder)
    for target in ladder, None:
        [change] = ladder_changes(propose_counts_for(league, target, None))
        preview = who_would_move(change)
        set_counts_for(league, target, None)
        assert previewed(preview) == ratings(ladder)
    assert (ratings(ladder), ladder.linked_counts) == (alone, {})


@pytest.mark.parametrize("most_singly", [0, 20])
def test_matches_at_one_time_are_rated_and_listed_by_number_whenever_they_came_to_count(most_singly, monkeypatch):
    monkeypatch.setattr("league.core.services.links.MOST_RATED_SINGLY", most_singly)
    ladder, twin, league = season(), season("twin"), free_play()
    ids = []
    for competition, text in [(league, "A>B"), (ladder, "B>A"), (league, "A>C"), (league, "C>A"), (ladder, "A>B")]:
        ids.append(play(competition, text, at=day(1)).pk)
        play(twin, text, at=day(1))
    void_matches(league, ids[:1], None)
    set_counts_for(league, ladder, None)
    restore_matches(league, ids[:1], None)
    assert (played(ladder), latest_states(ladder)) == (5, latest_states(twin))

    set_counts_for(league, None, None)
    [change] = ladder_changes(propose_counts_for(league, ladder, None))
    assert previewed(who_would_move(change)).items() <= ratings(twin).items()
    assert [each.origin for each in change.stored().events] == [ids[0], *ids[2:4]]
    set_counts_for(league, ladder, None)
    assert (played(ladder), latest_states(ladder)) == (5, latest_states(twin))
    for who in None, player("A"):
        pages = [history_slice(ladder, 2, who, before, sources={league.pk: league}) for before in (None, *ids[3::-2])]
        assert [each.event.pk for page in pages for each in page.items] == ids[::-1]


@pytest.mark.django_db(transaction=True)
@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has one writer at a time")
def test_simultaneous_writes_to_both_neither_deadlock_nor_lose_a_match(monkeypatch):
    monkeypatch.setattr("league.core.services.recalculation.deliver_on_commit", lambda job: None)
    ladder = season(draws="off")
    north, south = (season(slug, system="championship", counts_for="ladder") for slug in ("north", "south"))
    names = {name: player(name) for name in ("A", "B", "C", "D", "Dee")}
    play(north, "Dee>A", at=timezone.now())

    def recording(slug):
        return lambda turn: play(Competition.objects.get(slug=slug), "A=B" if turn % 2 and slug != "ladder" else "B>C")

    def merging(turn):
        unmerge_players(merge_players(names["Dee"], names["D"], None), None)

    def changing_rules(turn):
        change_settings(Competition.objects.get(pk=ladder.pk), {"draws": "on" if turn % 2 else "off"}, None)

    def switching(turn):
        set_counts_for(Competition.objects.get(pk=south.pk), ladder if turn % 2 else None, None)

    writers = [*map(recording, ("ladder", "north", "south")), merging, changing_rules, switching]
    start = Barrier(len(writers))

    def run(write):
        try:
            start.wait()
            for turn in range(6):
                write(turn)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(writers)) as pool:
        list(pool.map(run, writers))
    assert played(ladder) == 19
    assert latest_states(ladder) == replayed(ladder, north, south)
