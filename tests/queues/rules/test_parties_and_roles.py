from collections import Counter

import pytest

from league.queues.rules import HoldUp, QueueSettings, Role, Step
from league.queues.rules.entry import check_ticket, slowdown
from league.queues.rules.parties import party_rating, role_swaps, spans_many_tiers
from league.queues.rules.roles import FIVE_A_SIDE
from ratings.errors import Refused
from tests.queues.rules.invented import hold_ups, lobbies, party_with_roles, queue_of, ratings, solos, ticket

WITH_ROLES = queue_of(5, roles=FIVE_A_SIDE)


def shape(lobby):
    return sorted(sorted(len(each.members) for each in team) for team in lobby.teams)


def players(waited=0, **by_role):
    return [ticket(roles=(role,), waited=waited) for role, count in by_role.items() for _ in range(count)]


def test_a_party_is_rated_by_its_mean_or_towards_its_best():
    party = ticket(1800, 1300, 1100).members
    assert party_rating(party, QueueSettings()) == 1400
    assert party_rating(party, QueueSettings(party_rating="weighted")) == 1600


@pytest.mark.parametrize(("size", "widest"), [(2, 300), (3, 400), (5, 500)])
def test_a_partys_spread_is_capped_except_in_a_community(size, widest):
    rest = [1000] * (size - 1)
    check_ticket(ticket(1000 + widest, *rest), queue_of(5, "quick"))
    check_ticket(ticket(3000, *rest), queue_of(5))
    with pytest.raises(Refused, match=f"at most {widest} apart"):
        check_ticket(ticket(1001 + widest, *rest), queue_of(5, "quick"))


def test_a_party_across_three_tiers_loses_priority():
    low, high = (party := ticket(1500, 1500)).members
    assert not spans_many_tiers((low, high._replace(tier=1)), QueueSettings())
    assert slowdown(party._replace(members=(low, high._replace(tier=2))), queue_of(5)) == pytest.approx(1 / 0.9)


def test_a_party_meets_an_equal_party_else_a_smaller_one_else_solos():
    queue = queue_of(3)
    trio, crowd = ticket(1500, 1500, 1500, waited=9), solos(*[1500] * 8)
    duo, rivals = ticket(1550, 1550), ticket(1600, 1600, 1600)
    assert shape(lobbies(queue, [trio, *crowd, duo, rivals])[0]) == [[3], [3]]
    assert shape(lobbies(queue, [trio, *crowd, duo])[0]) == [[1, 2], [3]]
    assert shape(lobbies(queue, [trio, *crowd])[0]) == [[1, 1, 1], [3]]


def test_a_party_against_solos_halves_the_allowed_gap():
    queue = queue_of(2, schedule=(Step(0, None, gap=100),))
    assert lobbies(queue, [ticket(1500, 1500), ticket(1600, 1600)])
    assert lobbies(queue, [ticket(1500, 1500), *solos(1550, 1550)])
    assert hold_ups(queue, [ticket(1500, 1500), *solos(1551, 1551)]) == {HoldUp.BALANCE}


def test_parties_that_cannot_make_two_teams_wait():
    assert hold_ups(queue_of(5), [ticket(1500, 1500, 1500) for _ in range(4)]) == {HoldUp.PARTIES}


def test_a_party_that_outgrew_its_queue_holds_nobody_up():
    (lobby,) = lobbies(queue_of(1), [ticket(1500, 1500, waited=9), *solos(1501, 1502)])
    assert ratings(lobby) == [[1502], [1501]]


def test_a_rare_role_is_found_beyond_the_nearest_tickets():
    crowd = [ticket(1500, roles=("frontline",), waited=1) for _ in range(400)]
    (lobby,) = lobbies(WITH_ROLES, [*crowd, *solos(1600, 1610, roles=("support",))])
    assert crowd[0] in lobby.tickets


