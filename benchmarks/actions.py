"""The admin's forms, as an organiser sends them: the preview, and then saving what it showed."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from benchmarks.action_list import ACTIONS, Action, Values, arena
from benchmarks.comparing import Comparison, Work, compare, compare_request, tabulate
from benchmarks.jobs import run_here
from benchmarks.pages import HISTORY
from benchmarks.sites import Site
from benchmarks.visiting import client_of, forget, undone

# isort: split

from django.contrib.messages import WARNING, get_messages

from league.core.admin.long_requests import JOB
from league.core.models import LongRequest
from tests.support.forms import Fields

# In the context of a question, of Django's own two forms, and of a draw.
SIGNS_OF_SAVING = {"question", "adminform", "deleted_objects", "signed"}
# A worker's page comes without its context. Only a preview is left to one before its form is sent.
WORKERS_PAGE = {"question": True, "panel": True}


class Visit:
    """One action on one site, taken as far as its last button."""

    def __init__(self, site: Site, action: Action) -> None:
        self.client = client_of(site, action.role)
        values = site.values | {"arena": arena(site).pk} | (action.prepare(site) or {})
        self.address = action.address.format(**values)
        filled = {
            name.format(**values): value.format(**values) if isinstance(value, str) else value
            for name, value in action.filled.items()
        }
        self.method, self.body, self.has_waited = "GET", {}, False
        page = self.fill_in(filled)
        self.saves = action.previews_once_filled or not SIGNS_OF_SAVING.isdisjoint(page)
        self.previews = bool(page.get("panel") or page.get("seasons"))
        if page.get("needs_preview") or not self.saves or action.previews_once_filled:
            self.method, self.previews = "POST", True
            self.fill_in(filled)

    def fill_in(self, filled: Values) -> Values:
        while job := (page := getattr(response := self.look(to_the_end=True), "context_data", WORKERS_PAGE)).get("job"):
            run_here(job)
            self.has_waited = True
        self.body = Fields(response.text).values | filled
        # A timetable's button holds the digest of what was shown.
        if button := re.search(r'name="_save" value="([0-9a-f]+)"', response.text):
            self.body["_save"] = button[1]
        return page

    def look(self, more: str = "", *, to_the_end: bool = False) -> Any:
        body = {name: value for name, value in self.body.items() if name != "_save"} if self.method == "POST" else {}
        return self._send(self.method, self.address + more, body, to_the_end)

    def ask(self) -> None:
        self.look("&_again" if "?" in self.address else "?_again")

    def save(self, *, to_the_end: bool = False) -> None:
        response = self._send("POST", self.address, {"_save": "1"} | self.body, to_the_end)
        assert response.status_code == 302 or "links" in response.context_data, f"{self.address} was not saved"
        refusals = [str(each) for each in get_messages(response.wsgi_request) if each.level >= WARNING]
        assert not refusals, f"{self.address} was refused: {refusals}"

    def _send(self, method: str, address: str, body: Values, to_the_end: bool) -> Any:
        """If the request is left to a worker, going `to_the_end` does its job and fetches the answer."""
        response = getattr(self.client, method.lower())(address, body)
        assert response.status_code < 400, f"{method} {address} gave {response.status_code}"
        self.is_handed_over = f"{JOB}=" in response.get("Location", "")
        if not (self.is_handed_over and to_the_end):
            return response
        run_here(LongRequest.objects.latest("pk"))
        return self.client.get(response.url)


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
            yield compare_request(f"{action.label}: ask", sites, step(Visit.ask), action.preview_reads)
        for name, go, reads, is_offered in (
            ("preview", Visit.look, action.preview_reads, visit.previews),
            ("save", Visit.save, action.saving_reads, visit.saves),
        ):
            if is_offered:
                yield compare_request(f"{action.label}: {name}", sites, step(go), reads)
            if is_offered and visit.is_handed_over:
                whole = step(partial(go, to_the_end=True))
                yield compare(f"{action.label}: {name}, with its job", sites, whole, reads or HISTORY)


def run(sites: Sequence[Site], only: str) -> None:
    def everything() -> Iterator[Comparison]:
        for action in ACTIONS:
            yield from comparisons(sites, action) if only in action.label else ()

    tabulate("Admin actions", everything())
