from itertools import product
from random import Random

import pytest

from league.queues.rules import Queue, QueueSettings, Role
from league.queues.rules.drafts import Draft, Party
from league.queues.rules.maps import Maps
from league.queues.rules.widening import preset
from ratings.errors import Refused


def parties(*sizes):
    return [Party(number, (2000 - 10 * number,) * size) for number, size in enumerate(sizes)]


def players(team):
    return sum(len(party.ratings) for party in team)


def invented_lobby(random):
    """Parties that make two teams in at least one way, as the matcher's do."""
    team_size, sizes = random.randint(1, 5), []
    for _team in range(2):
        left = team_size
        while left:
            sizes.append(min(left, random.choice([1, 1, 1, 2, 2, 3, 5])))
            left -= sizes[-1]
    random.shuffle(sizes)
    return team_size, parties(*sizes)


@pytest.mark.parametrize(("snake", "order"), [(True, "01100110"), (False, "01010101")])
def test_the_second_best_player_picks_first(snake, order):
    draft, turns = Draft.begin(parties(*[1] * 10), snake=snake), ""
    assert [team[0].id for team in draft.teams] == [1, 0]
    while draft.pool:
        turns += str(draft.turn)
        draft = draft.after(draft.options[0])
    assert turns == order


def test_two_who_must_be_teammates_are_not_both_captains():
    assert [team[0].id for team in Draft.begin(parties(1, 1, 2)).teams] == [2, 0]


def test_any_draft_offers_exactly_the_picks_that_leave_two_full_teams():
    for seed in range(300):
        random = Random(seed)
        team_size, everyone = invented_lobby(random)
        draft = Draft.begin(everyone, snake=bool(seed % 2))
        while draft.pool:
            side, places = draft.turn, team_size - players(draft.teams[draft.turn])
            subsets = product(*([(), (party,)] for party in draft.pool))
            endings = [team for subset in subsets if players(team := sum(subset, ())) == places]
            assert set(draft.options) == {party for team in endings for party in team}, seed
            assert (not draft.hurried().pool) == (len(endings) == 1), seed
            draft = draft.after(chosen := random.choice(draft.options))
            assert draft.teams[side][-1] == chosen
        assert [players(team) for team in draft.teams] == [team_size] * 2, seed
        assert sorted(draft.teams[0] + draft.teams[1]) == everyone, seed


def test_the_map_with_most_votes_wins_and_only_a_tie_is_drawn():
    maps = Maps(("Dust", "Nuke", "Train"))
    for seed in range(50):
        random = Random(seed)
        votes = random.choices(["", *maps.offered], k=random.randint(0, 10))
        winners = {maps.elected(votes, random) for _draw in range(60)}
        assert winners == {name for name in maps.offered if votes.count(name) == max(map(votes.count, maps.offered))}


def test_bans_alternate():
    maps = Maps(("Dust", "Nuke", "Train")).without("Train").without("Dust")
    assert (maps.left, [maps.banned_by(name) for name in maps.offered]) == (["Nuke"], [0, None, 1])


@pytest.mark.parametrize(
    "set_up",
    [
        {"maps": ("Dust", "dust")},
        {"maps": tuple(map(str, range(21)))},
        {"roles": (Role("tank"),), "settings": QueueSettings(team_choice="top_captains", fill_roles=False)},
    ],
)
def test_a_queue_that_could_not_work_is_refused(set_up):
    with pytest.raises(Refused, match=r"maps|Captains"):
        Queue(2, preset("community").schedule, **set_up)
