"""A system that remembers something of its own needs nothing outside its file."""

import sys
from importlib import import_module

import msgspec
import pytest

from ratings import systems
from ratings.evaluation import Trial
from ratings.events import Freeze, Reset
from ratings.replay import apply, replay
from ratings.search import search
from ratings.state import Entry, State, States
from ratings.systems.arena import Comeback
from ratings.tiers import default_tiers
from tests.ratings.builders import duel

SOURCE = """
from dataclasses import dataclass
from typing import NamedTuple

from ratings.settings import setting
from ratings.systems.base import System


class Working(NamedTuple):
    change: int
    k: float


class Doubt(NamedTuple):
    points: float = 64


@dataclass(frozen=True)
class Wary(System):
    name = "wary"
    candidate_values = {"base": (1000, 1200)}
    lowest_rating = 0
    base: int = setting(1000, 0, 5000)

    def doubt(self, state):
        return (state.recall(Doubt) or Doubt()).points

    def chance(self, own, other):
        return 0.5 if self.doubt(own[0]) > 32 else super().chance(own, other)

    def work_out(self, match, states):
        stakes = [(self.doubt(states[side.players[0]]), side.place) for side in match.sides]
        return [Working(int(k) if place == 1 else -int(k), k) for k, place in stakes]

    def play(self, match, states):
        entries = super().play(match, states)
        for entry in entries:
            states[entry.player] = states[entry.player].remembering(Doubt(entry.k / 2))
        return entries
"""


@pytest.fixture
def wary(tmp_path, monkeypatch):
    (tmp_path / "wary.py").write_text(SOURCE)
    monkeypatch.setattr(systems, "__path__", [*systems.__path__, str(tmp_path)])
    yield import_module("ratings.systems.wary").Wary()
    del sys.modules["ratings.systems.wary"], systems.wary


def test_its_file_is_found_and_listed_last(wary):
    assert [system.name for system in systems._discover()] == [*systems.SYSTEMS, "wary"]
    assert list(systems.SYSTEMS)[:4] == ["transfer", "margin", "climb", "arena"]
    assert default_tiers(wary)[0].threshold == 700
    assert len(search(Trial(wary, States(wary.base)), [duel(1, 2)] * 3, 3)) == 2


@pytest.mark.parametrize("codec", [msgspec.json, msgspec.msgpack])
def test_a_replay_resumes_from_its_stored_memory(wary, codec):
    states = replay(wary, [duel(1, 2)] * 2)
    states.update(codec.decode(codec.encode(dict(states)), type=dict[int, State]))
    assert [entry.change for entry in apply(wary, duel(1, 2), states)] == [16, -16]
    assert states == replay(wary, [duel(1, 2)] * 3)


def test_its_chance_can_read_its_memory(wary):
    trial = Trial(wary, replay(wary, [duel(1, 2)]))
    assert trial.forecast(duel(3, 2)) == [(0.5, 1)]
    assert trial.forecast(duel(1, 2))[0][0] > 0.5


def test_a_freeze_keeps_its_memory_and_a_reset_forgets_it(wary):
    states = replay(wary, [duel(1, 2), Freeze(0, 1, until=0), Reset(0, 2)])
    assert [wary.doubt(states[player]) for player in (1, 2)] == [32, 64]


def test_a_comeback_stored_by_version_1_is_read_and_written_as_it_was():
    stored = b"[7,[1490,1520,9,8,5,0,2,40,[[1500,1490],[1480,2,3010.5,-1,25],[],1,41,0,0,20]],12,45.0,0]"
    entry = msgspec.json.decode(stored, type=Entry)
    assert entry.before.recall(Comeback) == Comeback(1480, played=2, opposition=3010.5, net_wins=-1, adjusted=25)
    assert msgspec.json.encode(entry) == stored
