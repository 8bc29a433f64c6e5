import csv
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.management import CommandError
from django.db import transaction
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from league.core.models import Competition, Discipline, Event, Match, Player
from league.core.services.seasons import finish_competition
from league.importing.models import Import
from tests.importing.commands import HEADER, bring, named, run, sheet, table
from tests.support.factories import day, play, player, ratings, season

pytestmark = pytest.mark.django_db
SHEETS = Path(__file__).parents[1] / "sheets"
REAL = Path(__file__).parents[3] / "shared" / "data"


def figures(rows):
    return {row["name"]: (int(row["rating"]), int(row["played"])) for row in rows}


def expected(path):
    return figures(csv.DictReader(path.read_text("utf-8").splitlines()))


def nothing_is_stored():
    return not any(model.objects.exists() for model in (Competition, Discipline, Player, Event, Import))


@pytest.mark.skipif(not (REAL / "international_results.csv").exists(), reason="needs ../shared/data")
def test_the_international_results_give_every_teams_rating():
    run("import_matches", REAL / "international_results.csv", "--competition", "world", "--create")
    assert figures(table("world")) == expected(REAL / "international_ratings.csv")


@pytest.mark.parametrize("path", sorted([*SHEETS.glob("singles-*"), *SHEETS.glob("doubles-*")]), ids=lambda p: p.name)
def test_each_sample_gives_its_table(path):
    bring(path.read_bytes(), "--create")
    assert figures(table()) == expected(SHEETS / f"{path.name.split('-')[0]}.expected.csv")


@pytest.mark.parametrize(
    ("name", "message"),
    [("refuse-day-or-month.csv", "--date-order"), ("refuse-bad-rows.csv", r"(?s)4 errors.*Row 3.*Row 4.*Row 5.*Row 6")],
)
def test_a_refused_sheet_creates_nothing(name, message):
    with pytest.raises(CommandError, match=message):
        bring((SHEETS / name).read_bytes(), "--create")
    assert nothing_is_stored()


def test_rows_that_the_rules_refuse_are_listed_with_those_that_cannot_be_read():
    rows = ["2024-01-01,A,B,1,1", "never,A,B,1,0", "2023-01-01,A,B,1,0", "2024-01-02,A,Ay,1,0", "2024-01-03,A,B,1,0"]
    with pytest.raises(CommandError) as refusal:
        bring(sheet(*rows), "--create", "--set=system=margin", "--set=starts_on=2024-01-01", "--same=Ay=A")
    assert [line.split(": ")[0] for line in str(refusal.value).splitlines()[1:]] == [
        "Row 2, column “score_a, score_b”, “1–1”",
        "Row 3, column “played_at”, “never”",
        "Row 4, column “played_at”, “2023-01-01”",
        "Row 5, column “side_a, side_b”, “A, Ay”",
    ]
    assert nothing_is_stored()


def test_the_report_says_how_the_sheet_was_read():
    rows = [
        "2024-01-01,Chris,Bo,1,0,x",
        "2024-01-01,Chris,Bo,1,0,x",
        "2024-01-02,Chriso,Bo,1,0,",
        "2024-01-09,Bo,Di,,,",
    ]
    said = bring(sheet(*rows, header="Date,Home,Away,FTHG,FTAG,Pub"), "--create")
    unplayed = "Row 5: No result yet: “Bo – Di”"
    for finding in ("FTHG → score_a", "Ignored: Pub", "1 identical row", unplayed, "Chris / Chriso"):
        assert finding in said.err
    assert named().view_link in said.out
    assert list(Player.objects.order_by("pk").values_list("name", flat=True)) == ["Chris", "Bo", "Chriso"]


def test_a_dry_run_shows_the_table_that_importing_gives_and_stores_nothing():
    content = (SHEETS / "doubles-clean.csv").read_bytes()
    bring(content, "--create", "--dry-run")
    assert nothing_is_stored()
    play(season("club"), "Ada>Eve", at=day(70))
    shown = bring(content, "--dry-run").out.splitlines()[1:]
    assert Match.objects.count() == 1
    bring(content)
    for line, row in zip(shown, table(), strict=True):
        assert " ".join(line.split()).startswith("{rank} {name} {rating} {played}".format_map(row))


def test_matches_are_rated_by_date_then_time_then_file_order():
    bring(
        sheet("2024-01-02,D,A,1,0", "2024-01-01 18:00,C,A,1,0", "2024-01-01,A,B,1,0", "2024-01-01,B,A,1,0"), "--create"
    )
    winners = [match.sides[0].players[0] for match in Match.objects.order_by("at", "pk")]
    assert winners == [player(name).pk for name in "ABCD"]


