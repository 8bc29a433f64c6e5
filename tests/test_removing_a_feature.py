"""Deleting a feature's folders and its line in `features.py` leaves a working site."""

import lzma
import shutil
import sys

from tests.support.processes import ROOT, Machine

FEATURE = "fair_play"
RELEASED = ROOT / "tests/releases/version_1/ladderhouse.sqlite3.xz"


def copy_without(feature, source):
    for folder in "league", "ratings", "templates":
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns(feature))
    for file in "manage.py", "tests/support/tour.py":
        shutil.copy(ROOT / file, source)
    listing = source / "league/features.py"
    listing.write_text(listing.read_text().replace(f'    "{feature}",\n', ""))


def test_the_site_works_without_fair_play(tmp_path):
    copy_without(FEATURE, source := tmp_path / "source")
    with Machine(tmp_path, (sys.executable, source / "manage.py")) as machine:
        machine.home.mkdir()
        (machine.home / "ladderhouse.sqlite3").write_bytes(lzma.decompress(RELEASED.read_bytes()))
        shell = "shell", "--no-imports", "--command"
        upgraded = machine.start(*shell, f"import tour; tour.of_released_site(without={FEATURE!r})")
        new = machine.start(*shell, "import tour; tour.of_demo()", LADDERHOUSE_HOME=str(tmp_path / "new"))
        assert (upgraded.finish(), new.finish()) == (0, 0)
