"""The admin's forms, as an organiser sends them: the preview, and then saving what it showed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from benchmarks.action_list import ACTIONS, Action, Values, arena
from benchmarks.comparing import Comparison, Work, compare, tabulate
from benchmarks.jobs import run_here
from benchmarks.sites import Site
from benchmarks.visiting import client_of, forget, send, undone

# isort: split

from django.contrib.messages import WARNING, get_messages

from tests.support.forms import Fields

# In the context of a question, of Django's own two forms, and of a draw.
SIGNS_OF_SAVING = {"question", "adminform", "deleted_objects", "signed"}


class Visit:
    """One action on one site, taken as far as its last button."""

    def __init__(self, site: Site, action: Action) -> None:
        self.client = client_of(site, action.role)
        values = site.values | {"arena": arena(site).pk} | (action.prepare(site) or {})
        self.address = action.address.format(**values)
        filled = {name.format(**values): value for name, value in action.filled.items()}
        self.method, self.body, self.has_waited = "GET", {}, False
        page = self.fill_in(filled).context_data
        self.saves = not SIGNS_OF_SAVING.isdisjoint(page)
        self.previews = bool(page.get("panel") or page.get("seasons"))
        if page.get("needs_preview") or not self.saves or action.previews_once_filled:
            self.method, self.previews = "POST", True
            self.fill_in(filled)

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
        assert response.status_code == 302 or "links" in response.context_data, f"{self.address} was not saved"
        refusals = [str(each) for each in get_messages(response.wsgi_request) if each.level >= WARNING]
        assert not refusals, f"{self.address} was refused: {refusals}"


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
