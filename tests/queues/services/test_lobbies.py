import pytest
from django.core import mail

from league.core.models import Match
from league.core.queries.verification import first_difference
from league.core.services.seasons import next_season
from league.core.services.voids import void_matches
from league.infra.models import Message
from league.infra.outbox import send_message
from league.queues.models import Lobby, QueuePenalty, Seat, Ticket
from league.queues.services import departures, endings, passes, ready_check, timers
from league.reporting.services.reports import withdraw_report
from league.webhooks.models import Webhook, WebhookDelivery
from league.webhooks.queries import announcement
from ratings.errors import Refused
from tests.queues.cast import FOUR, accepted, drawn, join, party, playing, queue_for, situation, teams, waiting
from tests.reporting.cast import account, confirm, report
from tests.support.factories import player, ratings


def finish(ladder, lobby):
    first, second = teams(lobby)
    return report(ladder, first.split("+")[0], f"{first}>{second}", scheduled=Match.objects.get(pk=lobby.match_id))


def test_an_accepted_lobby_is_a_scheduled_match_whose_parties_survive_reporting(ladder, queue):
    party(queue, "Ada", "Bob")
    join(queue, "Cy", "Di")
    lobby = accepted(drawn())
    assert (lobby.state, lobby.match.status) == ("playing", "scheduled")
    withdraw_report(report(ladder, "Ada", "Ada+Bob>Cy+Di"), account("Ada"))
    match = confirm(report(ladder, "Cy", "Ada+Bob>Cy+Di", scheduled=Match.objects.get()), "Ada")
    assert (match.pk, Match.objects.count()) == (lobby.match_id, 1)
    assert {pk: each.party for pk, each in match.statistics.items()} == {player("Ada").pk: 1, player("Bob").pk: 1}
    assert ratings(ladder) == {"Ada": 1515, "Bob": 1515, "Cy": 1485, "Di": 1485}
    assert first_difference(ladder) is None
    assert not Ticket.objects.live().exists()


def test_a_decline_costs_a_minute_and_the_blameless_keep_their_waiting_time(queue, wait):
    ticket = party(queue, "Ada", "Bob")
    ticket.refresh_from_db()
    join(queue, "Cy", "Di")
    departures.leave_lobby(drawn(), player("Ada"))
    again = situation(queue, "Bob").member.ticket
    assert (waiting(), again.joined_at, again.retries) == (["Bob", "Cy", "Di"], ticket.joined_at, 1)
    with pytest.raises(Refused, match="Try again in 60 s"):
        join(queue_for(name="Other"), "Ada")
    wait(60)
    assert join(queue, "Ada").members.get().facts.penalties == 1


def test_those_who_miss_the_ready_check_are_blamed(queue, wait):
    join(queue, *FOUR)
    lobby = drawn()
    for name in ("Ada", "Ada", "Bob"):
        ready_check.accept(lobby, player(name))
    wait(30)
    assert waiting() == ["Ada", "Bob"]
    assert set(QueuePenalty.objects.values_list("player__name", "offence")) == {("Cy", "missed"), ("Di", "missed")}
    with pytest.raises(Refused, match="fallen through"):
        ready_check.accept(lobby, player("Cy"))


def test_a_lobby_that_all_accepted_starts_even_if_the_last_request_died(queue, wait):
    join(queue, *FOUR)
    drawn().seats.update(answer="accepted")
    wait(30)
    assert drawn().is_playing


def test_leaving_the_queue_just_after_being_matched_is_not_a_decline(queue):
    join(queue, *FOUR)
    drawn()
    with pytest.raises(Refused, match="has been found"):
        departures.leave_queue(queue, player("Ada"))
    assert not QueuePenalty.objects.exists()


def test_an_early_leavers_seat_goes_to_a_substitute_who_accepts_it(queue, wait):
    lobby = playing(queue)
    departures.leave_lobby(lobby, player("Ada"))
    penalty = QueuePenalty.objects.get()
    assert (penalty.until - penalty.at).total_seconds() == 600
    join(queue, "Eve", "Fay")
    wait(1)
    assert situation(queue, "Eve").stage == "checking"
    wait(30)
    assert player("Ada").pk in Match.objects.get().player_ids
    ready_check.accept(lobby, player("Fay"))
    assert set(Match.objects.get().player_ids) == {player(name).pk for name in ("Bob", "Cy", "Di", "Fay")}
    lobby.refresh_from_db()
    assert (lobby.seats_filled, lobby.seats_lapsed, lobby.early_disconnects) == (1, 0, 1)
    assert situation(queue, "Eve").conduct.bar


def test_a_leaver_who_is_not_replaced_takes_the_result(ladder, queue, wait):
    lobby = playing(queue)
    departures.leave_lobby(lobby, player("Ada"))
    wait(181)
    departures.leave_lobby(lobby, player("Bob"))
    join(queue, "Eve")
    wait(1)
    lobby.refresh_from_db()
    assert (waiting(), lobby.seats_lapsed, lobby.early_disconnects) == (["Eve"], 1, 1)
    assert finish(ladder, lobby).statistics[player("Ada").pk].disconnected


def test_a_substitute_who_has_not_answered_when_the_match_ends_waits_again(ladder, queue):
    lobby = playing(queue)
    departures.leave_lobby(lobby, player("Ada"))
    join(queue, "Eve")
    timers.run_queues()
    finish(ladder, lobby)
    assert waiting() == ["Eve"]
    assert not Seat.objects.filter(live=True).exists()


