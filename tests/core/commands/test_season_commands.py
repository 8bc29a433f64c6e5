import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from league.core.commands import aligned
from league.core.models import Competition, LedgerRow
from tests.support.factories import day, play, season

pytestmark = pytest.mark.django_db


def run(*arguments):
    output = StringIO()
    call_command(*arguments, stdout=output, stderr=StringIO())
    return output.getvalue()


@pytest.fixture
def ladder():
    """Monday's match is entered after Tuesday's, so a recalculation is owed."""
    competition = season()
    play(competition, "B>C", at=day(1))
    play(competition, "A>B", at=day(0))
    return competition


def test_standings_catch_up_first(ladder):
    assert run("standings", "ladder", "--format", "csv").splitlines() == [
        "rank,name,rating,played,won,drawn,lost,tier",
        "1,A,1016,1,1,0,0,Silver",
        "2,B,1001,2,1,0,1,Silver",
        "3,C,983,1,0,0,1,Silver",
    ]


@pytest.mark.parametrize(
    ("at", "ratings"), [("2024-01-01", [1016, 984]), ("0001-01-01", []), ("9999-12-31", [1016, 1001, 983])]
)
def test_standings_can_be_of_any_date(ladder, at, ratings):
    assert [item["rating"] for item in json.loads(run("standings", "ladder", "--format=json", "--at", at))] == ratings


def test_the_unranked_have_an_empty_rank():
    play(season(placement_matches=3), "A>B")
    assert run("standings", "ladder", "--format=csv").splitlines()[1].startswith(",A,")


def test_an_empty_table_has_its_headings():
    season()
    assert run("standings", "ladder").split()[:2] == ["rank", "name"]


def test_names_stay_text():
    play(season(), "@SUM(A1)>[bold]B")
    assert "1,'@SUM(A1)," in run("standings", "ladder", "--format=csv")
    assert "[bold]B" in run("standings", "ladder")
    assert json.loads(run("standings", "ladder", "--format=json"))[0]["name"] == "@SUM(A1)"


def test_columns_line_up_and_cannot_command_the_terminal():
    assert aligned(["name", "won"], [["李明华", 7], ["\x1b[2J\u202e", None]]).splitlines() == [
        "name    won",
        "李明华    7",
        "?[2J?",
    ]


def test_verify_names_the_first_difference_and_replay_mends_it(ladder):
    assert run("replay", "ladder") == "Replayed ladder: 2 matches.\n"
    LedgerRow.objects.filter(event__at=day(1)).delete()
    output = StringIO()
    with pytest.raises(CommandError, match="Could not confirm ladder"):
        call_command("verify", stdout=output)
    assert "2024-01-02: the ledger has nothing" in output.getvalue()
    assert LedgerRow.objects.count() == 1
    run("replay", "ladder")
    assert run("verify", "ladder") == "ladder: correct, 2 matches.\n"


def test_next_season_settles_finishes_and_opens(ladder):
    run("next_season", "ladder", "spring", "--set", "k=20", "--set", "carry_over=on")
    spring = Competition.objects.get(slug="spring")
    assert (spring.is_open, spring.recalculating, spring.ruleset.engine.k) == (True, False, 20)
    assert spring.predecessor.is_finished
    assert spring.starting_ratings.count() == 3


@pytest.mark.parametrize(
    "arguments",
    [
        ["standings", "nobody"],
        ["standings", "\udcff"],
        ["standings", "ladder", "--at", "31/01/2024"],
        ["replay", "nobody"],
        ["verify", "nobody"],
        ["next_season", "ladder", "ladder"],
        ["next_season", "ladder", "not a slug"],
        ["next_season", "ladder", "spring", "--set", "k=nan"],
        ["next_season", "ladder", "spring", "--set", "k"],
        ["worker"],
    ],
    ids=ascii,
)
def test_a_mistake_is_a_plain_message_and_changes_nothing(ladder, arguments):
    with pytest.raises(CommandError):
        run(*arguments)
    assert Competition.objects.get().is_open
