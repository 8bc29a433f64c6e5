from datetime import timedelta

import pytest
from django.utils import timezone

from league.core.models import Match
from league.queues.models import Lobby, Queue, QueuePenalty, QueueRole
from league.queues.queries.choices import turn_in
from league.queues.queries.lobbies import with_seats
from league.queues.services import choices, departures, endings
from league.queues.services.absence import excuse_absence
from league.queues.services.substitutions import substitute
from ratings.errors import Outdated, Refused
from tests.queues.cast import FOUR, accepted, drawn, join, party, playing, queue_for, set_clock, teams, waiting
from tests.support.factories import player

SIX = (*FOUR, "Ed", "Flo")
CAPTAINS = {"team_choice": "top_captains"}
MAPS = "Dust, Nuke, Train"


def fresh(lobby):
    return with_seats(Lobby.objects.all()).get(pk=lobby.pk)


def next_pick(lobby):
    turn = turn_in(fresh(lobby))
    return turn.captain.player, turn.options[-1].value


def line_ups(lobby):
    return [set(side.players) for side in Match.objects.get(pk=fresh(lobby).match_id).sides]


def test_captains_pick_in_turns_and_the_match_has_their_teams(ladder):
    lobby = playing(queue_for(ladder, 3, settings=CAPTAINS), *SIX)
    assert (lobby.state, lobby.match) == ("drafting", None)
    first, one = next_pick(lobby)
    choices.pick(lobby, first, one)
    choices.pick(lobby, first, one)
    second, two = next_pick(lobby)
    with pytest.raises(Outdated, match=f"{second}'s turn"):
        choices.pick(lobby, first, two)
    with pytest.raises(Outdated, match="in a team already"):
        choices.pick(lobby, second, one)
    choices.pick(lobby, second, two)
    choices.pick(lobby, second, two)
    again, three = next_pick(lobby)
    assert again == second
    choices.pick(lobby, second, three)
    theirs = {second.pk, two, three}
    assert line_ups(lobby) == [{player(name).pk for name in SIX} - theirs, theirs]


def test_the_timer_drafts_for_absent_captains_keeping_parties_and_roles(ladder, wait):
    roles = [QueueRole(name="healer", minimum=1, maximum=1), QueueRole(name="damage")]
    queue = queue_for(ladder, 3, roles, CAPTAINS)
    party(queue, "Ada", "Bob")
    lobby = playing(queue, *SIX[2:])
    for _turn in range(3):
        wait(31)
    assert any(team.startswith("Ada+Bob") for team in teams(lobby))
    assert [len(each) for each in line_ups(lobby)] == [3, 3]
    assert sorted(lobby.seats.filter(role="healer").values_list("side", flat=True)) == [0, 1]
    assert not QueuePenalty.objects.exists()


def test_a_restart_gives_the_captain_their_time_again(ladder, wait, monkeypatch):
    lobby = playing(queue_for(ladder, settings=CAPTAINS))
    set_clock(monkeypatch, timezone.now() + timedelta(hours=1))
    excuse_absence()
    wait(29)
    assert fresh(lobby).is_drafting
    wait(2)
    assert fresh(lobby).is_playing


def test_leaving_a_draft_costs_a_wait_and_the_others_search_on(ladder):
    lobby = playing(queue_for(ladder, settings=CAPTAINS))
    departures.leave_lobby(lobby, player("Ada"), departures.Exit.BACK_OUT)
    assert (fresh(lobby).state, waiting()) == ("failed", ["Bob", "Cy", "Di"])
    assert QueuePenalty.objects.get().offence == "left"


def test_no_match_starts_in_a_queue_that_closed_during_the_draft(ladder):
    lobby = playing(queue_for(ladder, settings=CAPTAINS))
    Queue.objects.update(active=False)
    choices.pick(lobby, *next_pick(lobby))
    assert (fresh(lobby).state, Match.objects.count()) == ("failed", 0)


def test_a_vote_ends_on_time_and_its_map_outlives_the_lobby(ladder, wait, admin_client):
    lobby = playing(queue_for(ladder, maps=MAPS, settings={"map_choice": "vote"}))
    Queue.objects.update(maps="Other")
    for name, choice in ("Ada", "Dust"), ("Ada", "nuke"), ("Bob", "Nuke"), ("Cy", "Dust"):
        choices.vote_for_map(lobby, player(name), choice)
    with pytest.raises(Refused, match="one of Dust, Nuke, Train"):
        choices.vote_for_map(lobby, player("Di"), "Other")
    wait(31)
    match = fresh(lobby).match
    lobby.delete()
    assert "<bdi>Nuke</bdi>" in admin_client.get(match.get_absolute_url()).text


def test_bans_leave_one_map_and_a_rematch_chooses_again(db, wait):
    lobby = playing(queue_for(maps=MAPS, settings={"map_choice": "bans"}))
    captain = turn_in(fresh(lobby)).captain.player
    choices.ban_map(lobby, captain, "Dust")
    choices.ban_map(lobby, captain, "Dust")
    with pytest.raises(Outdated, match="turn"):
        choices.ban_map(lobby, captain, "Nuke")
    wait(31)
    assert fresh(lobby).map in ("Nuke", "Train")
    endings.finish_unrated(lobby)
    for name in FOUR:
        endings.ask_for_rematch(lobby, player(name))
    again = Lobby.objects.get(ended_at=None)
    assert (again.state, again.rematches, teams(again)) == ("banning", 1, teams(lobby))


def test_a_substitute_takes_over_a_match_or_a_captaincy(ladder):
    queue = queue_for(ladder, maps=MAPS, settings=CAPTAINS)
    join(queue, *FOUR)
    lobby = accepted(drawn())
    captain, wanted = next_pick(lobby)
    substitute(lobby, captain, player("Ed"), None)
    choices.pick(lobby, player("Ed"), wanted)
    join(queue, "Flo")
    substitute(lobby, player("Ed"), player("Flo"), None)
    with pytest.raises(Outdated, match="Ed is not in that match"):
        substitute(lobby, player("Ed"), player("Flo"), None)
    assert line_ups(lobby)[0] == {player("Flo").pk, wanted}
    assert fresh(lobby).map in MAPS.split(", ")
    assert (waiting(), QueuePenalty.objects.count()) == ([], 0)
    join(queue, "Ed", captain.name)


def test_a_substitute_for_a_leaver_sends_the_one_who_was_asked_back_to_the_queue(queue, wait):
    lobby = playing(queue)
    departures.leave_lobby(lobby, player("Ada"))
    join(queue, "Ed")
    wait(1)
    assert waiting() == []
    substitute(lobby, player("Ada"), player("Flo"), None)
    assert waiting() == ["Ed"]
    assert set.union(*line_ups(lobby)) == {player(name).pk for name in ("Flo", *FOUR[1:])}
