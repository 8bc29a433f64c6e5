"""What becomes of the names, row fingerprints and fair play cases that version 1 stored."""

import sqlite3
from contextlib import closing
from datetime import UTC, date

import pytest

from league.core.models import Competition, Discipline, Player
from league.fair_play.models import FairPlayCase
from league.importing.rules.sheets import Options, read_sheet
from tests.importing.commands import run
from tests.releases.test_version_1 import unpacked
from tests.support.processes import Machine

COPY_CASE = """
    INSERT INTO league_fairplaycase
        (id, competition_id, player_id, status, findings, urgent, slows_queue, began_at, opened_at, closed_at, reason)
    SELECT ?, competition_id, player_id, status, findings, urgent, slows_queue, began_at, opened_at, ?, reason
    FROM league_fairplaycase WHERE id = ?
"""


@pytest.mark.django_db(transaction=True)
def test_names_are_made_safe_and_a_player_is_left_one_open_case(tmp_path):
    with Machine(tmp_path) as machine:
        machine.home.mkdir()
        (file := machine.home / "ladderhouse.sqlite3").write_bytes(unpacked("ladderhouse.sqlite3"))
        with closing(sqlite3.connect(file)) as database, database:
            for old, new in {"Ola": "\u202eOla", "Pim": "\u200b"}.items():
                database.execute("UPDATE league_player SET name = ?, key = ? WHERE name = ?", [new, new.lower(), old])
            database.execute("UPDATE league_competition SET name = ? WHERE slug = 'oddities'", ["Odd\n\u202eones"])
            [(first, name), (second, _name)] = database.execute("SELECT id, name FROM league_discipline LIMIT 2")
            database.execute("UPDATE league_discipline SET name = ? WHERE id = ?", [f"\u202e{name}", second])
            [(case,)] = database.execute("SELECT min(id) FROM league_fairplaycase WHERE status = 'open'")
            database.executemany(COPY_CASE, [(901, None, case), (902, "2024-01-01 12:00:00", case)])
        assert machine.run("backup", "migrated.backup")[0] == 0
    run("restore", tmp_path / "migrated.backup")

    players = Player.objects.filter(standings__competition__slug="oddities")
    assert {"ola", "unnamed", "ada", "ada (2)", "ada (3)"} < {each.key for each in players}
    assert "\u202e" not in "".join(each.name for each in players)
    assert Competition.objects.get(slug="oddities").name == "Odd ones"
    assert [Discipline.objects.get(pk=pk).name for pk in (first, second)] == [name, f"{name} ({second})"]
    cases = FairPlayCase.objects.filter(pk__in=[case, 901, 902]).order_by("pk")
    assert list(cases.values_list("status", "joined_to")) == [("open", None), ("joined", case), ("upheld", None)]


def test_rows_with_invisible_and_wide_letters_have_the_fingerprints_that_version_1_gave_them():
    content = (
        "played_at,side_a,side_b,score_a,score_b,outcome\n"
        "2024-01-01,\uff21\uff44\uff41,Bo\xadb,2,1,\uff2eormal\n"
        "2024-01-02,Cy\u200b+D\u200di,E\u202ed+Flo,0,1,\n"
    )
    results = read_sheet(content.encode(), Options(today=date(2025, 1, 1), zone=UTC)).results
    assert [each.fingerprint for each in results] == [5243608640147128458, -3535987872246789419]
