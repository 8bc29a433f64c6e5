import re
import subprocess
import sys
from importlib.util import find_spec

import httpx
import pytest

from league.infra import environment
from tests.support.processes import ROOT, Machine


@pytest.mark.skipif(not find_spec("pip"), reason="needs pip")
def test_the_wheel_gives_a_command_that_imports_and_serves_from_any_folder(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    installed = tmp_path / "installed"
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile", "--target", installed]
    subprocess.run([*pip, *tmp_path.glob("*.whl")], check=True)

    user = {"LADDERHOUSE_HOME": "", "HOME": str(tmp_path / "user"), "XDG_DATA_HOME": ""}
    with Machine(tmp_path, [installed / "bin" / "ladderhouse"], PYTHONPATH=str(installed), **user) as machine:
        (tmp_path / "results.csv").write_text("date,winner,loser\n2024-01-01,Ada,Bo\n")
        options = ("--create", "--set", "visibility=public", "--set", "placement_matches=0")
        assert machine.run("import_matches", "results.csv", "--competition", "office", *options)[0] == 0
        assert "1,Ada,1016," in machine.run("standings", "office", "--format", "csv")[1]

        assert machine.run("--version")[1].startswith(f"Ladderhouse {environment.version()},")
        assert "Imports a sheet" in machine.run()[1]

        server = machine.serve()
        with httpx.Client(base_url=server.address, timeout=60, trust_env=False, follow_redirects=True) as browser:
            for address in ("/", "/competitions/office/", "/admin/", server.says(r"/setup/\S+/")):
                page = browser.get(address).raise_for_status()
                assets = re.findall(r'"(/static/[^"]+)"', page.text)
                assert any(asset.endswith(".css") for asset in assets)
                assert {browser.get(asset).status_code for asset in assets} == {200}
    assert list((tmp_path / "user").rglob("ladderhouse/ladderhouse.sqlite3"))
