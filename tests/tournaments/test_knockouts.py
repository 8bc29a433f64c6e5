from collections import Counter
from random import Random

import pytest

from league.core.models import Match
from league.core.models.event import Transition
from league.core.queries.previews import who_would_move
from league.core.queries.verification import first_difference
from league.core.services import rules
from league.core.services.matches import Result, edit_match, propose_edit
from league.core.services.seasons import finish_competition
from league.core.services.voids import undoing_later_matches, void_matches
from league.reporting.services.confirmations import contest_result
from league.reporting.services.disputes import correct_result, void_result
from league.tournaments.queries.state import Tournament
from league.tournaments.services import rulings
from league.tournaments.services.upkeep import UndoesLaterMatches
from ratings.errors import Outdated, Refused
from tests.reporting.cast import account, confirm, organiser, report
from tests.support.api import Api, duel
from tests.support.factories import play, player, result
from tests.tournaments.building import at_node, bracket, correct, play_out, play_round, table, waiting

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("size", [2, 3, 5, 11])
def test_double_elimination_is_played_out_with_two_losses_for_all_but_the_champion(size):
    cup = play_out(bracket([f"P{n}" for n in range(size)], elimination="double"), Random(size).choice)
    games = Tournament(cup).games
    losses = Counter(side.players[0] for game in games for side in game.sides if side.place == 2)
    champion = Tournament(cup).knockout.bracket.champion
    assert cup.match_count == len(games) == 2 * size - 2 + losses.pop(champion, 0)
    assert list(losses.values()) == [2] * (size - 1)
    finish_competition(cup, None)
    assert cup.final_places.exclude(rank=None).count() == size
    assert first_difference(cup) is None


def test_a_bye_is_not_a_match_and_an_unfinished_bracket_cannot_finish():
    cup = bracket("ABCDE")
    assert waiting(cup) == ["D-E", "B-C"]
    with pytest.raises(Refused, match="still has matches"):
        finish_competition(cup, None)


def test_a_result_needs_a_winner_and_must_fit_the_series_unless_it_is_a_forfeit():
    cup = bracket(best_of="3,5")
    for scores, message in [([1, 1], "needs a winner"), ([3, 0], "best of 3")]:
        with pytest.raises(Refused, match=message):
            play(cup, "A>D", scores)
    semi = play(cup, "A>D", [2, 1])
    play(cup, "B>C", [1, 0], outcome="Forfeit")
    with pytest.raises(Refused, match="best of 5"):
        play(cup, "A>B", [2, 0])
    with pytest.raises(Refused, match=f"Match {semi.pk} would no longer be valid"):
        rules.change_settings(cup, {"best_of": "5"}, None)


def test_a_corrected_score_keeps_what_followed():
    cup = play_out(bracket())
    correct(at_node(cup, "W1-1"), "A>D", [5, 4])
    assert (cup.match_count, table(cup)[0]) == (3, (1, "A", 2))


def test_a_corrected_winner_replaces_a_fixture_that_has_not_been_played():
    cup = bracket()
    play_round(cup)
    correct(at_node(cup, "W1-1"), "D>A")
    assert waiting(cup) == ["D-B"]
    assert Match.objects.count() == 3


def test_no_route_changes_a_winner_under_a_later_result():
    cup = bracket(confirmation="instant")
    semi, staff = report(cup, "A", "A>D"), organiser(cup)
    contest_result(semi, account("D"), "I won")
    final, upset = at_node(play_out(cup), "W2-1"), result(cup, "D>A")
    assert who_would_move(propose_edit(semi, upset)).undone == [final.pk]
    for route in (
        lambda: edit_match(semi, upset, None),
        lambda: void_matches(cup, [semi.pk], None),
        lambda: correct_result(semi, upset, staff),
        lambda: void_result(semi, staff),
    ):
        with pytest.raises(UndoesLaterMatches, match=rf"1 later match: A – B \({final.pk}\)"):
            route()
    assert "A – B" in Api(staff).post(f"/matches/{semi.pk}/void", expects=422)["detail"]
    assert table(cup)[0] == (1, "A", 2)

    void_matches(cup, [semi.pk, final.pk], None)
    assert (waiting(cup), cup.match_count) == (["A-D"], 1)


