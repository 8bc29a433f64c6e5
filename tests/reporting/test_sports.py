"""Each sport's scores on the phone form, without JavaScript."""

import re
from random import Random
from urllib.parse import unquote

import pytest

from league.core.admin.pages import page_url
from league.core.models import Match
from league.reporting.services.confirmations import contest_result
from ratings.events import Details
from tests.accounts.visitors import Stranger
from tests.queues.cast import playing, queue_for, teams
from tests.reporting.cast import FORM, account, as_player, between, code_of, text_of
from tests.support.factories import player, season
from tests.support.forms import Fields, Page, sets

pytestmark = pytest.mark.django_db


def stored():
    return [(side.players, side.place, side.score) for side in Match.objects.get().sides]


def ids(*names):
    return [(player(name).pk,) for name in names]


def test_sets_are_reported_once_edited_contested_and_settled(admin):
    season(sport="tennis")
    form = as_player("A").visit(FORM + between("A", "B")).press("check", sets("7-6 3-6 10-7", tiebreak1="5"))
    for _twice in range(2):
        form.press("send")
    match = Match.objects.get()
    assert [side.details for side in match.sides] == [Details((7, 3, 10)), Details((6, 6, 7), (5,))]

    as_player("A").visit(f"/matches/{match.pk}/edit/").press("check", {"side1-set2": 2}).press("send")
    contest_result(match, account("B"), "I won the last set")
    admin.visit(page_url(match, "overrule")).preview({"side1-set3": 7, "side2-set3": 10}).press()
    assert [(side.place, side.details) for side in Match.objects.get().sides] == [
        (2, Details((7, 2, 7))),
        (1, Details((6, 6, 10), (5,))),
    ]


def test_an_unusual_score_is_not_sent_until_it_is_confirmed():
    asked = Stranger().visit(code_of(season(sport="padel")) + between("A", "B")).press("send", sets("4-1 4-2"))
    assert ("4–1 is an unusual score" in asked.text, Match.objects.count()) == (True, 0)
    sent = asked.press("check", re.findall(r'name="(both_right)" value="(\w+)"', asked.html)).press("send")
    assert "A beat B 4–1 4–2" in text_of(sent)


def test_swapping_home_and_away_takes_the_score_along():
    season(sport="football")
    typed = {"side1-score": 1, "side2-score": 1, "side1-penalties": 4, "side2-penalties": 3, "winner": "1"}
    form = as_player("A").visit(FORM + between("A", "B")).press("swap", typed)
    assert re.search("Home Remove B .* Away Remove A", form.text)
    form.press("send")
    assert [(side.players, side.place, side.details.penalties) for side in Match.objects.get().sides] == [
        (*ids("B"), 2, 3),
        (*ids("A"), 1, 4),
    ]


def test_each_tap_adds_a_side_and_removing_one_leaves_the_others_their_scores():
    season(sport="board_game")
    form = as_player("A").visit(FORM)
    for name in "BCD":
        form = form.press("add", button_value=player(name).pk)
    form = form.press("drop", {f"side{number}-score": -number for number in (1, 2, 3, 4)}, player("B").pk)
    form.press("send")
    assert stored() == list(zip(ids(*"ACD"), (1, 2, 3), (-1, -3, -4), strict=True))


def test_padel_starts_as_doubles():
    season(sport="padel")
    assert "Who played with A?" in as_player("A").visit(FORM).text


def test_sets_that_were_typed_stay_on_the_form_of_a_sport_that_no_longer_has_them():
    season()
    form = as_player("A").visit(FORM + between("A", "B")).press("check", sets("11-4 11-9"))
    assert Fields(form.html).values["side2-set2"] == ["9"]
    form.press("send")
    assert stored() == list(zip(ids("A", "B"), (1, 2), (2, 0), strict=True))


def test_a_queues_game_of_chess_has_white_first_for_both_players():
    lobby = playing(queue_for(season(sport="chess")))
    black = teams(lobby)[1].split("+")[0]
    as_player(black).visit(f"/matches/{lobby.match_id}/report/").press("check", winner="2").press("send")
    assert [(side.place, side.score) for side in Match.objects.get().sides] == [(2, 0), (1, 1)]


def test_sets_are_kept_while_the_player_signs_in_again():
    season(sport="tennis")
    form = as_player("A").visit(FORM + between("A", "B")).press("check", sets("7-6 6-0", tiebreak1="5"))
    form.client.logout()
    kept = form.press("send").url.partition("next=")[2]
    form.client.force_login(account("A"))
    Page(form.client, form.client.get(unquote(kept))).press("resend")
    assert [side.details for side in Match.objects.get().sides] == [Details((7, 6)), Details((6, 0), (5,))]


@pytest.mark.parametrize("sport", ["other", "tennis", "football", "racing", "chess"])
def test_whatever_is_typed_gets_the_form_back(sport):
    form, random = as_player("A").visit(code_of(season(sport=sport)) + between("A", "B")), Random(1)
    boxes = [f"side{side}-{what}" for side in (1, 2) for what in ("score", "place", "penalties", "set1", "set2")]
    values = ["", "", "", "0", "1", "6", "7", "-1", "½", "1:02", "5-5", " ", "\x00", "9" * 30]
    for _try in range(6):
        names = random.sample(
            [*boxes, "tiebreak1", "side1-set99", "winner", "swap", "extra_time"], random.randint(1, 6)
        )
        assert form.press("check", {name: random.choice(values) for name in names}).status == 200
