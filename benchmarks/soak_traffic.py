"""What the soak's clients do, and what they were promised."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from random import Random
from threading import Event
from typing import Any
from uuid import uuid4

import httpx

from tests.support.processes import eventually

LADDER, ARENA, QUEUE = "/competitions/ladder", "/competitions/arena", "/queues/pick-up"


class Client:
    """One thread's worth. It sends each request again, to any server, until one answers."""

    def __init__(self, addresses: Sequence[str], staff: str, tokens: dict[str, str], random: Random) -> None:
        self.addresses, self.staff, self.tokens, self.random = addresses, staff, tokens, random
        self.http = httpx.Client(timeout=60, trust_env=False)
        self.counts: Counter[str] = Counter()
        self.promised: dict[int, str] = {}
        """Each match that was acknowledged, with the status that it was last said to have."""

    def keep_doing(self, action: Callable[["Client"], None], stop: Event) -> None:
        with self.http:
            while not stop.wait(0.1):
                action(self)

    def record(self) -> None:
        ago = timedelta(hours=self.random.uniform(1, 500)) if self.random.random() < 0.2 else None
        body = self._duel(*self._players(2)) | ({"played_at": (datetime.now(UTC) - ago).isoformat()} if ago else {})
        path, key = f"{self.random.choice([LADDER, ARENA])}/matches", str(uuid4())
        match = self._note("backdated results" if ago else "results", self._call("POST", path, body, key=key))
        if match and self.random.random() < 0.2:
            assert self._note("deliberate repeats", self._call("POST", path, body, key=key))["id"] == match["id"]
        if match and self.random.random() < 0.1:
            pk = self.random.choice([pk for pk, status in self.promised.items() if status == "final"])
            self._change("voids", pk, "void")

    def report(self) -> None:
        winner, loser = self._players(2)
        sent = self._call("POST", f"{LADDER}/matches", self._duel(winner, loser), player=winner, key=str(uuid4()))
        if match := self._note("reports", sent):
            self._change("confirmations", match["id"], "confirm", player=loser)

    def queue(self) -> None:
        for player in self._players(2):
            self.counts["tickets"] += bool(self._call("POST", f"{QUEUE}/ticket", player=player))
        for lobby in self._call("GET", f"{QUEUE}/lobbies")["items"]:
            teams = [[each["name"] for each in team["players"]] for team in lobby["teams"]]
            if lobby["state"] == "checking":
                for player in teams[0] + teams[1]:
                    self._call("POST", f"/lobbies/{lobby['id']}/accept", player=player)
            else:
                sides = [{"players": team, "place": place} for place, team in enumerate(teams, start=1)]
                self._change("lobby results", lobby["match"], "report", {"sides": sides})

    def read(self) -> None:
        assert self._call("GET", f"{self.random.choice([LADDER, ARENA])}/standings")
        self.counts["reads"] += 1

    def _players(self, number: int) -> list[str]:
        return self.random.sample(list(self.tokens), number)

    def _duel(self, winner: str, loser: str) -> dict[str, Any]:
        return {"sides": [{"players": [winner], "score": 10}, {"players": [loser], "score": self.random.randrange(10)}]}

    def _change(self, what: str, pk: int, verb: str, body: object = None, player: str = "") -> None:
        # A refusal may mean that a try whose answer was lost got through.
        changed = self._call("POST", f"/matches/{pk}/{verb}", body, player=player)
        self._note(what, changed or self._call("GET", f"/matches/{pk}"))

    def _note(self, what: str, match: Any) -> Any:
        if match:
            self.counts[what] += 1
            self.promised[match["id"]] = match["status"]
        return match

    def _call(self, method: str, path: str, body: object = None, *, player: str = "", key: str = "") -> Any:
        """The answer, or `None` if the rules refuse it, as they do a player who is in the queue already."""
        headers = {"Authorization": f"Bearer {self.tokens.get(player, self.staff)}"}
        headers |= {"Idempotency-Key": key} if key else {}

        def attempt() -> httpx.Response | None:
            address = f"{self.random.choice(self.addresses)}/api/v1{path}"
            try:
                return self.http.request(method, address, json=body, headers=headers)
            except httpx.TransportError as error:
                self.counts["requests cut off and sent again"] += not isinstance(error, httpx.ConnectError)
                return None

        answer = eventually(attempt)
        assert not answer.is_server_error, f"{method} {path} got {answer.status_code}"
        if answer.is_success:
            return answer.json()
        self.counts[f"refusals with {answer.status_code}"] += 1
        return None
