"""Matches that are walked out of, whose results are withdrawn, or whose season ends."""

from datetime import timedelta

import pytest
from django.utils import timezone

from league.core.models import Match
from league.core.queries.calendar import end_of
from league.core.queries.verification import first_difference
from league.queues.models import Lobby, QueuePenalty, Ticket
from league.queues.services import departures, setup, timers
from league.reporting.services.confirmations import contest_result
from league.reporting.services.reports import withdraw_report
from ratings.errors import Refused
from tests.queues.cast import playing, queue_for, teams
from tests.reporting.cast import account, report, status
from tests.support.factories import player, ratings, season


def duel(ladder):
    return playing(queue_for(ladder, team_size=1), "Ada", "Bob")


@pytest.mark.parametrize("system", ["transfer", "arena", "climb", "margin"])
@pytest.mark.parametrize(("first", "second"), [("Ada", "Bob"), ("Bob", "Ada")])
def test_when_both_leave_the_first_to_go_loses_and_is_the_only_one_penalised(db, system, first, second):
    ladder = season(system=system, entrants="players")
    lobby = duel(ladder)
    for name in (first, second):
        departures.leave_lobby(lobby, player(name))
    match = Match.objects.get(status="final")
    assert {side.players: side.place for side in match.sides} == {(player(first).pk,): 2, (player(second).pk,): 1}
    assert ratings(ladder)[first] < ratings(ladder)[second]
    assert first_difference(ladder) is None
    assert (QueuePenalty.objects.get().player, Ticket.objects.live().count()) == (player(first), 0)
    contest_result(match, account(first), "I had won.")
    assert match.disputes.count() == 1


def test_a_leaver_loses_even_if_the_other_player_never_reports(ladder, wait):
    departures.leave_lobby(duel(ladder), player("Bob"))
    wait(3 * 3600)
    assert ratings(ladder)["Bob"] < ratings(ladder)["Ada"]


def test_the_team_of_the_first_leaver_loses_though_the_other_emptied_sooner(ladder, queue):
    lobby = playing(queue)
    (first, last), others = (team.split("+") for team in teams(lobby))
    for name in (first, *others, last):
        departures.leave_lobby(lobby, player(name))
    assert ratings(ladder)[last] < ratings(ladder)[others[0]]


def test_a_casual_match_that_everyone_leaves_is_only_abandoned(db):
    lobby = duel(None)
    for name in ("Ada", "Bob"):
        departures.leave_lobby(lobby, player(name))
    assert (Lobby.objects.get().state, Match.objects.count()) == ("abandoned", 0)


def test_a_withdrawn_result_is_reported_again_through_the_ordinary_form_too(ladder):
    lobby = duel(ladder)
    withdraw_report(report(ladder, "Ada", "Ada>Bob"), account("Ada"))
    with pytest.raises(Refused, match="in progress"):
        setup.delete_queue(lobby.queue, None)
    assert report(ladder, "Bob", "Bob>Ada").pk == lobby.match_id == Match.objects.get().pk


def test_a_withdrawn_result_that_nobody_replaces_is_voided_two_days_later(ladder, wait):
    duel(ladder)
    match = withdraw_report(report(ladder, "Ada", "Ada>Bob"), account("Ada"))
    for hours, expected in ((47, "scheduled"), (2, "void")):
        wait(timedelta(hours=hours).total_seconds())
        timers.void_withdrawn_matches()
        assert status(match) == expected


def test_a_lobby_is_kept_while_its_result_can_still_be_withdrawn(ladder, wait):
    duel(ladder)
    report(ladder, "Ada", "Ada>Bob")
    wait(40 * 86_400)
    timers.clear_old_lobbies()
    assert Lobby.objects.get().seats.count() == 2


def test_a_match_that_runs_past_the_last_day_is_dated_when_it_began(db, wait):
    ladder = season(ends_on=str(timezone.localdate()))
    lobby = playing(queue_for(ladder, team_size=1, settings={"lobby_lifetime": 86_400}), "Ada", "Bob")
    began = lobby.match.at
    wait((end_of(ladder.ends_on) - timezone.now()).total_seconds() + 0.5)
    departures.report_disconnect(lobby, player("Bob"))
    assert report(ladder, "Ada", "Ada>Bob").at == began
