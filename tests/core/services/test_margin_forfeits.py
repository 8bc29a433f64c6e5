"""A Margin match that moves nobody needs no score."""

import pytest

from league.core.services.rules import propagate
from ratings.errors import Refused
from tests.importing.commands import run
from tests.support.factories import play, ratings, season

pytestmark = pytest.mark.django_db


@pytest.fixture
def league():
    play(league := season(system="margin"), "A>B", [3, 0])
    play(league, "B>A", outcome="Forfeit")
    return league


def test_a_forfeit_needs_no_score_but_a_match_that_was_played_does(league, client):
    assert ratings(league) == {"A": 1562, "B": 1438}
    assert client.get(league.events.last().get_absolute_url()).status_code == 200
    with pytest.raises(Refused, match="need a score"):
        play(league, "A>B")


def test_forfeits_cannot_come_to_count_while_one_has_no_score(league):
    league.discipline.outcome_types.update(counts=True)
    with pytest.raises(Refused, match=f"Match {league.events.last().pk} .* need a score"):
        propagate(league, None)


@pytest.mark.parametrize("kind", ["json", "csv"])
def test_it_survives_an_export(league, kind, tmp_path):
    (file := tmp_path / f"export.{kind}").write_text(run("export_matches", "ladder", "--format", kind).out)
    run("import_matches", file, "--competition", "copy", "--create", "--set", "system=margin")
    assert run("standings", "copy").out == run("standings", "ladder").out
