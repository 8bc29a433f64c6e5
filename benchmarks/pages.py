"""Each public page and API read, uncached, on a large season beside a small one.

python -m benchmarks.pages [--matches 1000000] [--system transfer]
"""

import argparse

from benchmarks import harness

# isort: split

from django.core.cache import caches
from django.test import Client
from django.urls import reverse

from league.models import Competition, Event, Match
from league.services.matches import Result, record_match
from ratings.events import Side


def addresses(season: Competition) -> dict[str, str]:
    first, second = season.standings.order_by("-played").values_list("player_id", flat=True)[:2]
    record_match(season, Result([Side((first,), 1), Side((second,), 2)]), None, Event.Status.REPORTED)
    middle = Match.objects.filter(competition=season).order_by("at", "pk")[season.match_count // 2]
    standings, matches = season.get_absolute_url(), reverse("matches", args=[season.slug])
    api = f"/api/v1/competitions/{season.slug}"
    return {
        "Home": reverse("home"),
        "Standings": standings,
        "Standings, last page": f"{standings}?page=9999",
        "Standings, search": f"{standings}?q=player",
        "Standings, provisional": f"{standings}?provisional=1",
        "TV view": reverse("tv", args=[season.slug]),
        "Matches": matches,
        "Matches, halfway back": f"{matches}?before={middle.pk}",
        "Match": middle.get_absolute_url(),
        "The keenest player": reverse("player", args=[first]),
        "Head to head": reverse("head-to-head", args=[season.slug, first, second]),
        "API standings": f"{api}/standings?limit=40",
        "API matches": f"{api}/matches",
        "API matches, halfway back": f"{api}/matches?before={middle.pk}",
        "API matches, reported": f"{api}/matches?status=reported",
        "API match": f"/api/v1/matches/{middle.pk}",
        "API players": "/api/v1/players?limit=40",
        "API profile, keenest": f"{api}/players/{first}",
        "API history, keenest": f"{api}/players/{first}/history",
        "API head to head": f"{api}/head-to-head/{first}/{second}",
    }


def times(season: Competition) -> dict[str, float]:
    client = Client(headers={"host": "localhost"})

    def time_of(address: str) -> float:
        assert client.get(address).status_code == 200
        return harness.timed(lambda: client.get(address), runs=15, prepare=caches["pages"].clear)

    return {page: time_of(address) for page, address in addresses(season).items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=harness.LARGE[0])
    parser.add_argument("--system", default="transfer")
    arguments = parser.parse_args()

    season = harness.generate("small", *harness.SMALL, system=arguments.system)
    small = times(season)
    # The home page must not show both.
    Competition.objects.filter(pk=season.pk).update(visibility=Competition.Visibility.PRIVATE)
    large = times(harness.generate("large", arguments.matches, harness.LARGE[1], system=arguments.system))
    for page in small:
        detail = f"{1000 * large[page]:.0f} ms against {1000 * small[page]:.0f} ms"
        harness.report(f"{page}, uncached", large[page] / small[page], at_most=2, detail=detail)


if __name__ == "__main__":
    main()
