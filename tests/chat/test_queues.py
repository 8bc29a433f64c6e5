import pytest

from league.chat.rules.messages import Mention
from league.queues.models import Lobby, QueuePenalty, TicketMember
from league.queues.services.timers import run_queues
from tests.chat.room import text_of
from tests.queues.cast import join, pass_time, queue_for, waiting
from tests.reporting.cast import organiser
from tests.support.factories import ratings, season

TEN = [f"P{number}" for number in range(10)]


@pytest.fixture
def ladder(room):
    ladder = room.tie(season(confirmation="strict"))
    room.link("Boss", organiser(ladder))
    return ladder


def read(room, position):
    room.work()
    return list(room.messages.values())[position]


def pinned(room):
    room.type("Boss", "queue")
    return room.last


def test_ten_members_without_accounts_go_from_an_empty_queue_to_new_ratings(ladder, room):
    queue_for(ladder, 5, maps="Dust, Nuke", settings={"team_choice": "top_captains", "map_choice": "vote"})
    board = pinned(room)
    assert board.is_pinned
    assert "Nobody is waiting" in text_of(board)
    for name in TEN:
        room.tap(name, board, "Join")
    assert f"Waiting (10 of 10): {', '.join(TEN)}" in text_of(room.last)
    assert room.calls == ["post", "edit"]
    run_queues()
    check = room.last
    assert "Nobody is waiting" in text_of(read(room, 0))
    assert "You are not in that match" in text_of(room.tap("Onlooker", check, "Accept"))
    for name in TEN[:-1]:
        room.tap(name, check, "Accept")
    assert "Accept within 30 s: @P9\n" in text_of(room.last)
    room.tap("P9", check, "Accept")

    picks = 0
    while "to pick" in text_of(draft := room.last):
        captain = draft.lines[-1][0].uid
        wanted = draft.buttons[0].label
        assert "turn" in text_of(room.tap(wanted[:2], draft, wanted))
        for _tap in range(2):
            assert "You have picked" in text_of(room.tap(captain, draft, wanted))
        picks += 1
    assert picks == 7
    for name in TEN:
        room.tap(name, draft, "Nuke")
    game = room.last
    assert "Map: Nuke" in text_of(game)

    winners, losers = ([each.uid for each in line if isinstance(each, Mention)] for line in game.lines[1:3])
    room.tap(winners[0], game, "Team 1 won")
    room.tap(losers[0], room.last, "Confirm")
    assert len(room.last.table.rows) == 10
    now = ratings(ladder)
    assert min(now[name] for name in winners) > max(now[name] for name in losers)

    over = read(room, 1)
    for name in (*TEN, "P0"):
        assert "You are in" in text_of(room.tap(name, over, "Rematch"))
    assert "to vote" in text_of(room.last)
    assert len(room.messages) == 4


def test_the_pinned_message_follows_the_site_and_a_search_needs_no_page(ladder, room, monkeypatch):
    queue = queue_for(ladder, platforms="PC, Xbox")
    assert "organisers" in text_of(room.type("Bo", "queue"))
    board = pinned(room)
    join(queue, "Ada", platform="PC")
    room.tap("Bo", room.tap("Bo", board, "Join"), "Xbox")
    assert TicketMember.objects.last().wishes.platform == "Xbox"
    pass_time(monkeypatch, 3000)
    assert "Ada, Bo" in text_of(room.last)
    room.tap("Bo", board, "Join")
    pass_time(monkeypatch, 3000)
    assert "(1 of 4): Bo" in text_of(room.last)
    room.tap("Bo", board, "Leave")
    assert waiting() == []


def test_leaving_a_match_asks_first_and_another_ladders_channel_cannot_reach_it(ladder, room):
    queue_for(ladder, 1)
    board = pinned(room)
    for name in "Ada", "Bo":
        room.tap(name, board, "Join")
    run_queues()
    room.tie(season("other"), "C2")
    assert "no longer here" in text_of(room.tap("Cy", board, "Join", channel="C2"))
    assert "is over" in text_of(room.tap("Ada", room.last, "Decline", channel="C2"))
    for name in "Ada", "Bo":
        room.tap(name, room.last, "Accept")
    question = room.tap("Ada", room.last, "Leave")
    assert ("600 s" in text_of(question), QueuePenalty.objects.count()) == (True, 0)
    room.tap("Ada", question, "Leave the match")
    assert "Left: @ADA" in text_of(room.last)
    assert Lobby.objects.get().is_playing
    room.type("Bo", "report 13-9")
    assert Lobby.objects.get().match.status == "reported"
