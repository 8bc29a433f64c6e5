from league.core.models import AuditEntry
from tests.queues.cast import FOUR, playing, queue_for
from tests.support.factories import play, player


def test_a_bot_drafts_bans_and_substitutes(ladder, staff):
    queue = queue_for(ladder, maps="Dust, Nuke", settings={"team_choice": "random_captains", "map_choice": "bans"})
    address = f"/lobbies/{playing(queue).pk}"
    lobby = staff.get(address)
    assert (lobby["state"], len(lobby["unpicked"]), lobby["match"]) == ("drafting", 2, None)
    captain, wanted = lobby["turn"]["captain"], lobby["turn"]["players"][0]
    staff.post(f"{address}/pick?as_player_id={wanted}", {"player": {"id": wanted}}, 409)
    staff.post(f"{address}/pick?as_player_id={captain}", {"player": "Nobody"}, 422)
    lobby = staff.post(f"{address}/pick?as_player_id={captain}", {"player": {"id": wanted}})
    assert [each["id"] for each in lobby["teams"][0]["players"]] == [captain, wanted]
    assert (lobby["state"], lobby["turn"]["maps"]) == ("banning", ["Dust", "Nuke"])
    lobby = staff.post(f"{address}/ban?as_player_id={lobby['turn']['captain']}", {"map": "Dust"})
    assert (lobby["state"], lobby["map"], lobby["banned_maps"], lobby["turn"]) == ("playing", "Nuke", ["Dust"], None)

    play(ladder, "Ed>Flo")
    lobby = staff.post(f"{address}/substitute", {"player": "Ada", "substitute": "Ed"})
    assert {each["name"] for team in lobby["teams"] for each in team["players"]} == {"Ed", *FOUR[1:]}
    assert AuditEntry.objects.get(action="lobby.substituted").after["player"] == player("Ed").pk
