"""Every form in the admin is out of date just when somebody has changed what it showed."""

from contextlib import contextmanager
from datetime import timedelta
from unittest.mock import patch

from django.core.cache import caches
from django.db import transaction
from django.utils import timezone

from tests.access.test_every_route import AREAS, site  # noqa: F401
from tests.support.forms import Fields, Organiser

OUT_OF_DATE = "This page was out of date"


class Edits(Fields):
    """Another value for each control that a user can change."""

    def __init__(self, html):
        self.edits = {}
        super().__init__(html)

    def handle_starttag(self, tag, attributes):
        super().handle_starttag(tag, attributes)
        attributes = dict(attributes)
        name, kind, value = attributes.get("name"), attributes.get("type"), attributes.get("value") or ""
        if tag == "option":
            name = self.select
        if not name or "__prefix__" in name or "disabled" in attributes:
            return
        if kind == "checkbox":
            self.edits[name] = None if "checked" in attributes else value or "on"
        elif tag == "option" or kind == "radio":
            if not {"selected", "checked"} & attributes.keys():
                self.edits[name] = value
        elif kind == "number":
            self.edits[name] = f"{float(value or 0) + 1:g}"
        elif kind == "text" or tag == "textarea":
            self.edits[name] = f"{value}x"


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    caches["pages"].clear()


def send(page, edit):
    """The last page that says something, having confirmed any preview."""
    answer = page.press(values=edit)
    if OUT_OF_DATE not in answer.text and answer.url == page.url and 'name="_shown"' in answer.html:
        return answer.press()
    return answer


def controls(page):
    values = Fields(page.html).values
    return {name: values.get(name) for name in Edits(page.html).edits}


def faults_of(admin, page):
    with undone(), patch("django.utils.timezone.now", return_value=timezone.now() + timedelta(minutes=2)):
        if OUT_OF_DATE in send(page, {}).text:
            yield "out of date though nothing changed"
    edits = list(Edits(page.html).edits.items())
    for name, value in dict(edits[:1] + edits[-1:]).items():
        with undone():
            if OUT_OF_DATE in send(page, {name: value}).text:
                yield f"out of date after its own change to {name}"
            fresh = admin.visit(page.url)
            # An empty row for a result, or an entry that is not ticked, says nothing and so undoes nothing.
            is_same_form = fresh.url == page.url and not page.url.endswith(("/results/", "/sign-up-remove/"))
            if is_same_form and controls(fresh) != controls(page) and OUT_OF_DATE not in page.press().text:
                yield f"a rival's change to {name} went unnoticed"


def test_a_form_is_out_of_date_only_after_a_rivals_change(site):  # noqa: F811
    admin = Organiser(site.users["administrator"])
    routes = (route for area in AREAS.values() for route in area.ROUTES if route.method == "GET")
    addresses = {route.address.format(**site.values) for route in routes if route.address.startswith("/admin/")}
    pages = (admin.visit(address) for address in sorted(addresses - {"/admin/logout/"}))
    forms = {page.url: page for page in pages if 'name="_shown"' in page.html}
    assert len(forms) > 50
    assert [f"{url}: {fault}" for url, page in forms.items() for fault in faults_of(admin, page)] == []
