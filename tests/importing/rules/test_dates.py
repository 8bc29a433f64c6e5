from zoneinfo import ZoneInfo

import pytest

from league.importing.rules.sheets import Question


def dated(*cells):
    return "Date;Home;Away;Score\n" + "".join(f"{cell};Ada;Bo;2-1\n" for cell in cells)


def moments(sheet):
    return [f"{result.played_at:%Y-%m-%d %H:%M}" for result in sheet.results]


@pytest.mark.parametrize(
    "cell",
    [
        *["2024-03-13", "2024/3/13", "20240313", "13.3.2024", "13. 3. 2024", "13/3/24", "13-03-2024", "3/13/2024"],
        *["Wed Mar 13 2024", "Wednesday, 13th March 2024", "13-Mar-24", "13. März 2024", "13 de marzo de 2024"],
        *["Wed 13/03/2024", "45364", "2024-03-13 00:00:00"],
    ],
)
def test_a_day_is_read_however_it_is_written(read, cell):
    sheet = read(dated(cell))
    assert (moments(sheet), sheet.results[0].has_time) == (["2024-03-13 00:00"], False)


@pytest.mark.parametrize(
    "cell",
    [
        *["2024-03-13T18:30", "2024-03-13T17:30:00Z", "2024-03-13 12:30:00-05:00", "13.03.2024, 18.30 Uhr"],
        *["3/13/2024 18:30:12", "2024/03/13 7:30:12 PM GMT+2", "March 13, 2024 at 6:30 pm", "13/03/2024 18h30"],
        *["45364.7708333", "Wed, 13 Mar 2024 17:30:00 +0000"],
    ],
)
def test_a_time_is_read_into_the_sites_zone(read, cell):
    sheet = read(dated(cell))
    assert (moments(sheet), sheet.results[0].has_time) == (["2024-03-13 18:30"], True)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Date,Time", "2024-03-13,6pm"),
        ("Timestamp,Date,Time", "2024-04-01 09:00,2024-03-13,18:00"),
        ("Held", "13.3.24 18:00"),
    ],
)
def test_the_moment_is_found_among_the_columns(read, header, cells):
    assert moments(read(f"{header},Home,Away,Score\n{cells},Ada,Bo,2-1")) == ["2024-03-13 18:00"]


def test_year_month_and_day_can_be_columns(read):
    assert moments(read("Day,Month,Year,Home,Away,Score\n4,3,2024,Ada,Bo,2-1")) == ["2024-03-04 00:00"]


def test_one_telling_date_settles_the_order_of_the_whole_column(read):
    assert moments(read(dated(*["3/4/2024"] * 600, "3/13/2024")))[0] == "2024-03-04 00:00"


def test_the_order_can_be_given(read):
    assert moments(read(dated("3/4/2024"), date_order="dmy")) == ["2024-04-03 00:00"]


def test_a_date_against_the_columns_order_is_an_error(errors):
    assert [error.row for error in errors(dated("13/3/24", "14/3/24", "3/15/24"))] == [4]


@pytest.mark.parametrize("cell", ["", "13 March", "13/3", "2024-02-30", "0224-03-04", "2024-03-04 25:00", "soon"])
def test_an_incomplete_or_impossible_date_is_an_error(errors, cell):
    assert [error[:2] for error in errors(dated("2024-03-04", "2024-03-04", cell))] == [(4, "Date")]


@pytest.mark.parametrize("cell", ["2025-06-02", "13/3/29"])
def test_a_result_in_the_future_is_an_error(errors, cell):
    assert "future" in errors(dated("2025-06-01", cell))[0].message


def test_a_two_digit_year_can_be_of_the_last_century(read):
    assert moments(read(dated("13/3/98"))) == ["1998-03-13 00:00"]


def test_an_empty_date_column_means_no_dates(read):
    assert read(dated("", "")).results[0].played_at is None


def test_a_day_that_had_no_midnight_keeps_its_date(read):
    zone = ZoneInfo("America/Sao_Paulo")
    played_at = read(dated("2018-11-04"), zone=zone).results[0].played_at
    assert played_at.astimezone(ZoneInfo("UTC")).astimezone(zone).day == 4


def test_dates_that_a_spreadsheet_half_converted_are_refused(errors):
    found = errors(dated("2024-04-03", "2024-06-03", "13/03/2024", "14/03/2024", "2024-02-04"))
    assert [error.row for error in found] == [2, 3, 6]
    assert "swapped" in found[0].message


def test_dates_that_are_merely_written_two_ways_are_read(read):
    assert moments(read(dated("2024-03-04", "2024-03-06", "13/03/2024")))[0] == "2024-03-04 00:00"


@pytest.mark.parametrize(
    "cells",
    [
        ["3/4/2024", "3/5/2024", "3.6.2024"],
        ["3/4/2024", "3/5/2024", "13.03.2024"],
        ["3/4/2024", "3/13/2024", "3.6.2024"],
        ["3/4/2024", "13-03-2024"],
    ],
)
def test_a_date_that_is_punctuated_differently_does_not_settle_the_order(read, cells):
    with pytest.raises(Question, match="--date-order"):
        read(dated(*cells))


@pytest.mark.parametrize("cells", [["4.3.2024", "5.3.2024"], ["4.3.2024", "13/3/2024"], ["3.4.2024", "3.13.2024"]])
def test_dates_with_dots_have_the_day_first_unless_something_says_otherwise(read, cells):
    assert moments(read(dated(*cells)))[0] == "2024-03-04 00:00"
