"""Each line is one match with its right changes, computed in 50-digit arithmetic."""

import json
from pathlib import Path

import pytest

from ratings.events import Match, Side, Statistics
from ratings.replay import apply, explain
from ratings.state import State, States
from ratings.systems import SYSTEMS


def build(name, vector):
    settings = dict(vector["settings"])
    multiplier = settings.pop("multiplier", 1) * settings.pop("counts", True)
    system = SYSTEMS[name].configure(settings | ({"uneven_sides": True, "max_sides": 8} if name == "transfer" else {}))
    states, statistics, sides = States(system.base), {}, []
    for side in vector["sides"]:
        sides.append(Side(tuple(each["id"] for each in side["players"]), side["place"], side["score"]))
        for each in side["players"]:
            pk, rating = each["id"], each["rating"]
            states[pk] = State(rating, rating, played=each["played"], streak=each.get("streak", 0))
            statistics[pk] = Statistics(*map(each.get, ("kd", "objective", "ping", "disconnected")), party=pk)
            # The engine measures a party itself, so give the player a mate who is that far away.
            states[-pk] = State(rating + each.get("party_spread", 0), 0)
            statistics[-pk] = Statistics(party=pk)
    return system, Match(1, 0, sides, multiplier, statistics), states


@pytest.mark.parametrize("name", ["transfer", "margin", "climb", "arena"])
def test_every_vector_gives_its_changes(name):
    lines = (Path(__file__).parent / "vectors" / f"{name}.jsonl").read_text().splitlines()
    assert len(lines) >= 80
    for number, line in enumerate(lines, start=1):
        vector = json.loads(line)
        system, match, states = build(name, vector)
        system.check(match.sides)
        entries = apply(system, match, states)

        right = [change for side in vector["deltas"] for change in side]
        assert [entry.change for entry in entries] == right, f"line {number}"
        if match.multiplier and name != "arena":
            assert [working.change for working in explain(system, match, entries).values()] == right, f"line {number}"
