import pytest
from django.contrib.auth.models import User

from league.chat.commands.dispatch import COMMANDS
from league.chat.models import Channel, Delivery, Post
from league.chat.rules.lineups import Typed, read_match_number, read_result
from league.chat.rules.messages import Gone, Mention, Rejected, TryLater
from league.core.models import Match, Player
from league.core.services.matches import edit_match
from league.core.services.recalculation import catch_up
from league.core.services.unsent_messages import send_again, unsent
from league.core.services.voids import void_matches
from league.infra.models import Message
from league.queues.services.timers import run_queues
from league.reporting.services.confirmations import finalise_due_reports
from tests.chat.room import text_of
from tests.queues.cast import queue_for
from tests.support.factories import play, player, ratings, result, season

A, B, C = map(Mention, "ABC")


@pytest.fixture
def ladder(room):
    return room.tie(season())


@pytest.fixture
def organiser(room, ladder, olive):
    ladder.organisers.add(olive.user)
    room.link("Olive", olive.user)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<@A> 11-7", Typed([[A]], "11-7")),
        ("<@A>11 - 7", Typed([[A]], "11 - 7")),
        ("<@A> VS <@B><@C|cy> 7-6(5), 6-3", Typed([[A], [B, C]], "7-6(5), 6-3")),
        ("Player 2 + Vic v <@A> and <@B> ½-½", Typed([["Player 2", "Vic"], [A, B]], "½-½")),
        ("Player 2 3:1", Typed([["Player 2"]], "3:1")),
        ("<@A> Lost", Typed([[A]], "", (2, 1))),
        ("me vs <@A> vs <@B> 9 1:02.5 dnf", Typed([["me"], [A], [B]], "9 1:02.5 dnf")),
        ("", Typed([[]])),
    ],
)
def test_reading_a_result(text, expected):
    assert read_result(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("12 11-9", (12, "11-9")), ("#12", (12, "")), ("11-9", (None, "11-9")), ("11 - 9", (None, "11 - 9"))],
)
def test_a_score_is_not_taken_for_a_match_number(text, expected):
    assert read_match_number(text) == expected


def test_only_the_other_side_confirms_and_the_same_message_shows_the_changes(room, ladder):
    assert text_of(room.type("Ada", "report @Cy vs @Bo @Di 6-4 6-3")).startswith("Reported: Ada + Cy beat Bo + Di")
    assert room.calls == []
    asking = room.last
    assert "Waiting for @BO, @DI" in text_of(asking)
    for name in "Ada", "Cy", "Eve":
        for label in "Confirm", "Contest":
            room.tap(name, asking, label)
    assert Match.objects.get().status == "reported"
    assert not Player.objects.filter(name="Eve").exists()
    for _ in range(2):
        assert text_of(room.tap("Di", asking, "Confirm")) == "You have confirmed it."
    final, now = room.last, ratings(ladder)
    assert (len(room.messages), final.buttons) == (1, [])
    assert {name: int(rating) for name, _change, rating in final.table.rows} == now
    assert now["Ada"] > now["Bo"]
    assert not any(each.has_usable_password() or each.email for each in User.objects.all())


def test_a_redelivery_acts_once_and_a_rematch_twice(room, ladder):
    for delivery in "one", "one", "two":
        room.type("Ada", "report @Bo 11-7", delivery=delivery)
    assert Match.objects.count() == 2


def test_the_opponents_copy_of_a_report_offers_to_confirm_it(room, ladder):
    room.type("Ada", "report @Bo 11-7")
    room.tap("Bo", room.type("Bo", "report @Ada 7-11"), "Confirm")
    assert Match.objects.get().status == "final"


def test_an_unusual_score_is_asked_about_once(room):
    room.tie(season(sport="table_tennis"))
    question = room.type("Ada", "report @Bo 11-7 111-9")
    assert "unusual" in text_of(question)
    assert not Player.objects.exists()
    assert "somebody else" in text_of(room.tap("Bo", question, "Yes, report it"))
    assert room.tap("Ada", question, "Yes, report it").replaces
    assert "used already" in text_of(room.tap("Ada", question, "Yes, report it"))
    assert Match.objects.count() == 1


