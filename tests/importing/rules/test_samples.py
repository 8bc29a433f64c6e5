from collections import Counter

import pytest

from league.importing.rules.sheets import Question


def facts(sheet):
    """What a rating depends on, whichever side is written first."""
    return [
        (
            result.played_at,
            sorted((names, each.score) for names, each in zip(result.line_ups, result.finishes, strict=True)),
        )
        for result in sheet.results
    ]


@pytest.mark.parametrize(
    "name",
    [
        "singles-clean.csv",
        "singles-one-score-cell.tsv",
        "singles-padded.csv",
        "singles-sets.csv",
        "doubles-clean.csv",
        "doubles-ampersand.csv",
        "doubles-row-per-player.csv",
        "doubles-winner-loser.csv",
    ],
)
def test_every_shape_of_a_sheet_gives_the_same_matches(read, sample, name):
    kind = name.partition("-")[0]
    expected = [line.split(",") for line in sample(f"{kind}.expected.csv").decode().splitlines()[1:]]

    sheet = read(sample(name))

    assert facts(sheet) == facts(read(sample(f"{kind}-clean.csv")))
    played = Counter(player for result in sheet.results for player in result.names)
    assert played == {player: int(count) for player, _, count in expected}
    assert (sheet.identical_rows, sheet.fixtures) == (1, [])
    assert [each.row for each in sheet.skipped] == ([1, 4, 31] if "padded" in name else [])


def test_bad_rows_are_listed_together(errors, sample):
    assert [error[:3] for error in errors(sample("refuse-bad-rows.csv"))] == [
        (3, "date", "2024-??-??"),
        (4, "player 2", "ada"),
        (5, "score 2", ""),
        (6, "score 1", "-1"),
    ]


def test_dates_that_fit_both_orders_raise_a_question_that_a_wizard_can_ask(read, sample):
    with pytest.raises(Question, match="--date-order") as asked:
        read(sample("refuse-day-or-month.csv"))

    assert (asked.value.option, list(asked.value.choices)) == ("date_order", ["dmy", "mdy"])
    assert asked.value.columns[0] == ("date", "played_at")
    assert asked.value.sample[0] == ["03/04/2024", "Ada", "Bo", "2", "0"]
