"""A month of an invented online game, through the real rating system and the real fair play rules.

python -m benchmarks.fair_play_simulation [FIRST_SEED [SEEDS]]
"""

import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import count
from random import Random

from league.fair_play.rules.evidence import Evidence, Game, Link, game_of
from league.fair_play.rules.findings import Past, judge
from league.fair_play.rules.sanctions import DAY, Tier, usual_days
from league.fair_play.rules.settings import FairPlaySettings
from ratings.events import Freeze, Match, Side
from ratings.replay import apply
from ratings.state import State, States
from ratings.systems import Arena
from ratings.systems.base import expected_score

DAYS, ROUNDS_A_DAY, MINUTES_A_MATCH = 30, 4, 20
HONEST = {"veteran": 1700, "newcomer": 240, "strong newcomer": 60}
COLLEAGUES, RIVAL_PAIRS, HOUSEHOLDS = 200, 40, 40
SECOND_ACCOUNTS, TRADING_PAIRS, FEEDING_PAIRS = 60, 15, 10
# The chance that a second account has its owner's identifier. Some take care to share nothing.
CARELESSNESS = {"address": 0.7, "device": 0.5, "payment": 0.25, "phone": 0.1}


@dataclass
class Account:
    id: int
    kind: str
    skill: float
    joined: float
    """In days. The month starts at 0."""
    minutes: float
    keenness: float
    identifiers: dict[str, object]
    anomaly: float
    vpn: bool
    container: bool
    games: list[Game] = field(default_factory=list)
    has_case: bool = False
    sanctions: list[tuple[Tier, float]] = field(default_factory=list)
    """Each with the day on which it ends."""