@pytest.mark.parametrize("ending", ["time", "called off"])
def test_an_abandoned_lobby_leaves_no_match(queue, wait, ending):
    lobby = playing(queue)
    if ending == "called off":
        endings.call_off(lobby, None)
    wait(3 * 3600 if ending == "time" else 1)
    assert (Lobby.objects.get().state, Match.objects.count(), Ticket.objects.live().count()) == ("abandoned", 0, 0)


def test_voiding_its_match_ends_a_lobby(ladder, queue):
    void_matches(ladder, [playing(queue).match_id], None)
    timers.run_queues()
    assert Lobby.objects.get().state == "abandoned"


def test_the_same_teams_play_again_at_most_twice_running(ladder, queue):
    lobby = playing(queue)
    line_up = teams(lobby)
    for count in (1, 2):
        finish(ladder, lobby)
        for name in FOUR:
            endings.ask_for_rematch(lobby, player(name))
        with pytest.raises(Refused, match="no longer on offer"):
            endings.ask_for_rematch(lobby, player("Ada"))
        lobby = drawn()
        assert (lobby.rematches, teams(lobby), lobby.match.status) == (count, line_up, "scheduled")
    finish(ladder, lobby)
    with pytest.raises(Refused, match="no longer on offer"):
        endings.ask_for_rematch(lobby, player("Ada"))


def test_a_rematch_records_the_gap_as_it_is_now(ladder):
    lobby = playing(queue_for(ladder, team_size=1, name="Duels"), "Ada", "Bob")
    confirm(finish(ladder, lobby), teams(lobby)[1])
    for name in ("Ada", "Bob"):
        endings.ask_for_rematch(lobby, player(name))
    assert lobby.gap == 0 < drawn().gap == abs(ratings(ladder)["Ada"] - ratings(ladder)["Bob"])


def test_without_a_rematch_the_same_teams_are_kept_apart_for_ten_minutes(db, wait):
    queue = queue_for(team_size=1, preset="quick")
    lobby = playing(queue, "Ada", "Bob")
    with pytest.raises(Refused, match="only just started"):
        endings.finish_unrated(lobby, player("Ada"))
    wait(90)
    endings.finish_unrated(lobby, player("Ada"))
    endings.ask_for_rematch(lobby, player("Ada"))
    join(queue, "Ada", "Bob")
    with pytest.raises(Refused, match="joined a queue again"):
        endings.ask_for_rematch(lobby, player("Bob"))
    wait(599)
    assert situation(queue, "Ada").search.hold_up == "rematch"
    wait(2)
    assert (situation(queue, "Ada").stage, Match.objects.count()) == ("checking", 0)


def test_the_next_season_takes_over_the_queue_and_its_match_in_progress(ladder, queue):
    playing(queue)
    join(queue, "Eve")
    successor = next_season(ladder, "next", {}, None)
    assert (successor.queues.get(), Match.objects.get().competition, waiting()) == (queue, successor, [])
    finish(successor, drawn())
    assert situation(queue, "Ada").lobby.state == "finished"


def test_a_player_who_asked_is_mailed_once_a_match_is_found(queue, settings):
    settings.EMAIL_URL = "smtp://mail.invalid"
    account("Ada"), account("Bob")
    join(queue, "Ada", by_mail=True)
    join(queue, "Bob", "Cy", "Di")
    drawn()
    send_message(Message.objects.get().pk)
    [message] = mail.outbox
    assert (message.to, message.subject) == ([account("Ada").email], "A match is waiting for you in Pick-up")
    assert queue.get_absolute_url() in message.body


def test_webhooks_that_ask_hear_of_lobbies_even_without_a_season(db):
    Webhook.objects.create(name="Results only", url="https://chat.invalid/")
    Webhook.objects.create(name="Bot", url="https://bot.invalid/", lobbies=True)
    endings.finish_unrated(playing(queue_for(team_size=1), "Ada", "Bob"))
    deliveries = list(WebhookDelivery.objects.order_by("pk"))
    assert [each.topic for each in deliveries] == ["lobby.found", "lobby.started", "lobby.ended"]
    lines, _path, data = announcement(deliveries[0])
    assert sorted(line[-3:] for line in lines[1:]) == ["Ada", "Bob"]
    assert sorted(team["players"][0]["name"] for team in data["lobbies"][0]["teams"]) == ["Ada", "Bob"]


def test_poor_acceptance_raises_one_review_and_old_lobbies_are_cleared(db, wait):
    queue = queue_for(team_size=1, settings={"review_sample": 2, "decline_penalty": 0, "conduct_slowdown": 1})
    join(queue, "Bob")
    for _ in range(2):
        join(queue, "Ada")
        departures.leave_lobby(drawn(), player("Ada"))
        passes.raise_reviews()
    passes.close_reviews(queue, [queue.reviews.get().pk])
    passes.raise_reviews()
    assert list(queue.reviews.values_list("measure", "value", "limit")) == [("acceptance", 0, 0.85)]
    wait(31 * 86_400)
    timers.clear_old_lobbies()
    assert (Lobby.objects.count(), QueuePenalty.objects.count(), Ticket.objects.count()) == (0, 0, 1)
