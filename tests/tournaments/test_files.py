import json
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from league.core.models import Competition, Event
from league.core.queries.previews import who_would_move
from league.core.services.seasons import finish_competition
from league.core.services.voids import void_matches
from league.importing.models import Import
from league.importing.services.undo import propose_undo, undo_import
from league.tournaments.queries.state import Tournament
from league.tournaments.services import rulings
from tests.support.factories import play, player
from tests.tournaments.building import at_node, bracket, draw, play_out, play_round, round_robin, swiss, table, waiting

pytestmark = pytest.mark.django_db

DATA = Path(__file__).parents[3] / "shared" / "data"
HEADER = "played_at,side_a,side_b,score_a,score_b\n"
NEW = ("--create", "--set", "mode=championship")


def run(*arguments):
    call_command(*arguments, stdout=(out := StringIO()), stderr=StringIO())
    return out.getvalue()


def standings(slug, *arguments):
    return json.loads(run("standings", slug, "--format", "json", *arguments))


@pytest.fixture
def bring(tmp_path):
    def bring(text, slug, *arguments):
        (tmp_path / "file").write_text(text)
        return run("import_matches", str(tmp_path / "file"), "--competition", slug, *arguments)

    return bring


@pytest.mark.skipif(not DATA.exists(), reason="needs the real seasons in ../shared/data")
@pytest.mark.parametrize(
    ("file", "options", "top", "points", "tiebreak"),
    [
        ("premier-league-2011-12", [], ["Man City", "Man United"], 89, "score_difference"),
        ("la-liga-2006-07", [], ["Barcelona", "Real Madrid"], 76, "score_difference"),
        (
            "la-liga-2006-07",
            ["--set", "tiebreaks=head_to_head,score_difference"],
            ["Real Madrid", "Barcelona"],
            76,
            "head_to_head_points",
        ),
    ],
)
def test_real_seasons_give_their_real_tables(file, options, top, points, tiebreak):
    run("import_matches", str(DATA / f"{file}.csv"), "--competition", "real", *NEW, *options)
    rows = standings("real")
    assert [(row["rank"], row["name"], row["points"], row["tiebreak"]) for row in rows[:2]] == [
        (rank, name, points, tiebreak) for rank, name in enumerate(top, 1)
    ]
    assert [row["played"] for row in rows] == [38] * 20
    run("replay", "real")
    assert "correct, 380 matches" in run("verify", "real")


def test_rows_without_a_result_are_fixtures_until_the_sheet_has_their_results(bring):
    played = HEADER + "2024-01-01,Ada,Bob,2,0\n2024-01-02,Bob,Cy,1,1\n"
    first = played + "2024-01-08,Ada,Cy,,\n2024-01-15,Ada,Bob,,\n"
    assert "points" in bring(first, "league", *NEW, "--dry-run")
    assert not Competition.objects.exists()
    assert "2 results, 2 fixtures" in bring(first, "league", *NEW, "--set", "winner_points=2")
    league = Competition.objects.get()
    bring(first, "league")
    assert waiting(league) == ["Ada-Cy", "Ada-Bob"]
    assert [row["points"] for row in standings("league", "--at", "2024-01-01")] == [2, 0, 0]

    bring(played + "2024-01-09,Ada,Cy,0,3\n2024-01-22,Ada,Bob,,\n", "league")
    assert (waiting(league), league.fixtures.get().starts_at.day) == (["Ada-Bob"], 22)
    assert table(league) == [(1, "Cy", 3), (2, "Ada", 2), (3, "Bob", 1)]
    for record in Import.objects.order_by("-pk"):
        assert who_would_move(propose_undo(record)).moves
        undo_import(record, None)
    assert not Event.objects.exists()


def test_a_sheet_settles_a_draws_fixtures_and_no_others(bring):
    groups = round_robin("ABC")
    with pytest.raises(CommandError, match=r"(?s)3.*no fixture"):
        bring(HEADER + "2024-01-01,A,B,2,0\n2024-01-02,B,A,2,0\n", "groups")
    bring(HEADER + "2024-01-01,A,B,2,0\n2024-01-02,A,C,,\n", "groups")
    assert (len(waiting(groups)), table(groups)[0]) == (2, (1, "A", 3))
    undo_import(Import.objects.get(), None)
    assert len(waiting(groups)) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("max_matches=1", "A has already played"),
        ("mode=bracket", "from its draw"),
        ("system=arena", "ladders only"),
    ],
)
def test_a_sheet_that_breaks_the_rules_creates_nothing(bring, options, message):
    with pytest.raises(CommandError, match=message):
        bring(HEADER + "2024-01-01,A,B,2,0\n2024-01-02,A,C,2,0\n", "league", *NEW, "--set", options)
    assert not Competition.objects.exists()


def eventful_swiss():
    night = swiss("ABCDE")
    play_round(night)
    rulings.make_rulings(draw(night), rulings.deduction(player("B"), 2, "Late"), None)
    return night


def eventful_bracket():
    cup = bracket("ABCDE", elimination="double")
    void_matches(cup, [play(cup, "E>D").pk], None)
    play_round(cup)
    return cup


def finished_groups():
    groups = play_out(round_robin("ABCDEF", groups=2))
    finish_competition(groups, None)
    return groups


