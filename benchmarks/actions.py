"""The admin's forms, as an organiser sends them: the preview, and then saving what it showed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from benchmarks.comparing import Comparison, Work, compare, tabulate
from benchmarks.jobs import import_a_tenth, run_here
from benchmarks.pages import HISTORY, ROSTER
from benchmarks.sites import Site
from benchmarks.visiting import client_of, forget, send, undone

# isort: split

from league.models import Competition, Player
from league.services.merging import merge_players
from league.services.recalculation import catch_up
from league.services.seasons import finish_competition, next_season
from tests.access.site import ADA, BOB
from tests.admin.forms import Fields
from tests.factories import player

ADMIN = "/admin/league"
SEASON, ARENA = ADMIN + "/competition/{competition}", ADMIN + "/competition/{arena}"
CASE, MERGE = ADMIN + "/fairplaycase/{fairplaycase}", ADMIN + "/merge/confirm/?duplicate={%s}&survivor={twin}"
DUEL = {"side1-1-name": ADA, "side1-score": 11, "side2-1-name": BOB, "side2-score": 5}
NO_TEAMMATES = {f"side{side}-{slot}-name": "" for side in (1, 2) for slot in range(2, 6)}
REASON = {"reason": "Because"}
THEIRS, IMPORTED = "the player's matches", "the import's matches"

Values = dict[str, Any]


def arena(site: Site) -> Competition:
    return Competition.objects.get(slug="arena")


def change_discipline(site: Site) -> None:
    site.season.discipline.outcome_types.update(multiplier=0.5)


def clear_what_ifs(site: Site) -> None:
    site.season.what_ifs.all().delete()


def finish_arena(site: Site) -> None:
    finish_competition(arena(site), None)


def follow_arena(site: Site) -> Values:
    return {"arena": next_season(arena(site), "arena-2", {"carry_over": "on"}, None).pk}


def add_twin(site: Site) -> Values:
    return {"twin": player("Twin").pk}


def merge_twin(site: Site) -> Values:
    merge = merge_players(Player.objects.get(pk=site.values["casual"]), player("Twin"), None)
    for season in site.season, arena(site):
        catch_up(season)
    return {"merge": merge.pk}


def add_import(site: Site) -> Values:
    return {"import": import_a_tenth(site.season).pk}


class Action(NamedTuple):
    label: str
    address: str
    filled: Values = {}
    """What is changed in the form as it first appears."""
    preview_reads: str = ""
    saving_reads: str = ""
    role: str = "organiser"
    prepare: Callable[[Site], Values | None] = lambda site: None
    """Sets the scene, which is undone afterwards. It may return values for the address."""


def of_administrator(*facts: Any, **more: Any) -> Action:
    return Action(*facts, **more, role="administrator")


ACTIONS = [
    Action("Enter a match", SEASON + "/enter-match/", DUEL),
    Action("Correct a recent match", ADMIN + "/match/{match}/change/", DUEL | NO_TEAMMATES),
    Action("Correct a match half a year back", ADMIN + "/match/{middle}/change/", DUEL | NO_TEAMMATES),
    Action("Void a recent match", SEASON + "/void/?match={match}"),
    Action("Void all of a player's matches", SEASON + "/void/?all=1&player=Player+7", {}, THEIRS, THEIRS),
    Action("Confirm a disputed result", ADMIN + "/match/{disputed}/uphold/"),
    Action("Void a disputed result", ADMIN + "/match/{disputed}/dismiss/"),
    Action("Adjust a rating", SEASON + "/adjust/", {"player": ADA, "amount": 5, **REASON}),
    Action("Withdraw an adjustment", ADMIN + "/adjustment/{adjustment}/withdraw/"),
    Action("Take points for unfair play", CASE + "/deduct/", {"points": 50, **REASON}),
    Action("Reset a rating", CASE + "/reset/", REASON),
    Action("Set a starting rating", SEASON + "/starting-ratings/", {"player": ADA, "rating": 1200}),
    Action("Change K", SEASON + "/rules/", {"transfer_k": 23}),
    Action("Forbid draws", SEASON + "/rules/", {"transfer_draws": False}, saving_reads=HISTORY),
    Action("Propagate", SEASON + "/propagate/", prepare=change_discipline),
    Action("Undo an import", ADMIN + "/import/{import}/undo/", {}, IMPORTED, IMPORTED, prepare=add_import),
    Action("Verify", SEASON + "/verify/"),
    Action("Ask what if", SEASON + "/what-if/", {"transfer_k": 23}, prepare=clear_what_ifs),
    Action("Force a replay", SEASON + "/replay/"),
    Action("Change the tiers", SEASON + "/tiers/"),
    Action("Fit the tiers", SEASON + "/tiers/?fit", saving_reads=ROSTER),
    Action("Change the dates", SEASON + "/options/", {"starts_on": "2020-01-01"}),
    Action("Replace the view link", SEASON + "/view-link/"),
    Action("Add a player", ADMIN + "/player/add/", {"name": "Newcomer"}),
    of_administrator("Rename a player", ADMIN + "/player/{casual}/change/", {"name": "Renamed"}),
    of_administrator("Anonymise a player", ADMIN + "/merge/anonymise/?player={casual}", saving_reads=HISTORY),
    of_administrator("Merge a player", MERGE % "casual", {}, THEIRS, THEIRS, prepare=add_twin),
    of_administrator("Merge the keenest player", MERGE % "opponent", {}, THEIRS, THEIRS, prepare=add_twin),
    of_administrator("Undo a merge", ADMIN + "/merge/{merge}/undo/", {}, THEIRS, THEIRS, prepare=merge_twin),
    of_administrator("Finish a season", ARENA + "/finish/", saving_reads=ROSTER),
    of_administrator("Start the next season", ARENA + "/next-season/", {"carry_over": "true"}, saving_reads=ROSTER),
    of_administrator("Derive the starting ratings", ARENA + "/derive/", {}, ROSTER, ROSTER, prepare=follow_arena),
    of_administrator("Reopen a season", ARENA + "/reopen/", saving_reads=ROSTER, prepare=finish_arena),
]


class Visit:
    """One action on one site, taken as far as its last button."""

    def __init__(self, site: Site, action: Action) -> None:
        self.client = client_of(site, action.role)
        self.address = action.address.format(**site.values | {"arena": arena(site).pk} | (action.prepare(site) or {}))
        self.method, self.body, self.has_waited = "GET", {}, False
        page = self.fill_in(action.filled).context_data
        self.saves = "question" in page or "adminform" in page
        self.previews = bool(page.get("review") or page.get("seasons"))
        if page.get("needs_review") or not self.saves:
            self.method, self.previews = "POST", True
            self.fill_in(action.filled)

    def fill_in(self, filled: Values) -> Any:
        while job := (response := self.look()).context_data.get("job"):
            run_here(job)
            self.has_waited = True
        self.body = Fields(response.content.decode()).values | filled
        return response

    def look(self, more: str = "") -> Any:
        return send(self.client, self.method, self.address + more, self.body if self.method == "POST" else None)

    def ask(self) -> None:
        self.look("&_again" if "?" in self.address else "?_again")

    def save(self) -> None:
        response = send(self.client, "POST", self.address, self.body | {"_save": "1"})
        assert response.status_code == 302, f"{self.address} was not saved"


def comparisons(sites: Sequence[Site], action: Action) -> Iterator[Comparison]:
    """On the large site, a preview may have to wait for a job. `jobs` times that."""
    visits: dict[Site, Visit] = {}

    def step(go: Callable[[Visit], object]) -> Work:
        @contextmanager
        def work(site: Site) -> Iterator[Callable[[], object]]:
            forget()
            with undone():
                yield lambda: go(visits[site])

        return work

    with ExitStack() as scenes:
        for site in sites:
            site.enter()
            client_of(site, action.role)
            scenes.enter_context(undone())
            scenes.callback(site.enter)
            visit = visits[site] = Visit(site, action)
        if visit.has_waited:
            yield compare(f"{action.label}: ask", sites, step(Visit.ask), action.preview_reads)
        if visit.previews:
            yield compare(f"{action.label}: preview", sites, step(Visit.look), action.preview_reads)
        if visit.saves:
            yield compare(f"{action.label}: save", sites, step(Visit.save), action.saving_reads)


def run(sites: Sequence[Site], only: str) -> None:
    def everything() -> Iterator[Comparison]:
        for action in ACTIONS:
            yield from comparisons(sites, action) if only in action.label else ()

    tabulate("Admin actions", everything())
