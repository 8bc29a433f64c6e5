from datetime import date
from pathlib import Path
from textwrap import dedent
from zoneinfo import ZoneInfo

import pytest

from league.importing.rules.sheets import BadRows, Options, read_sheet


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
    """Each result in a line: `Ada+Bo 2-1 Cy+Di a`, or `Ada v Bo draw` when there is no score."""

    def line(result):
        score = "v" if result.score_a is None else f"{result.score_a}-{result.score_b}"
        return f"{'+'.join(result.side_a)} {score} {'+'.join(result.side_b)} {result.winner}"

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
