import gc
import os
import shutil
import threading
import time
from contextlib import suppress
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.cache import caches
from django.core.signals import request_finished, request_started
from django.db import connection
from django.test import Client
from django.utils import timezone
from hypothesis import HealthCheck, settings

from league.core.queries.club import Look, remember_club
from tests.support.forms import Organiser

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "database: uses the database")
    config.addinivalue_line("markers", "browser: drives Chromium")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark tests by what they use, so that `-m` can choose among them."""
    for item in items:
        if item.get_closest_marker("django_db") or {"db", "transactional_db", "live_server"} & {*item.fixturenames}:
            item.add_marker("database")
        if "browser" in item.fixturenames:
            item.add_marker("browser")


def pytest_collection_finish():
    """What has been imported is never freed, and looking through it again and again takes a tenth of a run."""
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)


@pytest.fixture(autouse=True, scope="session")
def every_query_is_logged():
    """Once PostgreSQL has prepared a statement, its driver no longer says what it ran, and Django would log `None`."""
    operations = type(connection.ops)
    ask_driver = operations.last_executed_query

    def last_executed_query(self, cursor, sql, params):
        return ask_driver(self, cursor, sql, params) or self.compose_sql(sql, params)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(operations, "last_executed_query", last_executed_query)
        yield


@pytest.fixture(autouse=True)
def empty_caches(request):
    """Ids and revisions repeat from test to test, and flushing the database leaves the cache's table alone."""
    caches["pages"].clear()
    remember_club(Look())
    marker = request.node.get_closest_marker("django_db")
    commits = {"transactional_db", "live_server"} & {*request.fixturenames} or (
        marker and marker.kwargs.get("transaction")
    )
    if commits:
        request.getfixturevalue("transactional_db")
    yield
    if commits:
        caches["database"].clear()


@pytest.fixture
def owner(db):
    return User.objects.create_superuser("owner", "owner@example.com", "correct horse battery")


@pytest.fixture(scope="module")
def browser():
    """The Chromium on this machine. Playwright's event loop makes Django take test code for asynchronous code."""
    from playwright.sync_api import sync_playwright

    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    executable = next(filter(None, map(shutil.which, names)), None)
    if executable is None:
        pytest.skip("needs a browser: put chromium on PATH, or set CHROMIUM")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        chromium = playwright.chromium.launch(executable_path=executable, args=["--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def requests_answered():
    """A poll that is still being answered when its page closes would deadlock with the emptying of the database."""
    busy = set()

    def start(**details):
        busy.add(threading.current_thread())

    def finish(**details):
        busy.discard(threading.current_thread())

    request_started.connect(start)
    request_finished.connect(finish)
    yield
    for _ in range(100):
        # First, since a request that has just been sent has not started yet.
        time.sleep(0.2)
        if not any(each.is_alive() for each in busy - {threading.current_thread()}):
            break
    request_started.disconnect(start)
    request_finished.disconnect(finish)


@pytest.fixture
def open_page(browser, requests_answered):
    """Opens a page with cookies of its own. The test fails if a script breaks or the content policy blocks anything."""
    from playwright.sync_api import Error

    contexts, problems = [], []

    def open_page(width=1280, height=800, **device):
        # Installing the service worker takes a dozen requests, so only its own tests allow it.
        device.setdefault("service_workers", "block")
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **device))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))
        return page

    yield open_page
    for context in contexts:
        # Chromium can wait for ever to close a page whose scripts are still at work.
        for page in context.pages:
            with suppress(Error):
                page.goto("about:blank")
        context.close()
    assert problems == []


@pytest.fixture
def admin(owner):
    return Organiser(owner)


@pytest.fixture
def olive(db):
    """Has no staff flag: she gets in only by being named an organiser."""
    return Organiser(User.objects.create_user("olive", password="correct horse battery"))


@pytest.fixture
def phone(open_page, live_server, settings):
    """Opens an address on a small screen, signed in as the user if there is one."""
    settings.SITE_URL = live_server.url

    def phone(user, address, **device):
        page = open_page(width=360, height=740, **device)
        if user:
            (client := Client()).force_login(user)
            name = settings.SESSION_COOKIE_NAME
            page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
        page.goto(live_server.url + address)
        return page

    return phone


@pytest.fixture
def travel(monkeypatch):
    """Move the clock on, or to a moment. No job runs."""
    real = timezone.now

    def travel(to=None, **time):
        offset = (to or timezone.now() + timedelta(**time)) - real()
        monkeypatch.setattr(timezone, "now", lambda: real() + offset)

    return travel
