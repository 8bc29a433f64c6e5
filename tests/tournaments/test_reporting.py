import re

import pytest

from league.core.models import Match
from league.reporting.services.reports import replace_reporting_link
from league.tournaments.queries.rounds import stages
from league.tournaments.queries.state import Tournament
from league.tournaments.services.rulings import make_rulings, withdrawal
from tests.reporting.cast import account
from tests.support.factories import player
from tests.tournaments.building import entered, free_play, round_robin, waiting

pytestmark = pytest.mark.django_db


def offered(client, address):
    return ["-".join(pair) for pair in re.findall(r"<bdi>(\w)</bdi> v <bdi>(\w)</bdi>", client.get(address).text)]


def link_of(competition, owner):
    replace_reporting_link(competition, owner)
    competition.refresh_from_db()
    return f"/report/{competition.report_token}/"


def test_the_qr_code_offers_everyones_fixtures_and_a_player_their_own(client, owner):
    groups = round_robin("ABCDEFGH")
    link, own = link_of(groups, owner), [pair for pair in waiting(groups) if "H" in pair]
    assert offered(client, link) == waiting(groups)[:20]
    assert offered(client, link + "?q=h") == own
    client.force_login(account("H"))
    assert offered(client, "/competitions/groups/report/") == own


def test_before_the_draw_there_is_nothing_to_report(client, owner):
    link = link_of(entered("cup", "AB", mode="bracket"), owner)
    assert "No match is waiting for a result" in client.get(link).text


@pytest.mark.parametrize(("how", "shown"), [("forfeit_rest", {"W–L", "L–W"}), ("annul", {"v"})])
def test_a_withdrawn_entrants_fixtures_are_not_waiting_anywhere(client, owner, how, shown):
    groups = round_robin("ABC")
    make_rulings(groups, withdrawal(player("C"), how), None)
    client.force_login(owner)
    assert [set(pair) for pair in offered(client, "/competitions/groups/report/")] == [set("A-B")]
    lost = [each for stage in stages(Tournament(groups)) for each in stage.engagements if not each.is_open]
    assert {each.score for each in lost} == shown
    assert not any(side.won for each in lost for side in (each.home, each.away) if side.name == "C")
    page = client.get(Match.objects.get(pk=lost[0].game.id).get_absolute_url()).text
    assert "will not be played, because C withdrew" in page
    assert "Report the result" not in page


def test_free_play_has_no_ratings_to_make_fair_teams_from(client, owner):
    free_play()
    client.force_login(owner)
    a, b, c, d = (player(name).pk for name in "ABCD")
    page = client.get(f"/competitions/league/report/?side1={a}&side1={b}&side2={c}&side2={d}").text
    assert "Check the result" in page
    assert "Fairest teams" not in page
