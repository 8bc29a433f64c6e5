from datetime import date
from pathlib import Path
from textwrap import dedent
from zoneinfo import ZoneInfo

import pytest

from league.importing.rules.sheets import BadRows, Options, Winner, read_sheet


@pytest.fixture(scope="session")
def options():
    return lambda **given: Options(**{"today": date(2025, 6, 1), "zone": ZoneInfo("Europe/Berlin")} | given)


@pytest.fixture(scope="session")
def read(options):
    def read(content, **given):
        return read_sheet(dedent(content).encode() if isinstance(content, str) else content, options(**given))

    return read


@pytest.fixture(scope="session")
def told(read):
    """Each result in a line: `Ada+Bo 2-1 Cy+Di a`, `Ada v Bo draw` without a score, or `1. Ada 7, 2. Bo 5, …`."""

    def line(result):
        names = ["+".join(each) for each in result.line_ups]
        if len(names) > 2:
            sides = zip(names, result.finishes, strict=True)
            return ", ".join(
                f"{place}. {name}" + f" {score}" * (score is not None) for name, (place, score, _) in sides
            )
        a, b = result.finishes
        score = "v" if a.score is None else f"{a.score}-{b.score}"
        return f"{names[0]} {score} {names[1]} {Winner.by_places(a.place, b.place)}"

    return lambda content, **given: [line(result) for result in read(content, **given).results]


@pytest.fixture(scope="session")
def errors(read):
    def errors(content, **given):
        with pytest.raises(BadRows) as refusal:
            read(content, **given)
        return refusal.value.errors

    return errors


@pytest.fixture(scope="session")
def sample():
    return lambda name: (Path(__file__).parents[2] / "sheets" / name).read_bytes()
