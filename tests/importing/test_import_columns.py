"""The wizard with sheets of several tables, and with columns that may decide level scores."""

import pytest

from tests.importing.commands import bring, named
from tests.importing.rules.test_tables import FOURS
from tests.importing.test_every_row import CUP, records
from tests.importing.test_import_answers import finish
from tests.importing.test_wizard import upload


@pytest.mark.parametrize(("answer", "record"), [("decider=Rozstrel", [1, 0, 1]), ("ignore=Rozstrel", [0, 1, 1])])
def test_a_column_beside_level_scores_is_asked_about(admin, answer, record):
    asked = upload(admin, CUP)
    assert "Does that say who won?" in asked.text
    assert "--map" not in asked.text
    finish(asked.press(map=answer))
    assert records()["Bo"] == record


def test_choosing_the_other_columns_does_not_answer_for_it(admin):
    asked = upload(admin, CUP.replace("Home,Away", "Us,Them")).press(
        column_1="side_a", column_2="side_b", column_3="score"
    )
    assert "Does that say who won?" in asked.text


def test_a_decider_that_was_recognised_can_be_ignored(admin):
    finish(upload(admin, CUP.replace("Rozstrel", "Pens")).press(column_4=""))
    assert records()["Bo"] == [0, 1, 1]


def test_draws_that_were_imported_earlier_can_be_put_right(admin):
    bring(CUP.replace("3-4", ""), "--create")
    finish(upload(admin, CUP.replace("Rozstrel", "Pens"), named()).press(old_rows="correct"))
    assert records()["Bo"] == [1, 0, 1]


def test_each_table_has_columns_of_its_own_and_the_rows_between_them_are_listed(admin):
    asked = upload(admin, FOURS.replace("\n\n", "\nDoubles\n"))
    read = asked.press(column_3="side_a", column_4="side_a", column_5="side_b", column_6="side_b")
    assert "2 rows are skipped Row 3 A title: “Doubles” Row 4 A header" in read.text
    finish(read)
    assert records() == {"Ada": [2, 0, 0], "Bo": [1, 0, 1], "Cy": [0, 0, 1], "Di": [0, 0, 1]}
