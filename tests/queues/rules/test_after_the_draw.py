import pytest

from league.queues.rules import HoldUp, QueueSettings, RecentMatch, Seat, run_pass
from league.queues.rules.backfill import is_backfilled
from league.queues.rules.ready_check import Answer, fall_through, is_rematch_on_offer
from league.queues.rules.roles import FIVE_A_SIDE
from league.queues.rules.servers import Figures, Measure, concerns
from tests.queues.rules.invented import NOW, REGIONS, hold_ups, lobbies, queue_of, solos, ticket

SETTINGS = QueueSettings()


def test_the_blameless_keep_their_waiting_time_and_the_rest_are_penalised():
    party, others = ticket(1500, 1500, waited=70, retries=3), solos(1500, 1500, 1500, 1500, waited=40)
    players = [player for each in (party, *others) for player in each.players]
    answers = (Answer.ACCEPTED, Answer.DECLINED, Answer.PENDING, Answer.ACCEPTED, Answer.MISSED, Answer.LEFT)
    requeued, penalties = fall_through([party, *others], dict(zip(players, answers, strict=True)), SETTINGS)
    assert requeued == [party._replace(members=party.members[:1]), *(each._replace(retries=1) for each in others[:2])]
    assert penalties == {players[1]: 60, players[4]: 60, players[5]: 600}


def test_only_a_seat_that_opens_early_is_backfilled():
    assert [is_backfilled(NOW, NOW + seconds, SETTINGS) for seconds in (90, 91)] == [True, False]


@pytest.mark.parametrize(
    ("open_for", "rating", "details", "filled"),
    [
        (44, 1650, {}, True),
        (44, 1651, {}, False),
        (45, 1800, {}, True),
        (45, 1801, {}, False),
        (44, 1500, {"pings": {"west": 81}}, False),
        (45, 1500, {"pings": {"west": 130}}, True),
        (45, 1500, {"pings": {"west": 131}}, False),
        (181, 1500, {}, False),
        (0, 1500, {"roles": ("damage",)}, False),
        (0, 1600, {"own_window": 50}, False),
        (0, 1500, {"platform": "box", "crossplay": True}, False),
        (0, 1500, {"region": "east", "region_locked": True}, False),
    ],
)
def test_a_seat_is_filled_by_rating_role_and_ping(open_for, rating, details, filled):
    queue = queue_of(5, roles=FIVE_A_SIDE, regions=REGIONS, platforms=("pc", "box"))
    seat = Seat(1, NOW - open_for, 1500, "support", "west", (ticket(platform="pc"),))
    substitute = ticket(rating, **{"pings": {"west": 80}, "platform": "pc", **details})
    assert run_pass(queue, [substitute], NOW, open_seats=[seat]).backfills == [(seat, substitute)] * filled


def test_a_plain_queue_backfills_with_its_oldest_solo_before_making_lobbies():
    party, older, newer = ticket(1500, 1500, waited=9), ticket(waited=5), ticket()
    result = run_pass(queue_of(2), [party, older, newer], NOW, open_seats=[Seat(1, NOW, 1500)])
    assert ([each.ticket for each in result.backfills], result.lobbies) == ([older], [])


@pytest.mark.parametrize(("after", "rematches", "offered"), [(90, 1, True), (91, 0, False), (5, 2, False)])
def test_a_rematch_is_offered_briefly_and_at_most_twice(after, rematches, offered):
    assert is_rematch_on_offer(RecentMatch(([1], [2]), NOW, rematches), NOW + after, SETTINGS) == offered


def test_the_same_teams_wait_ten_minutes_except_in_a_community():
    tickets = solos(1500, 1500)
    teams = tuple(each.players for each in tickets)
    assert hold_ups(queue_of(1, "quick"), tickets, recent_matches=[RecentMatch(teams, NOW - 599)]) == {HoldUp.REMATCH}
    assert lobbies(queue_of(1, "quick"), tickets, recent_matches=[RecentMatch(teams, NOW - 600)])
    assert lobbies(queue_of(1), tickets, recent_matches=[RecentMatch(teams, NOW)])


def test_a_review_is_raised_only_past_a_threshold_and_with_enough_to_go_on():
    queue, poor = queue_of(5, "competitive"), Figures(100, 84, 13, 101, 100, 69)
    assert concerns(Figures(100, 85, 12, 100, 100, 70), queue) == []
    assert {each.measure for each in concerns(poor, queue)} == set(Measure)
    assert Measure.GAP not in {each.measure for each in concerns(poor, queue_of(5))}
    assert concerns(Figures(lobbies=2, seats_opened=1), queue) == []
