import pytest

from league.queues.rules import HoldUp, Queue, QueueSettings, Region, Role, Step
from league.queues.rules.widening import preset
from ratings.errors import Refused
from tests.queues.rules.invented import hold_ups, leftovers, lobbies, queue_of, ratings, solos, ticket


def window(name="community", size=1, **details):
    (leftover,) = leftovers(queue_of(5, name), [ticket(*[1500] * size, **details)])
    return leftover.window


@pytest.mark.parametrize(
    ("name", "size", "by_wait"),
    [
        ("community", 1, {0: 150, 59: 150, 60: 300, 120: 450, 360: 1000, 599: 1000, 600: None}),
        ("phased", 3, {14: 200, 15: 400, 45: 600, 9000: 600}),
        ("quick", 1, {19: 120, 20: 300, 59: 300, 60: 700}),
        ("quick", 4, {0: 250, 20: 300, 89: 300, 90: 700}),
        ("competitive", 1, {0: 150, 30: 188, 60: 234, 150: 450, 9000: 450}),
        ("competitive", 2, {0: 200, 30: 250, 150: 600}),
        ("competitive", 5, {0: 300, 150: 900}),
    ],
)
def test_each_preset_widens_on_schedule(name, size, by_wait):
    assert {waited: window(name, size, waited=waited) for waited in by_wait} == by_wait


def test_the_competitive_gap_starts_wider_in_casual_play_and_stops_at_300():
    assert [step.gap for step in preset("competitive").schedule[:6]] == [100, 125, 156, 195, 244, 300]
    assert [step.gap for step in preset("competitive", ranked=False).schedule[:3]] == [250, 300, 300]


@pytest.mark.parametrize(
    ("details", "expected"),
    [
        ({"in_placement": True, "streak": 9}, 225),
        ({"streak": 2}, 150),
        ({"streak": 3}, 163),
        ({"streak": -9, "swing": 900}, 188),
        ({"swing": 150}, 169),
        ({"retries": 1}, 150),
        ({"retries": 2}, 200),
        ({"own_window": 40, "waited": 900, "in_placement": True, "retries": 3}, 40),
        ({"own_window": 900}, 150),
        ({"waited": -5}, 150),
    ],
)
def test_a_window_suits_its_player(details, expected):
    assert window(**details) == expected


def test_the_window_of_whoever_has_waited_longer_decides():
    assert lobbies(queue_of(1), [ticket(1500, waited=60), ticket(1800)])
    assert hold_ups(queue_of(1), [ticket(1500, waited=59), ticket(1700, in_placement=True)]) == {HoldUp.RATING}


def test_a_newcomers_own_window_holds_against_any_wait():
    found = leftovers(queue_of(1), [ticket(1500, waited=900), ticket(1560, own_window=50)])
    assert [each.hold_up for each in found] == [HoldUp.RATING, HoldUp.OWN_WINDOW]


def test_the_oldest_ticket_is_served_first_and_gets_its_closest_opponent():
    (lobby,) = lobbies(queue_of(1), [ticket(1600, waited=1), ticket(1601, waited=2), ticket(1500, waited=3)])
    assert ratings(lobby) == [[1600], [1500]]


def test_phased_play_keeps_to_one_tier_at_first():
    queue = queue_of(1, "phased")
    assert hold_ups(queue, [ticket(tier=1, waited=14), ticket(tier=2)]) == {HoldUp.TIER}
    assert lobbies(queue, [ticket(tier=1, waited=15), ticket(tier=2)])


def test_the_best_split_beats_a_snake_draft():
    (lobby,) = lobbies(queue_of(5), solos(1500, 1450, 1400, 1200, 1150, 1100, 1050, 1000, 950, 600, waited=600))
    assert list(map(sum, ratings(lobby))) == [5700, 5700]


@pytest.mark.parametrize(("gap", "handicap"), [(300, 0), (301, 0.0502), (450, 0.075), (600, 0.1)])
def test_the_weaker_team_gets_a_handicap(gap, handicap):
    (lobby,) = lobbies(queue_of(1, "phased"), solos(1000, 1000 + gap, waited=45))
    assert (ratings(lobby)[1], lobby.handicap) == ([1000], handicap)


def test_a_player_in_placement_waits_rather_than_play_with_a_handicap():
    tickets = [ticket(1000, waited=45, in_placement=True), ticket(1400)]
    assert hold_ups(queue_of(1, "phased"), tickets) == {HoldUp.BALANCE}
    assert lobbies(queue_of(1), [ticket(1000, waited=600, in_placement=True), ticket(1400)])[0].handicap == 0


def test_a_clean_record_is_preferred_and_a_poor_one_is_served_later():
    (lobby,) = lobbies(queue_of(1), [ticket(1500, waited=50), ticket(1501, waited=40, reports=3), ticket(1510)])
    assert ratings(lobby) == [[1510], [1500]]
    (lobby,) = lobbies(queue_of(1), [ticket(1400, waited=50, penalties=4), *solos(1500, 1510, waited=45)])
    assert ratings(lobby) == [[1510], [1500]]


@pytest.mark.parametrize(("sanction", "delay"), [("watched", 30), ("low_priority", 100)])
def test_a_sanction_delays_the_search_without_saying_so(sanction, delay):
    queue, context = queue_of(1), {"recent_waits": [100]}
    assert hold_ups(queue, [ticket(waited=delay - 1, **{sanction: True}), ticket()], **context) == {HoldUp.SEARCHING}
    assert lobbies(queue, [ticket(waited=delay + 1, **{sanction: True}), ticket()], **context)


def test_a_short_queue_says_how_many_more_it_needs_and_when_they_may_come():
    first, *_ = leftovers(queue_of(2), [ticket(waited=90), ticket(waited=60), ticket(waited=30)])
    assert (first.hold_up, first.players_needed, first.estimate) == (HoldUp.PLAYERS, 1, 30)


def test_the_estimate_follows_those_who_waited_as_long():
    (leftover,) = leftovers(queue_of(2), [ticket(waited=25)], recent_waits=[5, 10, 20, 30, 40, 90])
    assert leftover.estimate == 15


def test_a_player_with_two_tickets_is_matched_once():
    first = ticket(waited=5)
    (lobby,) = lobbies(queue_of(1), [first, first._replace(id=0, joined_at=first.joined_at + 1), *solos(1510, 1900)])
    assert ratings(lobby) == [[1510], [1500]]


@pytest.mark.parametrize(
    "parts",
    [
        {"team_size": 0},
        {"team_size": 33},
        {"schedule": ()},
        {"schedule": (Step(5, 100),)},
        {"schedule": (Step(0, 100), Step(0, 200))},
        {"schedule": (Step(0, 100), Step(5, 200, party_size=2))},
        {"schedule": (Step(0, -1),)},
        {"schedule": (Step(0, 1, reach="moon"),)},
        {"roles": (Role("a", minimum=3),)},
        {"roles": (Role("a", minimum=2), Role("b", minimum=1))},
        {"roles": (Role("a", maximum=1),)},
        {"roles": (Role("a"), Role("a"))},
        {"roles": (Role("a", weight=float("nan")),)},
        {"regions": (Region(""),)},
    ],
)
def test_a_queue_that_could_not_work_is_refused(parts):
    with pytest.raises(Refused):
        Queue(**{"team_size": 2, "schedule": (Step(0, None),), **parts})


def test_the_default_settings_are_within_their_own_limits():
    assert QueueSettings.configure(QueueSettings().values()) == QueueSettings()
