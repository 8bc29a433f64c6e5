from datetime import timedelta

import pytest

from league.core.models import Match
from league.fair_play.services import policy
from league.fair_play.services.cases import report_player
from league.fair_play.services.sanctions import Reach
from league.fair_play.services.verdicts import close_case, decide_sanction
from league.queues.models import Lobby, QueuePenalty, TicketMember
from league.queues.queries.matcher_input import entered
from league.queues.rules.entry import slowdown
from league.queues.services.departures import leave_queue
from league.queues.services.endings import ask_for_rematch, finish_unrated
from league.queues.services.timers import run_queues
from league.reporting.queries.reporters import Reporter
from ratings.errors import NotAllowed, Outdated
from tests.fair_play.cast import guarded_season, sanction, staff_of, work
from tests.queues.cast import accepted, drawn, join, playing, queue_for, waiting
from tests.reporting.cast import account, confirm, report
from tests.support.api import Api
from tests.support.factories import play, player, ratings


@pytest.fixture
def ranked(ladder):
    return queue_for(ladder, 1)


@pytest.fixture
def casual(ladder):
    return queue_for(ladder, 1, name="Casual", casual=True)


def slowed(queue, name="Ada"):
    """How many times the usual wait the matcher gives them."""
    places = TicketMember.objects.filter(live=True, player=player(name))
    if not places.exists():
        join(queue, name)
    [party] = entered(places).values()
    leave_queue(queue, player(name))
    return slowdown(party.ticket, queue.rules)


@pytest.mark.parametrize(("tier", "setting"), [(0, "watch_slowdown"), (1, "low_priority_slowdown")])
def test_the_lightest_tiers_slow_a_search_at_once_and_until_they_expire(ladder, ranked, travel, tier, setting):
    join(ranked, "Ada")
    imposed, factor = sanction(ladder, "Ada", tier), getattr(ranked.options, setting)
    assert slowed(ranked) == factor > 1
    travel(imposed.ends_at - timedelta(minutes=1))
    assert slowed(ranked) == factor
    travel(imposed.ends_at)
    assert slowed(ranked) == 1


def test_tier_two_is_out_of_ranked_play_and_waits_between_casual_matches(ladder, ranked, casual, travel):
    imposed = sanction(ladder, "Ada", 2)
    Api(account("Ada")).post(f"/queues/{ranked.slug}/ticket", {}, 403)
    join(casual, "Ada", "Bob")
    run_queues()
    assert waiting() == ["Ada", "Bob"]
    travel(seconds=casual.options.longest_delay)
    lobby = accepted(drawn())
    finish_unrated(lobby)
    with pytest.raises(Outdated, match="Someone cannot play"):
        ask_for_rematch(lobby, player("Bob"))
    with pytest.raises(NotAllowed):
        ask_for_rematch(lobby, player("Ada"))
    travel(minutes=29)
    with pytest.raises(NotAllowed, match="wait between"):
        join(casual, "Ada")
    travel(minutes=1)
    assert slowed(casual) > 1
    travel(imposed.ends_at)
    assert slowed(ranked) == 1


def test_tier_three_is_out_of_every_queue_that_it_reaches(ladder, ranked, casual, owner, travel):
    unattached = queue_for(None, 1, name="Anyone")
    imposed = sanction(ladder, "Ada", 3)
    sanction(ladder, "Bob", 4, owner, reach=Reach.SITE)
    assert slowed(unattached) == 1
    travel(imposed.ends_at - timedelta(minutes=1))
    for queue, name in (ranked, "Ada"), (casual, "Ada"), (unattached, "Bob"):
        with pytest.raises(NotAllowed):
            join(queue, name)
    travel(imposed.ends_at)
    assert slowed(ranked) == 1


@pytest.mark.parametrize("is_matched", [False, True])
def test_a_bar_ends_a_search_and_costs_nobody_else_their_place(ladder, ranked, is_matched):
    join(ranked, "Ada", "Bob")
    if is_matched:
        drawn()
    sanction(ladder, "Ada", 2)
    assert waiting() == ["Bob"]
    assert not QueuePenalty.objects.exists()
    assert not Lobby.objects.filter(ended_at=None).exists()


def test_a_match_that_has_begun_is_played_out_but_gains_the_offender_nothing(ladder, ranked):
    account("Ada"), account("Bob")
    lobby = playing(ranked, "Ada", "Bob")
    sanction(ladder, "Ada", 2)
    confirm(report(ladder, "Bob", "Ada>Bob", scheduled=Match.objects.get(pk=lobby.match_id)), "Ada")
    assert ratings(ladder) == {"Ada": 1000, "Bob": 984}


def test_someone_in_calibration_is_only_watched(ladder, ranked, staff):
    decide_sanction(sanction(ladder, "Ada", 3), "reinstated", staff)
    assert slowed(ranked) == ranked.options.watch_slowdown


@pytest.mark.parametrize("mode", ["observe", "enforce"])
def test_a_rapid_gain_or_a_report_slows_a_search_only_when_enforced_and_until_dismissed(db, mode):
    ladder = guarded_season(fair_play=mode)
    queue, staff = queue_for(ladder, 1), staff_of(ladder)
    policy.change_thresholds(ladder, {"rapid_gain": 10}, staff)
    match = play(ladder, "Ada>Bob")
    work(ladder)
    report_player(ladder, player("Bob"), [match.pk], "Threw it", Reporter(account("Ada")))
    assert [slowed(queue, name) > 1 for name in ("Ada", "Bob")] == [mode == "enforce"] * 2
    for case in ladder.fair_play_cases.all():
        close_case(case, "dismissed", staff)
    assert [slowed(queue, name) for name in ("Ada", "Bob")] == [1, 1]
