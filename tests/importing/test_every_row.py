"""No row of a sheet is lost or misread unnoticed, through the command and through the wizard."""

import json
from collections import defaultdict
from pathlib import Path

import pytest
from django.core.management import CommandError

from league.core.models import Match, Player
from ratings.events import DRAW, LOSS, WIN, results
from tests.importing.commands import bring, sheet, table

pytestmark = pytest.mark.django_db
SHEETS = Path(__file__).parents[1] / "sheets"
RECORDS = json.loads((SHEETS / "records.json").read_text())
CUP = sheet("2024-01-01,Ada,Bo,1-0,", "2024-01-02,Ada,Bo,1-1,3-4", header="Date,Home,Away,Score,Rozstrel")


def records():
    """Everyone's wins, draws and losses."""
    names, found = dict(Player.objects.values_list("pk", "name")), defaultdict(lambda: [0, 0, 0])
    for match in Match.objects.exclude(status="removed"):
        for side, result in zip(match.sides, results(match.sides), strict=True):
            for player in side.players:
                found[names[player]][(WIN, DRAW, LOSS).index(result)] += 1
    return found


@pytest.mark.parametrize("name", RECORDS)
def test_a_sheet_gives_everyones_record_and_adds_nothing_the_second_time(name):
    bring(content := (SHEETS / name).read_bytes(), "--create")
    assert "Added 0 results" in bring(content).out
    assert records() == RECORDS[name]


def test_the_command_lists_every_row_that_it_skips():
    said = bring("Spring\n" + sheet("2024-01-01,Ada,Bo,1,0", "Total,,,1,0", *["2024-01-02,Ada,Bo,,"] * 120), "--create")
    assert "Skipped 122 rows:\n  Row 1: A title: “Spring”\n  Row 4: A total: “Total 1 0”\n" in said.err
    assert "Row 103: No result yet. The same goes for these rows: 104–124\n" in said.err


def test_an_answer_about_a_decider_is_asked_for_and_remembered():
    with pytest.raises(CommandError, match="--map decider='Rozstrel'"):
        bring(CUP, "--create")
    bring(CUP, "--create", "--map", "decider=Rozstrel")
    bring(CUP + "2024-01-03,Ada,Bo,0-0,2-4\n")
    assert records()["Bo"] == [2, 0, 1]


@pytest.mark.parametrize("dates", [[], ["--map", "played_at="]])
def test_draws_that_were_imported_without_their_decider_are_known_and_can_be_put_right(dates):
    bring(CUP, "--create", "--map", "ignore=Rozstrel", *dates)
    again = bring(CUP, "--map", "decider=Rozstrel", *dates)
    assert "1 match was imported with another result" in again.err
    assert records()["Bo"] == [0, 1, 1]

    bring(CUP, "--map", "decider=Rozstrel", "--changed-rows", "replace", *dates)
    assert records()["Bo"] == [1, 0, 1]
    assert "another result" not in bring(CUP).err
    assert len(table()) == 2
