"""Times joining, checking in and the lists, with a club's worth of entries and with nearly the most."""

from collections.abc import Callable
from functools import partial
from itertools import count

from benchmarks.draws import client, entered, organiser, page, report_time, seconds

# isort: split
from django.test import Client

from league.core.models import Competition
from league.sign_ups.models import Entry
from league.sign_ups.queries import sign_up_of
from league.sign_ups.services.organising import change_sign_up, replace_link

SIZES = (16, 128, 990)
numbers = count()


def actions(competition: Competition) -> dict[str, Callable[[], object]]:
    sign_up, phone = sign_up_of(competition), Client(headers={"host": "localhost"})
    assert sign_up
    link, absent = f"/join/{sign_up.token}/", iter(Entry.objects.filter(competition=competition))

    def join() -> None:
        assert phone.post(link, {"name": f"Newcomer {next(numbers)}"}).status_code == 302

    def tick() -> None:
        address = f"/admin/league/competition/{competition.pk}/sign-up/"
        assert client.post(address, {"_here": next(absent).pk}, headers={"hx-request": "true"}).status_code == 200

    return {
        "the join page": partial(phone.get, link),
        "joining": join,
        "the organiser's page": partial(page("{admin}sign-up/"), competition),
        "the list from the API": partial(page("{api}sign-up/entries"), competition),
        "opening check-in": partial(change_sign_up, competition, {"checks_in": True}, organiser),
        "ticking someone": tick,
    }


def main() -> None:
    for size in SIZES:
        competition = entered(f"sign-up-{size}", size, mode="championship", fixtures="swiss")
        replace_link(competition, organiser)
        for label, action in actions(competition).items():
            report_time(f"{size:,} entries: {label}", seconds(action, runs=1 if "opening" in label else 2))


if __name__ == "__main__":
    main()