def test_nobody_fills_an_unchosen_role_until_they_have_waited_and_then_as_few_as_possible():
    roster = {"support": 1, "frontline": 5, "damage": 4}
    assert hold_ups(WITH_ROLES, players(119, **roster)) == {HoldUp.ROLES}
    assert not lobbies(queue_of(5, settings={"fill_roles": False}, roles=FIVE_A_SIDE), players(900, **roster))
    (lobby,) = lobbies(WITH_ROLES, players(120, **roster) + players(120, damage=6))
    assert sum(lobby.roles[each.players[0]] not in each.members[0].roles for each in lobby.tickets) == 1


def test_players_get_their_first_choice_and_the_longest_waiting_picks_first():
    queue = queue_of(2, roles=(Role("attack", 1, 1), Role("defence", 1, 1)))
    tickets = [ticket(1500 + index, roles=("defence", "attack"), waited=9 - index) for index in range(4)]
    (lobby,) = lobbies(queue, tickets)
    assert [lobby.roles[each.players[0]] for each in tickets] == ["defence", "defence", "attack", "attack"]


def test_only_a_party_with_its_own_support_and_frontline_fields_three_damage():
    rest = players(support=1, frontline=1, damage=5, waited=1) + players(frontline=1)
    assert not lobbies(WITH_ROLES, [*rest, *players(support=1, frontline=1)])
    assert lobbies(WITH_ROLES, [*rest, party_with_roles("support", "frontline")])


def test_a_party_that_cannot_cover_a_role_is_offered_a_swap_and_loses_priority():
    party = party_with_roles("frontline", "frontline", "damage", "damage", "damage")
    assert role_swaps(party.members, WITH_ROLES) == [(party.players[-1], "support")]
    assert slowdown(party, WITH_ROLES) == pytest.approx(1 / 0.9)
    assert role_swaps(party.members[:4], WITH_ROLES) == []


def test_crossplay_needs_everyone_to_opt_in_and_ones_own_platform_comes_first():
    queue = queue_of(1, platforms=("pc", "box"))
    on_pc, on_box = ticket(platform="pc", crossplay=True, waited=9), ticket(platform="box", crossplay=True)
    assert hold_ups(queue, [on_pc, on_box._replace(crossplay=False)]) == {HoldUp.PLATFORM}
    assert lobbies(queue, [on_pc, on_box])
    assert ratings(lobbies(queue, [on_pc, on_box, ticket(1600, platform="pc")])[0]) == [[1600], [1500]]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (ticket(*[1500] * 6, platform="pc"), "from 1 to 5"),
        (ticket(platform="pc", roles=("chef",)), "role must be one of"),
        (ticket(), "platform must be one of"),
        (ticket()._replace(members=ticket(platform="pc").members + ticket(platform="box").members), "crossplay"),
    ],
)
def test_a_ticket_that_could_never_play_is_refused(bad, message):
    with pytest.raises(Refused, match=message):
        check_ticket(bad, queue_of(5, roles=FIVE_A_SIDE, platforms=("pc", "box")))


def test_players_who_will_play_anything_are_spread_over_the_roles():
    (lobby,) = lobbies(WITH_ROLES, solos(*[1500] * 10))
    assert Counter(lobby.roles.values()) == {"damage": 4, "frontline": 4, "support": 2}


def test_of_equal_splits_the_one_that_sets_party_against_party_wins():
    (lobby,) = lobbies(queue_of(5), [*solos(*[1500] * 6), ticket(1500, 1500), ticket(1500, 1500)])
    assert shape(lobby) == [[1, 1, 1, 2], [1, 1, 1, 2]]


@pytest.mark.parametrize(
    ("allowance", "teams"), [(10, [[1004, 1600], [1000, 1590]]), (0, [[1000, 1600], [1004, 1590]])]
)
def test_a_few_points_of_gap_are_given_up_to_balance_weighted_roles(allowance, teams):
    queue = queue_of(2, settings={"role_balance_gap": allowance}, roles=(Role("rare", weight=1.4), Role("common")))
    tickets = [*solos(1600, 1000, roles=("rare",), waited=700), *solos(1590, 1004, roles=("common",), waited=700)]
    (lobby,) = lobbies(queue, tickets)
    assert ratings(lobby) == teams
