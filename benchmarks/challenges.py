"""Times a challenge ladder's pages and calls, uncached, after a long history against a short one.

Correcting the past works the whole list out again, and should still feel interactive.
"""

from datetime import timedelta
from functools import partial

from benchmarks import harness
from benchmarks.draws import (
    client,
    names,
    page,
    preview_voiding,
    random,
    report_time,
    roster,
    scored,
    seconds,
    send_result,
)

# isort: split
from django.utils import timezone

from league.challenges.services.lists import ChallengeList, set_starting_order
from league.core.models import Competition
from league.core.services import history
from league.core.services.locks import locked
from league.core.services.recalculation import request_replay
from league.core.services.seasons import start_competition

FEW_MATCHES, MANY_MATCHES, PLAYERS = 1_000, 20_000, 128


def played(matches: int) -> Competition:
    ladder = start_competition(f"list-{matches}", {"visibility": "public", "mode": "challenge"}, None)
    set_starting_order(ladder, [names[pk] for pk in roster[:PLAYERS]], None)
    now, gap, outcome = timezone.now(), timedelta(days=3650) / matches, ladder.ruleset.outcomes[0].id
    places = (random.randrange(PLAYERS - 3) for _match in range(matches))
    sides = (scored(random.sample(roster[place : place + 4], 2)) for place in places)
    with locked(ladder):
        results = [history.BulkMatch(now - gap * (matches - n), each, outcome) for n, each in enumerate(sides)]
        history.store_matches(ladder, results, "Generated")
    return ladder


def challenge_and_decline(ladder: Competition) -> None:
    defender, challenger = (names[pk] for pk in ChallengeList(ladder).players()[10:12])
    address, body = f"/api/v1/competitions/{ladder.slug}/challenges", {"player": challenger, "opponent": defender}
    made = client.post(address, body, content_type="application/json").json()
    assert client.post(f"/api/v1/challenges/{made['id']}/decline").status_code == 200


WORK = {
    "the list": page("{public}"),
    "standings from the API": page("{api}standings"),
    "a player's page": page("/players/{player}/?in={slug}"),
    "the organiser's list": page("{admin}challenge-list/"),
    "a result through the API": send_result,
    "a challenge, declined": challenge_and_decline,
}


def main() -> None:
    few, many = played(FEW_MATCHES), played(MANY_MATCHES)
    name = f"A challenge ladder of {MANY_MATCHES:,} matches"
    for label, work in WORK.items():
        small, large = (seconds(partial(work, each), 4) for each in (few, many))
        detail = f"{harness.duration(large)} against {harness.duration(small)}"
        harness.report(f"{name} against {FEW_MATCHES:,}: {label}", large / small, at_most=2, detail=detail)
    report_time(f"{name}: previewing the first match's voiding", seconds(partial(preview_voiding, many)))
    report_time(f"{name}: working the list out again", seconds(partial(request_replay, many, None)))


if __name__ == "__main__":
    main()
