"""What a workbook can hold that text cannot: merged cells, and cells far from all others."""

import io
import zipfile

import pytest

from ratings.errors import Refused
from tests.importing.rules.test_files import ROWS, xlsx

NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
)
COVERED = "<table:covered-table-cell/>"


def cell(text, rows=1):
    spans = f' table:number-rows-spanned="{rows}" table:number-columns-spanned="1"' * (rows > 1)
    return f'<table:table-cell office:value-type="string"{spans}><text:p>{text}</text:p></table:table-cell>'


def gap(columns):
    return f'<table:table-cell table:number-columns-repeated="{columns}"/>'


def row(*cells, times=1):
    cells = "".join(each if each.startswith("<") else cell(each) for each in cells)
    return f'<table:table-row table:number-rows-repeated="{times}">{cells}</table:table-row>'


def ods(**worksheets):
    tables = "".join(
        f'<table:table table:name="{name}">{"".join(rows)}</table:table>' for name, rows in worksheets.items()
    )
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:document-content {NAMESPACES}>{body}</office:document-content>")
    return file.getvalue()


ODS_ROWS = [row("Winner", "Loser"), row("Ada", "Bo")]


def test_cells_merged_down_an_ods_sheet_belong_to_each_of_their_rows(read):
    rows = [
        row(gap(1), times=2),
        row(gap(2), "Date", "Winner", "Loser"),
        row(gap(2), "2024-03-04", "Ada", "Bo"),
        row(gap(2), "2024-03-04", "Bo", "Cy"),
        row(gap(2), cell("2024-03-11", rows=2), cell("Cy", rows=2), "Ada"),
        row(gap(2), COVERED, COVERED, "Bo"),
        row(gap(1024), times=1_000_000),
    ]
    results = read(ods(Notes=[row(cell("Hello", rows=9))], Results=rows)).results
    assert [(each.row, each.played_at.day, *each.line_ups[0]) for each in results] == [
        (4, 4, "Ada"),
        (5, 4, "Bo"),
        (6, 11, "Cy"),
        (7, 11, "Cy"),
    ]


@pytest.mark.parametrize("address", ["T1000000", "A1000000", "XFD1048576", "SG1"])
def test_a_stray_cell_in_an_xlsx_file_is_named(read, address):
    with pytest.raises(Refused, match=f"“Results” has a stray cell at {address},"):
        read(xlsx(lambda worksheet: worksheet.__setitem__(address, "x"), Results=ROWS))


def test_a_stray_cell_in_an_ods_file_is_named(read):
    stray = [row(gap(1), times=999_997), row(gap(19), "x")]
    with pytest.raises(Refused, match="“Autumn” has a stray cell at T1000000,"):
        read(ods(Spring=ODS_ROWS, Autumn=ODS_ROWS + stray))


@pytest.mark.parametrize(
    ("name", "said"), [("stray-cell.xls", "stray cell at T65536,"), ("stray-corner.xls", r"stray cell .*Ctrl\+End")]
)
def test_a_stray_cell_in_an_xls_file_is_refused(read, sample, name, said):
    with pytest.raises(Refused, match=said):
        read(sample(name))


def test_the_empty_cells_of_all_worksheets_count_together(read):
    data = xlsx(lambda worksheet: worksheet.__setitem__("T9000", "x"), **{f"Week {n}": ROWS for n in range(20)})
    with pytest.raises(Refused, match="stray cell at T9000,"):
        read(data)
    sheet = read(data, worksheet="Week 3")
    assert (len(sheet.results), [each.row for each in sheet.skipped]) == (2, [9000])
