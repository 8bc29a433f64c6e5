"""A tournament's day through the API. Times are minutes after nine."""

from datetime import UTC, datetime, timedelta
from itertools import combinations

from league.core.models import Match
from tests.support.api import duel

NINE = datetime(2030, 5, 4, 9, tzinfo=UTC)


def at(minutes):
    return (NINE + timedelta(minutes=minutes)).isoformat()


def minute(item):
    return (datetime.fromisoformat(item["scheduled_for"]) - NINE) // timedelta(minutes=1)


def name(item):
    return item.get("tie") or "-".join(sorted(each["name"] for side in item["sides"] for each in side["players"]))


def places(answer):
    return {name(each): (minute(each), each["court"]) for each in answer["items"] + answer["ties"] if each["court"]}


def assert_apart(placed, length=30, rest=10, people=lambda name: set(name.split("-"))):
    for (one, (start, court)), (other, (other_start, other_court)) in combinations(placed.items(), 2):
        needed = length + rest if people(one) & people(other) else length if court == other_court else 0
        assert abs(start - other_start) >= needed, (one, other)


class Day:
    def __init__(self, api, competition):
        self.api, self.competition = api, competition
        self.address = f"/competitions/{competition.slug}/timetable"

    def make(self, expects=200, **changes):
        body = {"start": at(0), "courts": ["1", "2"], "match_minutes": 30, "rest_minutes": 10} | changes
        return self.api.post(self.address, body, expects)

    def read(self):
        return self.api.get(self.address)

    def match(self, pairing):
        return Match.objects.get(pk=next(each["id"] for each in self.read()["items"] if name(each) == pairing))

    def move(self, pairing, expects=200, **changes):
        which = {"tie": pairing} if pairing[1].isdigit() else {"match": self.match(pairing).pk}
        return self.api.post(f"{self.address}/move", which | changes, expects)

    def shift(self, minutes, **options):
        return self.api.post(f"{self.address}/shift", {"minutes": minutes}, **options)

    def on_court(self):
        return {each["court"]: name(each) for each in self.read()["items"] if each["on_court"]}

    def win(self, winner, loser):
        return self.api.report(duel(winner, loser), slug=self.competition.slug)
