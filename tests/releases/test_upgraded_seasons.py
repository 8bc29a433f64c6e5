"""What becomes of the view links, next seasons and decay that version 1 stored."""

import json
import sqlite3
from contextlib import closing

from django.utils.crypto import salted_hmac

from tests.releases.test_version_1 import unpacked
from tests.support.processes import Machine

KEY = "a key that is only for this test, and long enough to be accepted as one"
ASK = """
import json
from league.core.models import Competition
from league.core.queries.permissions import behind_link
everything = Competition.objects.order_by("pk")
print(json.dumps({
    "opens": {each.slug: [opened.slug for opened in behind_link(each.view_token)] for each in everything},
    "extra": [each.slug for each in everything if each.is_extra_successor],
    "offered": [each.slug for each in everything if each.is_open and each.lacks_decay_limit],
}))
"""


def follow(database, last, slug, *, keeps_link=True):
    """Make `slug` the next season of `last` as version 1 did, perhaps with its link replaced afterwards."""
    find = "SELECT id, view_token FROM league_competition WHERE slug = ?"
    (last_id, token), (pk, own) = (database.execute(find, [each]).fetchone() for each in (last, slug))
    derived = salted_hmac("league.view_link", f"{token} {pk}", KEY, algorithm="sha256").hexdigest()[:32]
    change = "UPDATE league_competition SET predecessor_id = ?, view_token = ? WHERE id = ?"
    database.execute(change, [last_id, derived if keeps_link else own, pk])


def test_links_open_what_they_did_and_arena_is_offered_its_limit(tmp_path):
    with Machine(tmp_path, SECRET_KEY=KEY) as machine:
        machine.home.mkdir()
        (file := machine.home / "ladderhouse.sqlite3").write_bytes(unpacked("ladderhouse.sqlite3"))
        with closing(sqlite3.connect(file)) as database, database:
            follow(database, "transfer-finished", "margin-finished")
            follow(database, "margin-finished", "margin-open")
            follow(database, "private-1", "private-2", keeps_link=False)
            follow(database, "climb-finished", "climb-open")
            follow(database, "climb-finished", "oddities")
        assert machine.run("migrate")[0] == 0
        status, output = machine.run("shell", "--verbosity", "0", "-c", ASK)
    assert status == 0
    found = json.loads(output)
    assert {slug: opened for slug, opened in found["opens"].items() if opened != [slug]} == {
        "transfer-finished": ["transfer-finished", "margin-finished", "margin-open"],
        "margin-finished": ["margin-finished", "margin-open"],
        "climb-finished": ["climb-finished", "oddities"],
    }
    assert found["extra"] == ["climb-open"]
    assert {"arena-open", "fortnightly"} <= set(found["offered"])
