import re
import sys

import pytest

from league.core.models import ExternalId, Match, Player
from league.core.services.api_tokens import create_token
from league.queues.models import GameServer, QueueRegion
from league.queues.services.timers import run_queues
from tests.queues.cast import FOUR, accepted, drawn, join, playing, queue_for
from tests.reporting.cast import account, organiser
from tests.support.api import Api
from tests.support.factories import player, season
from tests.support.processes import ROOT, Machine, eventually

TICKET = "/queues/pick-up/ticket"


def test_the_manuals_client_plays_a_ranked_match(transactional_db, ladder, live_server, tmp_path):
    queue_for(ladder, team_size=5, name="Scrims")
    for uid, name in enumerate(FOUR, start=1):
        ExternalId.objects.create(player=player(name), provider="discord", uid=uid)
    [script] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    token = create_token(organiser(ladder), "Bot", None)
    with Machine(tmp_path, [sys.executable], SITE_URL=live_server.url, TOKEN=token, NO_PROXY="*") as machine:
        client = machine.start("-c", script)
        eventually(lambda: run_queues() or client.popen.poll() is not None)
    assert client.popen.returncode == 0, client.output
    statistics = Match.objects.get(status="final").statistics
    assert [(each.kd, each.ping) for each in statistics.values()] == [(1.1, 30)] * 10
    assert {pk for pk, each in statistics.items() if each.party} == {player("Ada").pk, player("Bob").pk}


def test_a_game_server_reports_as_the_manual_says(ladder, staff):
    parts = [QueueRegion(name="eu"), GameServer(name="eu-1", region="eu", address="eu-1.invalid:27015")]
    queue_for(ladder, team_size=1, parts=parts)
    server = "/queues/pick-up/servers/eu-1"
    assert staff.post(f"{server}/health", {"tick_delay": 2})["healthy"]
    for name in ("Ada", "Bob"):
        staff.post(f"{TICKET}?as_player_id={player(name).pk}", {"pings": {"eu": [31, 29, 30, 33, 30]}}, 201)
    pk = accepted(drawn()).pk
    assert staff.post(f"{server}/connections", {"handshake": 42, "lobby": pk})["healthy"]
    lobby = staff.post(f"/lobbies/{pk}/conditions", {"ping_rise": 4, "loss": 0.01})
    assert (lobby["server"]["address"], lobby["teams"][0]["players"][0]["ping"]) == ("eu-1.invalid:27015", 30)


def test_a_name_that_a_stranger_gave_themselves_is_not_queued_in_a_private_season(db):
    private = season("private", visibility="private")
    queue_for(private)
    Player.objects.filter(user=account("Eve")).update(vouched_everywhere=False)
    bot = Api(organiser(private))
    for named in "as_player=Eve", f"as_player_id={Player.objects.get().pk}":
        assert "has not been invited" in bot.post(f"{TICKET}?{named}", expects=422)["detail"]


def test_a_player_joins_changes_their_wishes_and_leaves(ladder):
    queue_for(ladder)
    ada = Api(account("Ada"))
    assert ada.post(TICKET, expects=201)["search"]["why"] == "Waiting for 3 more players."
    ada.post(TICKET, expects=409)
    assert ada.post(TICKET, {"own_window": 50}, method="patch")["search"]["window"] == 50
    assert ada.post(TICKET, {"crossplay": True}, method="patch")["search"]["window"] == 50
    assert Api().get("/queues")["items"][0]["players_waiting"] == 1
    assert ada.post(TICKET, method="delete")["stage"] == "out"


@pytest.mark.parametrize(
    "body",
    [
        {"own_window": 10**30},
        {"ping_limit": -1},
        {"party": "💥"},
        {"pings": {"eu": []}},
        {"pings": {"eu": [1e300]}},
        {"region": "mars"},
        {"roles": "support"},
        {"colour": "red"},
    ],
)
def test_a_bad_ticket_is_refused(ladder, body):
    queue_for(ladder, parts=[QueueRegion(name="eu")])
    ada = Api(account("Ada"))
    ada.post(TICKET, body, expects=422)
    assert ada.get(TICKET)["stage"] == "out"


def test_a_decline_shows_as_a_bar_and_only_organisers_see_external_ids(ladder, staff):
    ExternalId.objects.create(player=player("Ada"), provider="steam", uid="7")
    join(queue_for(ladder, team_size=1), "Ada", "Bob")
    path, bob = f"/lobbies/{drawn().pk}", Api(account("Bob"))
    assert ["steam:7" in str(each.get(path)) for each in (staff, bob)] == [True, False]
    assert bob.post(f"{path}/leave")["state"] == "failed"
    assert bob.get(TICKET)["barred_until"]
    bob.post(TICKET, expects=403)


def test_a_casual_match_is_finished_by_its_server_and_then_played_again(ladder, staff):
    path = f"/lobbies/{playing(queue_for(ladder, team_size=1, casual=True), 'Ada', 'Bob').pk}"
    assert staff.post(f"{path}/finish")["rematch_on_offer"]
    for name in ("Ada", "Bob"):
        staff.post(f"{path}/rematch", as_player=name)
    assert [each["rematches"] for each in staff.get("/queues/pick-up/lobbies")["items"]] == [1]
    assert staff.get("/queues/pick-up/games", as_player="Ada")["count"] == 2


def test_only_a_site_administrator_acts_for_players_in_a_queue_without_a_season(staff, owner):
    queue_for()
    Api().get("/queues/pick-up", expects=404)
    staff.post(TICKET, expects=403, as_player="Ada")
    Api(owner).post(TICKET, expects=201, as_player="Ada")
