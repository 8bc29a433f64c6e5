import csv
import io
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from league.core.rules.names import name_key, tidy_name
from league.importing.rules.sheets import FIELDS, read_starting_ratings
from league.infra.text import guard_formula, unguard_formula
from ratings.errors import Refused

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)

HEADINGS = [*FIELDS, "Date", "Time", "Day", "Year", "Month", "Home", "Away", "Result", "Set 1", "Set 2", "Score", ""]
CELLS = ["", "-", "Ada", "Bo", "Ada & Bo", "a", "W", "0", "1", "2-1", "½-½", "3/4/24", "2024-03-04", "18:30", "Total"]
cells = st.sampled_from(CELLS) | st.text("0123456789-/.:+ TZ,", max_size=20) | st.text(max_size=6)


def as_csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()


@seeded
@given(st.sampled_from([b"", b"\xff\xfe", b"name,rating\n", b"date,home,away,score\n"]), st.binary())
def test_arbitrary_bytes_are_read_or_refused(read, options, start, rest):
    with suppress(Refused):
        read(start + rest)
    with suppress(Refused):
        read_starting_ratings(start + rest, options())


@seeded
@given(
    st.sampled_from([["Home", "Away"], ["Winner", "Loser"], ["Match", "Player"], []]),
    st.lists(st.sampled_from(HEADINGS), max_size=5),
    st.lists(st.lists(cells, min_size=2, max_size=7), max_size=4),
    st.dictionaries(st.sampled_from(list(FIELDS)), st.lists(st.sampled_from("ABCD"), max_size=3), max_size=2),
)
def test_arbitrary_tables_give_sound_results_or_are_refused(read, sides, others, rows, columns):
    with suppress(Refused):
        for result in read(as_csv([sides + others, *rows]), columns=columns).results:
            assert len(result.line_ups) == len(result.finishes) >= 2
            assert all(result.line_ups)
            assert len(set(result.names)) == len(result.names)
            assert len({each.score is None for each in result.finishes}) == 1


@seeded
@given(st.text("'=+-@\t a"))
def test_a_guarded_cell_is_no_formula_and_comes_back_unchanged(cell):
    assert not guard_formula(cell).startswith(tuple("=+-@\t"))
    assert unguard_formula(guard_formula(cell)) == cell


@seeded
@given(
    st.lists(
        st.text("'=+-@\",;&/# aé1", min_size=1).map(tidy_name).filter(bool), min_size=2, max_size=2, unique_by=name_key
    )
)
def test_any_team_names_survive_an_export(read, names):
    a, b = map(guard_formula, names)
    sheet = read(as_csv([["side_a", "side_b", "winner"], [a, b, b]]), teams=True, encoding="utf-8")
    assert (sheet.names, sheet.results[0].finishes[0].place) == (names, 2)