def test_the_message_follows_the_timer_and_changes_on_the_site(room, ladder, travel):
    room.type("Ada", "report @Bo 11-7")
    room.work()
    travel(days=3)
    finalise_due_reports()
    assert room.last.table.rows[0][0] == "Ada"
    play(ladder, "Ada>Bo")
    match = Match.objects.earliest("pk")
    edit_match(match, result(ladder, "Ada>Bo", [7, 11]), None)
    assert "being recalculated" in text_of(room.last)
    catch_up(ladder)
    assert "Bo beat Ada 11–7" in text_of(room.last)
    assert room.last.table.rows[0][0] == "Bo"
    void_matches(ladder, [match.pk], None)
    assert "voided" in text_of(room.last)
    assert len(room.messages) == 1


def test_contesting_and_withdrawing(room, ladder):
    reply = room.type("Ada", "report @Bo won")
    room.tap("Bo", room.last, "Contest")
    assert "contested" in text_of(room.last)
    room.tap("Ada", reply, "Withdraw")
    assert "withdrawn" in text_of(room.last)


def test_a_direct_message_has_the_emails_words_and_working_buttons(room, ladder):
    room.type("Ada", "report @Bo 11-7")
    room.errors = [TryLater("down"), TryLater("slow down", 30)]
    room.work()
    waiting = Message.objects.get()
    assert (waiting.failures, waiting.interruptions, room.direct) == (0, 0, [])
    Message.objects.update(due_at=waiting.created_at)
    room.work()
    [(uid, message)] = room.direct
    assert (uid, text_of(message).splitlines()[0]) == ("BO", "Please confirm your result in Ladder")
    room.tap("Bo", message, "Confirm", channel="D1")
    assert Match.objects.get().status == "final"


def test_teams_are_reported_by_one_tap(room, ladder):
    for _ in range(3):
        play(ladder, "Ada+Bo>Cy+Di")
    Player.objects.get(name="Ada").external_ids.create(provider="slack", uid="ADA")
    made = room.type("Ada", "teams Bo, Cy, Di")
    assert made.is_public
    assert "Ada + Bo" not in text_of(made)
    room.tap("Eve", made, "Team 1 won")
    for _ in range(2):
        room.tap("Ada", made, "Team 2 won")
    assert [side.place for side in Match.objects.get(status="reported").sides] == [2, 1]


def test_reads_answer_at_once_and_write_nothing(room, ladder):
    room.type("Ada", "report @Bo 11-7")
    room.tap("Bo", room.last, "Confirm")
    room.work()
    room.calls.clear()
    rating = ratings(ladder)["Ada"]
    assert f"1 Ada {rating} 1–0–0" in text_of(room.type("Cy", "table"))
    assert f"1st, Silver, rating {rating}" in text_of(room.type("Ada", "me"))
    assert "Bo has won 0, drawn 0 and lost 1" in text_of(room.type("Bo", "vs @Ada"))
    assert len(room.type("Bo", "why").lines) > 1
    assert "no match to play" in text_of(room.type("Bo", "next"))
    assert "void" not in text_of(room.type("Bo", ""))
    room.work()
    assert (room.calls, Player.objects.count()) == ([], 2)


@pytest.mark.parametrize(
    "text", ["reprot @Bo 1-0", "report", "report @Bo", "report @Bo @Cy 1-0", "report 1-0", "vs", "teams @Bo"]
)
def test_a_mistyped_command_gets_an_example(room, ladder, text):
    reply = text_of(room.type("Ada", text))
    assert any(f"/ladder {each.example}" in reply for each in COMMANDS.values())
    assert not Match.objects.exists()


@pytest.mark.parametrize("system", ["transfer", "championship", "challenge"])
def test_every_command_answers_whatever_is_typed(room, owner, system):
    room.tie(season(system=system))
    room.link("Ada", owner)
    for name in COMMANDS:
        for text in "", "@Ada", "@Bo 9" + "9" * 30, "0 vs vs \x00", "@Bo 1-0":
            assert room.type("Ada", f"{name} {text}").lines


