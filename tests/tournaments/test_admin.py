import re

import pytest
from django.utils.timezone import localtime

from league.core.admin.pages import page_url
from league.core.models import AuditEntry, Competition, Match, Player
from league.reporting.models import Report
from league.tournaments.models import Ruling
from league.tournaments.queries.state import Tournament
from league.tournaments.services.field import set_field
from tests.reporting.cast import organiser, report
from tests.support.factories import play, player, season
from tests.support.forms import Organiser
from tests.tournaments.building import (
    at_node,
    bracket,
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

PAGES = (
    "field",
    "draw",
    "take_back_draw",
    "take_back_ruling",
    "results",
    "schedule",
    "deduct",
    "withdraw_entrant",
    "lots",
    "play_offs",
    "reseed",
)


@pytest.fixture
def admin(owner):
    return Organiser(owner)


def create(admin, **values):
    admin.visit(page_url(Competition, "add")).press(name="Cup", discipline="Darts", visibility="public", **values)
    return Competition.objects.get()


def test_creating_a_championship_takes_its_own_settings_and_ignores_the_others(admin):
    tiebreaks = {f"championship_tiebreaks_{n}": name for n, name in enumerate(["wins", "", "head_to_head"])}
    league = create(admin, mode="championship", championship_fixtures="swiss", transfer_k="nonsense", **tiebreaks)
    assert (league.mode, league.ruleset.settings["tiebreaks"]) == ("championship", "wins,head_to_head")
    assert "Tie-breaks Matches won, Head to head" in admin.visit(page_url(league, "open")).text
    admin.visit(page_url(league, "rules")).press(mode="bracket", bracket_best_of_2=3, bracket_best_of_3=5)
    league.refresh_from_db()
    assert (league.mode, league.ruleset.settings["best_of"]) == ("bracket", "1,3,5")
    admin.visit(page_url(league, "rules")).press()
    league.refresh_from_db()
    assert league.ruleset.settings["best_of"] == "1,3,5"


@pytest.mark.parametrize("start", [season, free_play, round_robin, swiss, bracket])
def test_every_page_of_a_competition_opens_for_its_own_organisers_only(admin, start):
    competition = start()
    linked = re.findall(r'href="(/admin/league/[^"]+)"', admin.visit(page_url(competition)).html)
    for address in {*linked, *(page_url(competition, name) for name in PAGES)}:
        assert admin.visit(address.replace("&amp;", "&")).status == 200
    stranger = Organiser(organiser(season("other")))
    for name in PAGES:
        assert admin.client.post(page_url(competition, name), {"_save": ""}).status_code in (200, 302)
        assert stranger.visit(page_url(competition, name)).status == 404


def test_pasted_names_join_the_roster_only_when_asked(admin):
    cup = entered("cup", "", mode="bracket")
    page = admin.visit(page_url(cup, "results"))
    assert re.search(r'name="add_newcomers"[^>]* checked', page.html)
    player("Zed")
    page = admin.visit(page_url(cup, "results"))
    assert "listed twice" in page.press(names="Ada\n ada ").text
    assert "Not on the roster yet: Ada, Bob" in page.press(names="Ada\r\n\r\nBob").text
    assert "cannot contain" in page.press(names="Ada\nBob + Cy", add_newcomers="on").text
    assert Player.objects.count() == 1
    assert "Publish the draw" in page.press(names="Ada\nBob", add_newcomers="on", seeding="random").text


def test_creating_leads_to_the_entrants_and_the_draw_and_publishing_opens_the_draft(admin):
    page = admin.visit(page_url(Competition, "add"))
    draw = page.press(name="Cup", discipline="Darts", visibility="public", mode="bracket").press(names="A\nB")
    assert Competition.objects.get().is_draft
    assert "Results: Final" in draw.press().text
    assert Competition.objects.get().is_open


def test_a_bracket_offers_everything_that_can_be_played_on_one_page(admin):
    cup = bracket(elimination="double")
    play_round(cup)
    page = admin.visit(page_url(cup, "results"))
    assert "Results: Ready to play" in page.text
    page.press(values={f"match{at_node(cup, node).pk}-winner": "1" for node in ("W2-1", "L1-1")})
    assert len(waiting(cup)) == 1


def test_a_draw_that_has_been_overtaken_or_tampered_with_is_not_published(admin):
    cup = entered("cup", "ABCD", mode="bracket")
    seen = admin.visit(page_url(cup, "draw"))
    assert "Nothing was published" in seen.press(draw="made up").text
    set_field(cup, [player(name).pk for name in "DBCA"], None)
    again = seen.press()
    assert ("changed while you were looking" in again.text, waiting(cup)) == (True, [])
    again.press()
    again.press()
    assert waiting(cup) == ["D-A", "B-C"]


def test_a_swiss_draw_says_when_a_rematch_cannot_be_avoided(admin):
    night = swiss("AB", swiss_rounds=2)
    play_round(night)
    assert "Draw the next round" in admin.visit(page_url(night, "results")).text
    assert "This round cannot be drawn without a rematch" in admin.visit(page_url(night, "draw")).text


def test_a_rounds_results_go_in_on_one_page_and_only_once(admin):
    cup = bracket(best_of=3)
    one, two = (f"match{game.id}-" for game in Tournament(cup).games)
    page = admin.visit(page_url(cup, "results", round=1))
    good = {one + "home": 2, one + "away": 1}
    assert "Give both scores" in page.press(values=good | {two + "home": 2}).text
    assert "the winner takes 2 games" in page.press(values=good | {two + "home": 7, two + "away": 0}).text
    assert len(waiting(cup)) == 2
    page.press(values=good | {two + "winner": "neither"})
    assert table(cup)[0][:2] == (1, "A")
    assert at_node(cup, "W1-2").outcome.name == "Forfeit"
    assert (
        "You entered 0–2, but this match had been settled" in page.press(values={one + "home": 0, one + "away": 2}).text
    )
    assert "B and C both forfeited" in admin.visit(page_url(AuditEntry, "changelist")).text


@pytest.mark.parametrize(("who", "winner"), [("home_forfeited", "B"), ("away_forfeited", "A")])
def test_saying_who_forfeited_gives_the_other_a_win_by_forfeit(admin, who, winner):
    cup = bracket("AB", best_of=3)
    admin.visit(page_url(cup, "results")).press(values={f"match{at_node(cup, 'W1-1').pk}-winner": who})
    assert (table(cup)[0][:2], at_node(cup, "W1-1").outcome.name) == ((1, winner), "Forfeit")


@pytest.mark.parametrize("start", [swiss, bracket])
def test_a_round_that_waits_for_confirmations_says_so_and_confirms_what_was_shown(admin, start):
    competition = start()
    reported = [report(competition, pair[0], pair.replace("-", " > ")) for pair in waiting(competition)]
    page = admin.visit(page_url(competition, "results"))
    assert "2 results do not count until they are confirmed" in page.text
    assert "Finish it" not in page.text
    ticks = dict(re.findall(r'name="(match\d+-confirm)" value="(\d+)"', page.html))
    Report.objects.filter(pk=reported[1].pk).update(version=7)
    again = page.press(values=ticks)
    assert again.text.count("changed or disputed since you ticked it") == 1
    assert [Match.objects.get(pk=each.pk).status for each in reported] == ["reported", "reported"]
    again.press()
    assert [Match.objects.get(pk=each.pk).status for each in reported] == ["final", "reported"]


def test_finishing_names_the_groups_and_warns_of_unplayed_fixtures(admin):
    page = admin.visit(page_url(round_robin("ABCDEF", groups=2), "finish"))
    assert "6 fixtures have not been played" in page.text
    assert "Group B 1 B 0" in page.text


def test_scheduling_a_round_can_space_out_the_later_ones(admin):
    groups = round_robin()
    odd_one = Tournament(groups).games[1].id
    page = admin.visit(page_url(groups, "schedule"))
    for day in ("9999-12-31", "0001-01-01"):
        assert "Check the year" in page.press(whole_round_0=day, interval=7).text
    assert "Give the day as well" in page.press(whole_round_1="19:00").text
    page.press(
        values={f"match{odd_one}-at_0": "2031-01-02"}, whole_round_0="2031-01-01", whole_round_1="19:00", interval=7
    )
    starts = [f"{localtime(game.starts_at):%d %H}" for game in Tournament(groups).games]
    assert starts == ["01 19", "02 00", "08 19", "08 19", "15 19", "15 19"]
    admin.visit(page_url(groups, "schedule")).press(whole_round_0="2031-01-03")
    assert [localtime(game.starts_at).day for game in Tournament(groups).games] == [3, 2, 8, 8, 15, 15]


def test_correcting_or_voiding_a_winner_lists_what_it_undoes_and_asks(admin):
    cup = play_out(bracket())
    semi = at_node(cup, "W1-1")
    asked = admin.visit(page_url(semi)).press(values={"side1-score": 0, "side2-score": 2})
    assert "Later matches that this undoes" in asked.text
    assert "A beat B 2–0" in asked.text
    assert "That would undo" in asked.press(button_value="regardless").text
    assert waiting(cup) == []
    asked.press()
    assert waiting(cup) == ["D-B"]

    play_out(cup)
    asked = admin.visit(page_url(cup, "void", match=semi.pk))
    assert "B beat D 2–0" in asked.text
    asked.press()
    assert (waiting(cup), Match.objects.filter(status="void").count()) == (["A-D"], 3)


def test_rulings_show_who_would_move_first(admin):
    groups = round_robin("ABC")
    play(groups, "A=B", [1, 1])
    asked = admin.visit(page_url(groups, "lots")).preview(names="B\nA")
    assert "1 → 2" in asked.text
    asked.press()
    asked = admin.visit(page_url(groups, "deduct")).preview(player="B", points=3, why="Late")
    asked.press()
    asked.press()
    assert table(groups) == [(1, "A", 1), (2, "C", 0), (3, "B", -2)]
    assert "Points deducted: 3" in admin.visit(page_url(Ruling, "changelist")).text
    admin.visit(page_url(groups, "take_back_ruling", ruling=Ruling.objects.get(kind="deduction").pk)).press()
    admin.visit(page_url(groups, "withdraw_entrant")).preview(player="C", how="annul").press()
    assert table(groups) == [(1, "B", 1), (2, "A", 1), (None, "C", 0)]
    admin.visit(page_url(groups, "next_season")).press()
    assert groups.successors.get().mode == "championship"


def test_a_new_game_takes_its_points_for_a_win_and_a_known_one_keeps_them(admin):
    assert create(admin, mode="championship", winner_points=2).ruleset.outcomes[0].winner_points == 2
    page = admin.visit(page_url(Competition, "add"))
    assert (
        "has its points already" in page.press(name="B", visibility="public", mode="championship", winner_points=3).text
    )