class World:
    def __init__(self, seed: int) -> None:
        self.random, self.system, self.settings = Random(seed), Arena(), FairPlaySettings()
        self.states, self.match_ids = States(self.system.base), count(1)
        self.accounts: list[Account] = []
        self.pairs: list[tuple[Account, Account]] = []
        self._populate()
        self.holders = defaultdict(list)
        for account in self.accounts:
            for identifier in account.identifiers.items():
                self.holders[identifier].append(account)

    def run(self) -> list[Account]:
        for step in range(DAYS * ROUNDS_A_DAY):
            now = step / ROUNDS_A_DAY
            free = {each.id for each in self.accounts if each.joined <= now and not self._is_barred(each, now)}
            for one, other in self.pairs:
                if {one.id, other.id} <= free and self.random.random() < 0.2:
                    self._play(one, other, now, self._arranged_winner(one, other))
            queue = [self.accounts[pk] for pk in free if self.random.random() < self.accounts[pk].keenness]
            queue.sort(key=lambda each: self.states[each.id].rating + self.random.gauss(0, 100))
            for one, other in zip(queue[::2], queue[1::2], strict=False):
                self._play(one, other, now)
        return self.accounts

    def _populate(self) -> None:
        random = self.random
        for kind, number in HONEST.items():
            for _ in range(number):
                self._add(kind, self._skill(kind), new=kind != "veteran")
        honest = list(self.accounts)
        colleagues = random.sample(honest, COLLEAGUES)
        for account in colleagues:
            account.identifiers["address"] = "the office"
        self.pairs += [(colleagues[2 * each], colleagues[2 * each + 1]) for each in range(RIVAL_PAIRS)]
        for _ in range(HOUSEHOLDS):
            one, other = random.sample(honest, 2)
            self._share(one, other, {"address": 1, "device": 0.5, "payment": 0.3})
        for _ in range(SECOND_ACCOUNTS):
            owner = self._add("owner", self._skill("strong newcomer"), new=False)
            second = self._add("second account", owner.skill, new=True)
            second.vpn, second.container = random.random() < 0.3, random.random() < 0.1
            self._share(owner, second, CARELESSNESS)
        for kind, number in ("win trader", TRADING_PAIRS), ("feeder or fed", FEEDING_PAIRS):
            for _ in range(number):
                one = self._add(kind, self._skill("veteran"), new=False)
                self.pairs.append((one, self._add(kind, one.skill + random.gauss(0, 100), new=False)))

    def _skill(self, kind: str) -> float:
        if kind == "strong newcomer":
            return self.random.uniform(2000, 2700)
        return self.random.gauss(1500 if kind == "veteran" else 1350, 350)

    def _add(self, kind: str, skill: float, *, new: bool) -> Account:
        random, pk = self.random, len(self.accounts)
        account = Account(
            pk,
            kind,
            skill,
            joined=random.uniform(0, DAYS - 10) if new else -random.uniform(30, 1000),
            minutes=0 if new else random.uniform(1000, 50_000),
            keenness=random.uniform(0.3, 0.9) if new else random.uniform(0.05, 0.4),
            identifiers=dict.fromkeys(CARELESSNESS, pk),
            # Anti-cheat software is sometimes wrong, and honest people use VPNs.
            anomaly=random.random() if random.random() < 0.02 else 0,
            vpn=random.random() < 0.08,
            container=random.random() < 0.005,
        )
        if not new:
            rating = max(0, round(random.gauss(skill, 60)))
            self.states[pk] = State(rating, rating, played=round(account.minutes / MINUTES_A_MATCH))
        self.accounts.append(account)
        return account

    def _share(self, giver: Account, taker: Account, chances: dict[str, float]) -> None:
        for kind, chance in chances.items():
            if self.random.random() < chance:
                taker.identifiers[kind] = giver.identifiers[kind]

    def _arranged_winner(self, one: Account, other: Account) -> Account | None:
        """One match in twenty goes against the plan."""
        if one.kind in HONEST:
            return None
        last = next((game for game in reversed(one.games) if game.duels[0][0] == other.id), None)
        planned = one.kind == "feeder or fed" or last is None or not last.result
        return one if planned == (self.random.random() < 0.95) else other

    def _play(self, one: Account, other: Account, now: float, winner: Account | None = None) -> None:
        winner = winner or (one if self.random.random() < expected_score(one.skill, other.skill) else other)
        sides = [Side((each.id,), 1 if each is winner else 2) for each in (one, other)]
        match = Match(next(self.match_ids), int(now), sides)
        entries = apply(self.system, match, self.states)
        for account in one, other:
            account.minutes += MINUTES_A_MATCH
            account.games.append(game_of(account.id, match.id, now * DAY, sides, entries, self.system))
            self._evaluate(account, now)

    def _evaluate(self, account: Account, now: float) -> None:
        links = {
            kind: [
                Link(each.id, now - each.joined, any(tier for tier, _ in each.sanctions))
                for each in self.holders[kind, value][:20]
                if each is not account and each.joined <= now
            ]
            for kind, value in account.identifiers.items()
            if len(self.holders[kind, value]) > 1
        }
        evidence = Evidence(
            self.states[account.id].rating, account.games[-self.settings.window :], now - account.joined,
            account.minutes, account.anomaly, account.vpn, account.container, links,
        )  # fmt: skip
        ended = [(tier, end) for tier, end in account.sanctions if end <= now]
        past = Past(
            in_force=max((tier for tier, end in account.sanctions if end > now), default=None),
            previous=max((tier for tier, _ in ended), default=None),
            ended_at=max((end * DAY for _, end in ended), default=None),
        )
        judgement = judge(evidence, self.settings, past)
        account.has_case |= bool(judgement.findings)
        if judgement.tier is not None:
            end = int(now) + 1 + (usual_days(judgement.tier, self.settings) or 0)
            account.sanctions.append((judgement.tier, end))
            if judgement.tier >= Tier.SOFT:
                apply(self.system, Freeze(0, account.id, end), self.states)

    def _is_barred(self, account: Account, now: float) -> bool:
        return any(tier >= Tier.MEDIUM and end > now for tier, end in account.sanctions)


def simulate(seed: int) -> dict[str, Counter[str]]:
    """By kind of account, how many there were and what became of them. The owners' first accounts are left out."""
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for account in World(seed).run():
        if account.kind != "owner":
            for group in account.kind, "all honest" if account.kind in HONEST else "all planted":
                tallies[group].update(
                    accounts=1,
                    case=int(account.has_case),
                    sanctioned=int(bool(account.sanctions)),
                    above_watch=int(any(tier for tier, _ in account.sanctions)),
                )
    return tallies


def main(first: int = 1, seeds: int = 1) -> None:
    runs = [simulate(seed) for seed in range(first, first + seeds)]
    print("Mean (lowest to highest) over the seeds. Being watched counts as being sanctioned.")
    for group in sorted(runs[0]):
        cells = []
        for outcome in "case", "sanctioned", "above_watch":
            shares = [run[group][outcome] / run[group]["accounts"] for run in runs]
            cells.append(f"{outcome} {sum(shares) / seeds:.2%} ({min(shares):.2%} to {max(shares):.2%})")
        print(f"{group:16}{runs[0][group]['accounts']:5}", *cells, sep="  ")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
