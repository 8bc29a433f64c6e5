from random import Random
from statistics import fmean

import pytest

from league.queues.rules import Ticket
from league.queues.rules.simulation import invent_arrivals, invent_member, simulate, snake_gap, summarise
from tests.queues.rules.invented import lobbies, queue_of, solos


@pytest.mark.parametrize(
    ("per_minute", "minutes", "p95", "longest"), [(2, 180, 900, 1500), (60, 20, 300, 620), (1000, 3, 30, 180)]
)
def test_a_community_starves_nobody_and_halves_a_snake_drafts_gap(per_minute, minutes, p95, longest):
    figures = summarise(simulate(queue_of(5), invent_arrivals(per_minute, Random(1)), minutes))
    assert figures["p95_wait"] < p95
    assert figures["longest_wait"] < longest
    assert figures["mean_team_gap"] <= figures["snake_team_gap"] / 2


@pytest.mark.parametrize("seed", range(3))
def test_ten_people_on_a_weeknight_get_a_game_within_ten_minutes_of_the_last_arrival(seed):
    random = Random(seed)
    arrivals = (Ticket(each, (invent_member(each, random.uniform(500, 2500)),), 60 * each) for each in range(10))
    assert len(simulate(queue_of(5), arrivals, minutes=19).lobbies) == 1


def test_a_watched_player_waits_about_30_percent_longer():
    def watch_some(ticket):
        return ticket._replace(members=(ticket.members[0]._replace(watched=ticket.id % 10 == 0),))

    waits = simulate(queue_of(5), map(watch_some, invent_arrivals(1000, Random(1))), minutes=8).waits
    watched, others = (fmean(wait for id, wait in waits.items() if (id % 10 == 0) == each) for each in (True, False))
    assert 1.2 < watched / others < 1.4


def test_the_snake_draft_is_the_usual_one():
    (lobby,) = lobbies(queue_of(5), solos(1500, 1450, 1400, 1200, 1150, 1100, 1050, 1000, 950, 600, waited=600))
    assert snake_gap(lobby) == (5800 - 5600) / 5
