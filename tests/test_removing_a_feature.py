"""Deleting a feature's folders and its line in `features.py` leaves a working site."""

import lzma
import shutil
import sys

from tests.support.processes import ROOT, Machine

RELEASED = ROOT / "tests/releases/version_1/ladderhouse.sqlite3.xz"
# The features that nothing else imports, and their commands.
LEAVES = "stories", "fair_play", "merging", "what_if", "backups", "forecasts", "chat"
COMMANDS = "tune.py", "backup.py", "restore.py", "connect_chat.py"
SHELL = "shell", "--no-imports", "--command"


def site_without(folder, features, commands=()):
    source = folder / "source"
    for each in "league", "ratings", "templates":
        shutil.copytree(ROOT / each, source / each, ignore=shutil.ignore_patterns(*features, *commands))
    for file in "manage.py", "tests/support/tour.py":
        shutil.copy(ROOT / file, source)
    listing = source / "league/features.py"
    for feature in features:
        listing.write_text(listing.read_text().replace(f'    "{feature}",\n', ""))
    return Machine(folder, (sys.executable, source / "manage.py"))


def test_a_site_that_used_fair_play_works_without_it(tmp_path):
    with site_without(tmp_path, ["fair_play"]) as machine:
        machine.home.mkdir()
        (machine.home / "ladderhouse.sqlite3").write_bytes(lzma.decompress(RELEASED.read_bytes()))
        assert machine.run(*SHELL, "import tour; tour.of_released_site(without='fair_play')")[0] == 0


def test_a_new_site_works_without_any_feature_that_nothing_imports(tmp_path):
    with site_without(tmp_path, LEAVES, COMMANDS) as machine:
        assert machine.run(*SHELL, "import tour; tour.of_demo()")[0] == 0
        assert machine.run("help")[0] == 0
