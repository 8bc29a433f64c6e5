"""Running the import and export commands as their users do."""

from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from django.core.management import call_command

from league.core.models import Competition
from league.core.queries.standings import Standings
from league.core.queries.verification import first_difference

HEADER = "played_at,side_a,side_b,score_a,score_b"


class Said(NamedTuple):
    out: str
    err: str


def run(*arguments):
    out, err = StringIO(), StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=err)
    return Said(out.getvalue(), err.getvalue())


def bring(content, *options, slug="club", command="import_matches"):
    with TemporaryDirectory() as folder:
        file = Path(folder, "results.csv")
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return run(command, file, "--competition", slug, *options)


def sheet(*rows, header=HEADER):
    return "\n".join([header, *rows, ""])


def named(slug="club"):
    return Competition.objects.get(slug=slug)


def table(slug="club"):
    """The published table, which must also be what a replay gives."""
    competition = named(slug)
    assert not competition.recalculating
    assert not first_difference(competition)
    return [row.facts() for row in Standings(competition)]