@pytest.mark.parametrize("build", [eventful_swiss, eventful_bracket, finished_groups])
def test_an_export_imports_again_to_the_same_standings_and_fixtures(bring, build):
    original = build()
    bring(run("export_matches", original.slug, "--format", "json"), "copy", "--create")
    copy = Competition.objects.get(slug="copy")
    assert standings("copy") == standings(original.slug)
    assert (sorted(waiting(copy)), copy.status) == (sorted(waiting(original)), original.status)
    assert Tournament(copy).field == Tournament(original).field
    assert "correct" in run("verify", "copy")


@pytest.mark.parametrize(
    "damage",
    [
        lambda part: part["field"].pop(),
        lambda part: part["field"][0].update(group=7),
        lambda part: part["field"][0].update(player=99),
        lambda part: part["fixtures"].pop(),
        lambda part: part["fixtures"][0].update(node="W9-9"),
        lambda part: part["fixtures"][0].update(event=-1),
        lambda part: part["fixtures"][0].update(starts_at="0001-01-01T00:00:00Z"),
        lambda part: part["field"].insert(0, part["field"].pop()),
    ],
)
def test_a_damaged_export_is_refused(bring, damage):
    cup = play_out(bracket())
    assert at_node(cup, "W2-1").counts
    export = json.loads(run("export_matches", "cup", "--format", "json"))
    damage(export["tournament"])
    with pytest.raises(CommandError):
        bring(json.dumps(export), "copy", "--create")
    assert Competition.objects.count() == 1


def sheet(*rows):
    return HEADER + "".join(f"2024-01-{row}\n" for row in rows)


def dates(competition):
    return sorted(each.starts_at.day for each in competition.fixtures.all())


@pytest.mark.parametrize("header", [HEADER, HEADER.replace("played_at", "note")])
def test_an_edited_score_is_asked_about_however_many_fixtures_have_been_played_since(bring, header):
    bring(sheet("01,A,B,2,0", "08,A,C,,", "15,B,C,,").replace(HEADER, header), "league", *NEW)
    later = sheet("01,A,B,2,1", "08,A,C,1,0", "15,B,C,1,0").replace(HEADER, header)
    with pytest.raises(CommandError, match=r"(?s)1 of its rows has since been changed.*A – B, 2–0"):
        bring(later, "league")
    bring(later, "league", "--changed-rows", "replace")
    league = Competition.objects.get()
    assert (league.match_count, waiting(league), standings("league")[0]["score_against"]) == (3, [], 1)


def test_a_result_that_was_entered_on_the_site_as_well_is_asked_about(bring):
    bring(sheet("08,A,C,,", "15,B,C,,"), "league", *NEW)
    play(Competition.objects.get(), "A>C")
    with pytest.raises(CommandError, match="has since been changed"):
        bring(sheet("09,A,C,1,0", "15,B,C,1,0"), "league")


@pytest.mark.parametrize("moved", ["A,C", "C,A"])
def test_a_fixture_follows_its_row_there_and_back_and_an_undo_restores_it(bring, moved):
    first, second = sheet("01,A,B,2,0", "08,A,C,,", "15,B,C,,"), sheet("01,A,B,2,0", f"09,{moved},,", "16,B,C,,")
    bring(first, "league", *NEW)
    league = Competition.objects.get()
    for text, days in (second, [9, 16]), (first, [8, 15]), (second, [9, 16]):
        bring(text, "league")
        assert dates(league) == days
    undo_import(Import.objects.latest("pk"), None)
    assert dates(league) == [8, 15]


@pytest.mark.parametrize(("answer", "days"), [("replace", [9, 16]), ("keep", [8, 9, 15, 16])])
def test_fixtures_that_have_all_moved_may_be_further_meetings_so_the_organiser_says(bring, answer, days):
    bring(sheet("08,A,C,,", "15,B,C,,"), "league", *NEW)
    with pytest.raises(CommandError, match="2 of its rows"):
        bring(sheet("09,A,C,,", "16,B,C,,"), "league")
    bring(sheet("09,A,C,,", "16,B,C,,"), "league", "--changed-rows", answer)
    assert dates(Competition.objects.get()) == days


def test_keeping_a_changed_result_does_not_keep_a_fixture_at_its_old_date(bring):
    known = ("01,A,B,2,0", "02,A,D,2,0", "03,B,D,2,0")
    bring(sheet(*known, "04,C,D,1,0", "08,A,C,,"), "league", *NEW)
    bring(sheet(*known, "09,C,A,,"), "league", "--changed-rows", "keep")
    league = Competition.objects.get()
    assert (league.match_count, dates(league)) == (4, [9])


def test_a_weeks_results_and_the_return_matches_come_in_sheets_of_their_own(bring):
    bring(sheet("01,A,B,,", "08,A,C,,", "15,B,C,,"), "league", *NEW)
    bring(sheet("01,A,B,2,0"), "league")
    bring(sheet("21,B,A,,", "22,C,A,,", "23,C,B,,"), "league")
    bring(sheet("21,B,A,2,0"), "league")
    league = Competition.objects.get()
    assert (league.match_count, dates(league)) == (2, [8, 15, 22, 23])


def test_a_sheet_past_the_limit_creates_nothing(bring, monkeypatch):
    monkeypatch.setattr("league.tournaments.services.validation.MAX_MATCHES", 2)
    with pytest.raises(CommandError, match="up to 2 matches"):
        bring(sheet("01,A,B,2,0", "02,A,C,2,0", "03,B,C,,"), "league", *NEW)
    assert not Competition.objects.exists()
