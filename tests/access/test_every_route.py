import re
from importlib import import_module
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import pytest
from django.contrib import messages
from django.core.cache import caches
from django.db import connection, transaction
from django.db.models import Sum
from django.urls import URLResolver, get_resolver, resolve

from league.core.api.urls import api
from league.core.models import AuditEntry, Competition
from tests.access.query_counts import MOST_QUERIES, STILL_OVER
from tests.access.site import Site
from tests.access.table import ANYONE, CONFIDENTIAL, PRIVATE, STAFF, VIEWERS

AREAS = {
    path.stem.removeprefix("area_"): import_module(f"tests.access.{path.stem}")
    for path in sorted(Path(__file__).parent.glob("area_*.py"))
}
SIGNING_IN = ("/accounts/login/", "/admin/login/")

NOT_QUERIES = ("SAVEPOINT", "RELEASE", "ROLLBACK")


@pytest.fixture
def site(db):
    site = Site()
    for area in AREAS.values():
        site.values |= getattr(area, "furnish", lambda site: {})(site)
    return site


def routes_in(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern).removeprefix("^")
        yield from routes_in(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]


def test_the_table_has_every_route_and_every_method_of_the_api(site):
    tried = {
        (resolve(urlsplit(route.address.format(**site.values)).path).route.removeprefix("^"), route.method)
        for area in AREAS.values()
        for route in area.ROUTES
    }
    untried = set(routes_in(get_resolver().url_patterns)) - {route for route, _method in tried}
    in_table = {f"{method} /" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route) for route, method in tried}
    paths = api.get_openapi_schema()["paths"]
    untried |= {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods} - in_table
    assert not untried, "\n".join(["Add these to a file in tests/access:", *sorted(untried)])


@pytest.mark.parametrize("area", AREAS)
def test_each_route_admits_only_those_whom_the_table_allows_and_leaks_nothing(site, client, area):
    faults, unchanged = [], changes()
    for route in AREAS[area].ROUTES:
        # Staff go first, so that whatever is cached for them is there for others to be given.
        for role in sorted(ANYONE, key=lambda role: (role not in STAFF, role)):
            with transaction.atomic():
                found = list(faults_of(site, client, route, role))
                if role not in route.allowed and changes() != unchanged:
                    found.append("changed something")
                transaction.set_rollback(True)
            faults += [f"{route.method} {route.address} as {role}: {fault}" for fault in found]
            if route.method != "GET":
                # The revision that was rolled back will be used again.
                caches["pages"].clear()
    assert not faults, "\n".join(faults)


def faults_of(site, client, route, role):
    address, is_allowed = route.address.format(**site.values), role in route.allowed
    visits = [visit(client, site.dress(client, role), route.method, address, route.body)]
    # A page takes its form at its own address. The API's methods are all in the table.
    is_page = route.method == "GET" and not address.startswith("/api/")
    if is_page and not is_allowed and visits[0][-1].status_code != 302:
        visits.append(visit(client, site.dress(client, role), "POST", address, {}))

    for responses in visits:
        status, turned_away = responses[-1].status_code, is_turned_away(responses)
        outcome = f"{responses[0].request['REQUEST_METHOD']} gave {[each.status_code for each in responses]}"
        if status >= 500 or (is_allowed and route.works and (turned_away or status >= 400)):
            yield f"failed: {outcome}"
        if not is_allowed and not turned_away:
            yield f"let in: {outcome}"
        if is_page and responses[0].queries > STILL_OVER.get(route.address, MOST_QUERIES):
            yield f"takes {responses[0].queries} queries"
        text = "".join(f"{each.headers}{each.getvalue().decode(errors='replace')}" for each in responses)
        yield from (f"leaks “{secret}”" for secret in secrets_from(site, route, role) if secret in text)


def visit(client, headers, method, address, body):
    """Every response, until the redirects end or lead to signing in."""
    options = {"content_type": "application/json"} if address.startswith("/api/") and method != "GET" else {}
    responses = [counted(getattr(client, method.lower()), address, body or {}, headers=headers, **options)]
    while responses[-1].status_code in (301, 302) and not responses[-1].url.startswith(SIGNING_IN):
        responses.append(client.get(urljoin(address, responses[-1].url), headers=headers))
    return responses


def counted(send, *arguments, **options):
    """The response, with the number of `queries` that it took."""
    statements = []

    def note(execute, sql, *rest):
        statements.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(note):
        response = send(*arguments, **options)
    response.queries = sum(not sql.startswith(NOT_QUERIES) for sql in statements)
    return response


def is_turned_away(responses):
    last = responses[-1]
    if len(responses) == 1 or last.status_code != 200:
        return last.status_code in (302, 401, 403, 404, 405)
    # A page that sends someone back says why.
    return any(message.level >= messages.WARNING for message in messages.get_messages(last.wsgi_request))


def secrets_from(site, route, role):
    if role not in VIEWERS and not route.admits:
        yield from (PRIVATE, f"{PRIVATE.lower()} ")
    if role not in STAFF:
        yield CONFIDENTIAL
        for name, value in site.values.items():
            if name.endswith("_token") and name not in route.address:
                yield value


def changes():
    return AuditEntry.objects.count(), Competition.objects.aggregate(Sum("revision"))
