"""A bot that follows lobbies through a webhook."""

from league.core.models import Match
from league.queues.services import departures, ready_check
from league.queues.services.timers import run_queues
from tests.queues.cast import FOUR, accepted, drawn, join, queue_for, teams
from tests.reporting.cast import report
from tests.support.factories import player, season


def answers(lobby):
    return {each["name"]: each["answer"] for team in lobby["teams"] for each in team["players"]}


def test_a_bot_hears_each_step_from_the_ready_check_to_the_result(receiver):
    ladder = season()
    receiver.webhook(lobbies=True)

    def heard(*types):
        bodies = [each for each in receiver.collect() if each["type"].startswith("lobby.")]
        assert tuple(each["type"] for each in bodies) == types
        [lobby] = bodies[-1]["data"]["lobbies"]
        return lobby

    join(queue := queue_for(ladder), *FOUR)
    lobby = drawn()
    found = heard("lobby.found")
    assert (found["id"], found["queue"], found["state"], found["match"]) == (lobby.pk, "pick-up", "checking", None)
    assert answers(found) == dict.fromkeys(FOUR, "pending")

    accepted(lobby)
    assert heard("lobby.started")["match"] == Match.objects.get().pk

    departures.leave_lobby(lobby, player("Ada"))
    assert answers(heard("lobby.changed"))["Ada"] == "left"
    join(queue, "Eve")
    run_queues()
    assert answers(heard("lobby.changed"))["Eve"] == "pending"
    ready_check.accept(lobby, player("Eve"))
    assert answers(heard("lobby.changed")) == dict.fromkeys(("Bob", "Cy", "Di", "Eve"), "accepted")

    report(ladder, "Eve", ">".join(teams(lobby)))
    ended = heard("lobby.ended")
    assert (ended["state"], ended["rematch_on_offer"]) == ("finished", True)


def test_a_chat_hears_of_a_declined_lobby_in_a_queue_without_a_season(receiver):
    receiver.webhook(format="slack", lobbies=True)
    receiver.webhook("/results-only")
    join(queue_for(team_size=1), "Ada", "Bob")
    lobby = drawn()
    [found] = receiver.collect()
    assert all(each in found["text"] for each in ("Ada", "Bob", "30 s to accept"))
    departures.leave_lobby(lobby, player("Ada"))
    [ended] = receiver.collect()
    assert "Fell through" in ended["text"]