def test_an_organiser_sees_a_preview_and_a_stale_one_is_shown_again(room, ladder, organiser):
    match = play(ladder, "Ada>Bo", [11, 7])
    assert "Only this competition's organisers" in text_of(room.type("Eve", f"void {match.pk}"))
    question = room.type("Olive", f"correct {match.pk} 7-11")
    assert not question.is_public
    assert "from Ada beat Bo 11–7 to Bo beat Ada 11–7" in text_of(question)
    play(ladder, "Ada>Cy")
    again = room.tap("Olive", question, "Change it")
    assert Match.objects.get(pk=match.pk).sides == match.sides
    room.tap("Olive", again, "Change it")
    now = ratings(ladder)
    assert all(after.startswith(str(now[name])) for name, _now, after in again.table.rows)
    room.tap("Olive", room.type("Olive", "sub Cy, @Di"), "Change it")
    assert set(ratings(ladder)) == {"Ada", "Bo", "Di"}
    room.tap("Olive", room.type("Olive", "void"), "Void it")
    assert set(ratings(ladder)) == {"Ada", "Bo"}
    assert not Player.objects.filter(name="Olive").exists()


def test_posts_catch_up_in_order_after_an_outage(room, ladder, travel):
    room.type("Ada", "report @Bo 1-0")
    Message.objects.all().delete()
    room.errors = [TryLater("rate limit", 60)]
    room.work()
    room.type("Ada", "report @Bo 2-0")
    Message.objects.all().delete()
    travel(seconds=59)
    room.work()
    assert room.calls == ["post"]
    travel(seconds=2)
    room.work()
    assert [text_of(each)[:15] for each in room.messages.values()] == ["Ada beat Bo 1–0", "Ada beat Bo 2–0"]


def test_a_deleted_message_is_not_posted_again(room, ladder):
    room.type("Ada", "report @Bo 1-0")
    asking = room.last
    room.messages.clear()
    room.tap("Bo", asking, "Confirm")
    room.work()
    assert (room.messages, Post.objects.count(), Delivery.objects.unfinished().count()) == ({}, 0, 0)


@pytest.mark.parametrize("error", [Gone, Rejected])
def test_what_a_removed_bot_could_not_post_waits_for_an_administrator(room, ladder, error, travel):
    room.type("Ada", "report @Bo 1-0")
    room.errors = [error("Invite the bot.")]
    room.work()
    assert Channel.objects.get().trouble == "Invite the bot."
    send_again(unsent())
    assert "Ada beat Bo" in text_of(room.last)
    assert Channel.objects.get().trouble == ""


def test_an_organiser_puts_a_substitute_in_a_lobby(room, ladder, organiser):
    queue_for(ladder, 1)
    room.type("Olive", "queue")
    board = room.last
    for name in "Ada", "Bo":
        room.tap(name, board, "Join")
    run_queues()
    for name in "Ada", "Bo":
        room.tap(name, room.last, "Accept")
    room.tap("Olive", room.type("Olive", "sub @Bo @Cy"), "Change it")
    assert text_of(room.type("Cy", "report 9-13")) == "Reported: Ada beat Cy 13–9."


def test_members_stand_for_their_team(room):
    ladder = room.tie(season(entrants="teams"))
    play(ladder, "Otters>Herons")
    for name, team in ("Ada", "Otters"), ("Bo", "Herons"):
        room.type(name, "next")
        player(team, team=True).members.add(player(name))
    assert text_of(room.type("Ada", "report @Bo 1-2")) == "Reported: Herons beat Otters 2–1."
    room.tap("Bo", room.last, "Confirm")
    assert Match.objects.latest("pk").status == "final"


def test_three_sides_have_a_score_each(room):
    room.tie(season(system="skill"))
    assert "1. Bo (9), 2. Ada (7), 3. Cy (DNF)" in text_of(room.type("Ada", "report me vs @Bo vs @Cy 7 9 dnf"))