def test_today_is_not_in_the_future_but_tomorrow_is():
    today = timezone.localdate()
    assert "Added 1 result" in bring(sheet(f"{today},A,B,1,0"), "--create").out
    with pytest.raises(CommandError, match="future"):
        bring(sheet(f"{today + timedelta(1)},A,B,1,0"))


def test_outcomes_must_exist_unless_the_command_may_create():
    content = sheet("2024-01-01,A,B,1,0,forfeit", "2024-01-02,A,B,1,0,Overtime", header=f"{HEADER},outcome")
    season("club")
    with pytest.raises(CommandError, match=r"Row 3, column “outcome”, “Overtime”.*Normal, Forfeit"):
        bring(content)
    assert "New outcome types: Overtime" in bring(content, "--create").err
    assert [match.outcome.name for match in Match.objects.order_by("pk")] == ["Forfeit", "Overtime"]
    assert ratings(named())["A"] > 1000


def test_a_competition_that_is_missing_or_finished_takes_nothing():
    with pytest.raises(CommandError, match="--create"):
        bring(sheet("2024-01-01,A,B,1,0"))
    finish_competition(season("club"), None)
    with pytest.raises(CommandError, match="finished"):
        bring(sheet("2024-01-01,A,B,1,0"), "--create")


def test_a_file_that_cannot_be_opened_is_a_plain_message(tmp_path):
    with pytest.raises(CommandError, match="cannot be read"):
        run("import_matches", tmp_path, "--competition", "club", "--create")


def test_starting_ratings_come_from_a_sheet():
    play(season("club"), "Ada>Bo")
    with pytest.raises(CommandError, match="Row 3, column “rating”, “-5”"):
        bring("name,rating\nNew,1200\nBo,-5", command="import_ratings")
    assert not Player.objects.filter(name="New").exists()
    bring("name,rating\nada,1200\nBo,1199.6\nNew,900", command="import_ratings")
    assert ratings(named()) == {"Ada": 1216, "Bo": 1184}
    assert named().starting_ratings.get(player__name="New").rating == 900


@settings(max_examples=80)
@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 6), st.binary(max_size=6)), max_size=4), st.booleans())
def test_arbitrary_bytes_import_whole_or_not_at_all(splices, from_nothing):
    content = bytearray(b"" if from_nothing else (SHEETS / "doubles-clean.csv").read_bytes()[:400].rpartition(b"\n")[0])
    for start, length, junk in splices:
        content[start : start + length] = junk
    with transaction.atomic():
        try:
            bring(bytes(content), "--create")
        except CommandError:
            assert nothing_is_stored()
        else:
            assert named().match_count == Match.objects.count() == sum(each.size for each in Import.objects.all())
        transaction.set_rollback(True)


def test_a_new_outcome_in_which_nobody_played_is_not_rated():
    content = sheet("2024-01-01,A,B,1,0,Walk-over", "2024-01-02,A,B,1,0,Overtime", header=f"{HEADER},outcome")
    assert "Walk-over (not rated), Overtime" in bring(content, "--create", "--set", "placement_matches=0").err
    bring(sheet("2024-01-02,A,B,1,0"), "--create", "--set", "placement_matches=0", slug="played")
    assert [row["rating"] for row in table()] == [row["rating"] for row in table("played")]


def test_an_empty_partner_cell_needs_rules_that_allow_uneven_sides():
    content = sheet("A,,C,D", header="Winner 1,Winner 2,Loser 1,Loser 2")
    with pytest.raises(CommandError, match=r"Row 2.*same number of players"):
        bring(content, "--create")
    assert "Added 1 result " in bring(content, "--create", "--set", "uneven_sides=true").out


def test_a_retirement_keeps_its_sets_where_there_is_an_outcome_for_it():
    content = sheet("Ada,Bo,4-6 2-0 ret.", header="Winner,Loser,Score")
    bring(content, "--create")
    match = named().events.get()
    assert (match.outcome.name, [side.details.sets for side in match.sides]) == ("Retired", [(4, 2), (6, 0)])
    assert "no outcome called Retired" in bring(content, slug=season("other").slug).err
    assert [side[1:] for side in named("other").events.get().sides] == [(1, None, None), (2, None, None)]


def test_a_walkover_moves_no_rating(db):
    said = bring(sheet("Ada,Bo,W/O", header="Winner,Loser,Score"), "--create")
    assert "Walkovers were given the outcome Forfeit" in said.err
    assert named().events.get().outcome.name == "Forfeit"
    assert {row["rating"] for row in table()} <= {1000}
