import io
import zipfile
from datetime import date, time

import openpyxl
import pytest

from league.importing.rules.sheets import Question, grid
from ratings.errors import Refused

HEADER = ["Date", "Home", "Away", "Score 1", "Score 2"]
TEXT = "Date,Home,Away,Score 1,Score 2\n2024-03-13,Zoë,Søren,2,1\n2024-03-13,Zoë,Søren,2,1\n"
ROWS = [HEADER, *[[date(2024, 3, 13), "Zoë", "Søren", 2, 1]] * 2]


def xlsx(change=lambda worksheet: None, **worksheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in worksheets.items():
        worksheet = workbook.create_sheet(name)
        for row in rows:
            worksheet.append(row)
        change(worksheet)
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def fingerprints(sheet):
    return [result.fingerprint for result in sheet.results]


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace(",", "\t").encode("utf-16"),
        TEXT.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        TEXT.replace("\n", "\r").encode(),
        ("sep=;\n" + TEXT.replace(",", ";")).encode(),
        TEXT.replace("2024-03-13", "13/3/24").replace(",2,", ",2.0,").replace("Zoë", " ZOË ").encode(),
        TEXT.replace("\n", ",Note\n").encode(),
        ("Results, 2024\n\n" + TEXT + "---,---,---,---,---\n,,,,\n" + ",".join(HEADER) + "\nTotal,,,4,2\n").encode(),
        xlsx(Notes=[["Bring a bat"]], Results=ROWS),
    ],
    ids=range(9),
)
def test_a_sheet_saved_another_way_has_the_same_fingerprints(read, data):
    assert fingerprints(read(data)) == fingerprints(read(TEXT))


@pytest.mark.parametrize("name", ["singles-clean.xls", "singles-clean.ods"])
def test_other_workbook_formats_give_the_same_results(read, sample, name):
    assert read(sample(name)).results == read(sample("singles-clean.csv")).results


def test_fingerprints_never_change_because_they_are_stored(read):
    assert fingerprints(read(TEXT)) == [4552853596306835683, 5902268979752708919]


def test_rows_added_anywhere_leave_the_others_fingerprints_alone(read):
    grown = TEXT.replace("\n", "\n2024-03-01,Ada,Bo,0,0\n", 1) + "2024-03-13,Zoë,Søren,2,1\n"
    after = fingerprints(read(grown))
    assert (after[1:3], len(set(after))) == (fingerprints(read(TEXT)), 4)


def test_a_fingerprint_does_not_depend_on_how_line_ups_are_split(read):
    sheet = "Home,Away,Score\nAda & Bo,Cy & Di,2-1"
    assert fingerprints(read(sheet, split="&")) == fingerprints(read(sheet, split="none"))


def test_rows_are_numbered_as_a_spreadsheet_numbers_them(read):
    assert read('sep=,\n\nHome,Away,Score,Note\nAda,Bo,1-0,"two\nlines"\nAda,Bo,2-0,').results[1].row == 4
    assert read(xlsx(Results=[[], [], *[[None, *row] for row in ROWS]])).results[0].row == 4


def test_an_encoding_can_be_named(read):
    assert read("Home,Away,Score\nŁucja,Bo,1-0".encode("cp1250"), encoding="cp1250").names[0] == "Łucja"


@pytest.mark.parametrize(
    ("data", "given", "cause"),
    [
        (b"", {}, "empty"),
        (b"Home,Away,Score\n", {}, "nothing to import"),
        (TEXT.encode("cp1252"), {"encoding": "utf-8"}, "--encoding"),
        (TEXT.encode(), {"encoding": "klingon"}, "--encoding"),
        (b'Home,Away,Score,Note\nAda,Bo,1-0,"oops\nAda,Bo,2-0,\n', {}, "Row 2 opens a quotation mark"),
        (b"Home,Away,Score\nAda,Bo,21-15,19-21,5-21", {}, "more cells than the header"),
        (b"PK\x03\x04 and no more", {}, "damaged"),
        (b"\xd0\xcf\x11\xe0 and no more", {}, "damaged"),
        (b"Home,Away,Score" + b",x" * 498, {}, "500 columns"),
    ],
    ids=range(9),
)
def test_an_unreadable_file_is_refused_with_the_cause(read, data, given, cause):
    with pytest.raises(Refused, match=cause):
        read(data, **given)


def test_too_many_rows_are_refused(read, monkeypatch):
    monkeypatch.setattr(grid, "MAX_ROWS", 2)
    read(TEXT)
    with pytest.raises(Refused, match="more than 2 rows"):
        read(TEXT + "2024-03-14,Ada,Bo,1,0")


def test_a_workbook_is_measured_unpacked(read, monkeypatch):
    monkeypatch.setattr(grid, "MAX_BYTES", 10_000)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 10_001)
    with pytest.raises(Refused, match="unpacks"):
        read(file.getvalue())


def test_several_worksheets_of_results_raise_a_question(read):
    data = xlsx(Spring=ROWS, Notes=[["Hello"]], Autumn=ROWS[:2])
    with pytest.raises(Question, match="--sheet") as asked:
        read(data)
    sheet = read(data, worksheet="autumn")

    assert list(asked.value.choices) == ["Spring", "Autumn"]
    assert (len(sheet.results), sheet.worksheet, sheet.worksheets) == (1, "Autumn", ["Spring", "Notes", "Autumn"])


def test_a_date_merged_over_an_evenings_rows_belongs_to_each(read):
    data = xlsx(lambda worksheet: worksheet.merge_cells("A2:A3"), Results=ROWS)
    assert fingerprints(read(data)) == fingerprints(read(TEXT))


def test_a_score_that_a_workbook_holds_as_a_time_is_recovered(told):
    assert told(xlsx(Results=[["Home", "Away", "Score"], ["Ada", "Bo", time(3, 1)]])) == ["Ada 3-1 Bo a"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("names", [["ZOË", "Çelik"], ["xX_sn1per_Xx", "Þór"], ["O’Brien", "Åsa"]])
def test_names_and_rulers_do_not_mislead_the_decoder(read, encoding, names):
    text = f"Home;Away;Score\n{'=' * 40}\n" + f"{names[0]};{names[1]};3–1;;;;;;;;\n" * 3
    assert read(text.encode(encoding)).names == names


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_a_file_that_starts_with_a_symbol_is_decoded_like_any_other(told, encoding):
    assert told("#,Home,Away,Score\n1,Søren,Zoë,3-1".encode(encoding)) == ["Søren 3-1 Zoë a"]