@pytest.mark.parametrize("is_contested", [False, True])
@pytest.mark.parametrize(
    ("method", "path", "body", "to_play"), [("put", "", duel("D", "A"), ["D-B"]), ("post", "/void", {}, ["A-D"])]
)
def test_the_api_undoes_later_matches_only_when_asked(method, path, body, to_play, is_contested):
    cup = bracket(confirmation="instant")
    semi, api = report(cup, "A", "A>D"), Api(organiser(cup))
    if is_contested:
        contest_result(semi, account("D"), "I won")
    final, address = at_node(play_out(cup), "W2-1"), f"/matches/{semi.pk}{path}"
    assert "1 later match" in api.post(address, body, 422, method)["detail"]

    body = body | {"undo_later_matches": True}
    Api(account("A")).post(address, body, 403, method)
    assert api.get(f"/matches/{final.pk}")["status"] == "final"
    api.post(address, body, 200, method)
    assert (api.get(f"/matches/{final.pk}")["status"], waiting(cup)) == ("void", to_play)


def test_no_later_match_is_undone_by_a_change_that_fails():
    cup = play_out(bracket())
    semi = at_node(cup, "W1-1")
    with pytest.raises(Refused), undoing_later_matches(propose_edit(semi, result(cup, "D>A")), None):
        edit_match(semi, result(cup, "D>B"), None)
    assert at_node(cup, "W2-1").is_final_match


def test_a_result_is_refused_a_transition_that_its_status_does_not_allow():
    cup = play_out(bracket("AB"))
    with pytest.raises(Outdated, match="has changed since you saw it"):
        edit_match(at_node(cup, "W1-1"), result(cup, "B>A"), None, transition=Transition.REPORT)
    assert table(cup)[0][:2] == (1, "A")


def test_nobody_advances_until_a_report_is_confirmed():
    cup = bracket("ABC", confirmation="auto")
    match = report(cup, "C", "C>B")
    assert waiting(cup) == []
    confirm(match, "B")
    assert waiting(cup) == ["A-C"]


def test_a_double_forfeit_gives_a_walkover_and_in_the_final_leaves_no_champion():
    def forfeit(match):
        edit_match(match, Result([side._replace(place=2) for side in match.sides], outcome="Forfeit"), None)

    cup, other = bracket(), bracket("AB", slug="other")
    forfeit(at_node(cup, "W1-1"))
    play(cup, "C>B")
    assert (waiting(cup), table(cup)[0][:2]) == ([], (1, "C"))
    forfeit(at_node(other, "W1-1"))
    assert [rank for rank, *_ in table(other)] == [2, 2]


def test_a_withdrawal_gives_a_walkover_which_cannot_be_taken_back_under_a_later_result():
    cup = bracket()
    [ruling] = made = rulings.withdrawal(player("A"), "forfeit_rest")
    rulings.make_rulings(cup, made, None)
    assert waiting(cup) == ["B-C"]
    play_out(cup)
    assert who_would_move(rulings.propose_taking_back(ruling)).undone == [at_node(cup, "W2-1").pk]
    with pytest.raises(UndoesLaterMatches):
        rulings.take_back_ruling(ruling, None)


def test_the_api_settles_fixtures_and_gives_points():
    cup = bracket()
    api, body = Api(organiser(cup)), duel("D", "A")
    changes = api.post("/competitions/cup/preview", body)["changes"]
    assert {each["name"]: each["delta"] for each in changes} == {"A": 0, "D": 1}
    assert api.report(body, slug="cup")["id"] == at_node(cup, "W1-1").pk
    api.report(body, slug="cup", expects=422)
    last = api.get("/competitions/cup/standings")["items"][-1]
    assert (last["name"], last["rank"], last["points"]) == ("A", 3, 0)
    assert api.get("/competitions/cup/rules")["settings"]["elimination"] == "single"
    [fixture] = api.get("/competitions/cup/matches", status="scheduled")["items"]
    assert fixture["id"] == at_node(cup, "W1-2").pk
