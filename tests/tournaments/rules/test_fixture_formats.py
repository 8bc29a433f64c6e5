import subprocess
import sys

import pytest

from league.core.rules.ruleset import Ruleset
from league.tournaments.rules.fixtures import is_drawn_by_round
from ratings.errors import Refused

NEW_FORMAT = """
from league.tournaments.rules.fixtures import FixtureFormat
from league.tournaments.rules.formats.field import Group, Round

class Gauntlet(FixtureFormat):
    name = "gauntlet"
    own_settings = ("legs",)

    def draw(self, field, table, earlier):
        return [Group(field, [Round([(field[0], other)]) for other in field[1:]] * self.settings.legs)]
"""

USING_IT = """
import sys
from league.core.rules.ruleset import Ruleset
from league.tournaments.rules import formats

formats.__path__.append(sys.argv[1])
ruleset = Ruleset.choose("championship", settings={"fixtures": "gauntlet", "legs": 2})
[group] = ruleset.kind_settings.format.draw([1, 2, 3], [], [])
print(len(group.rounds), ruleset.needs_a_draw, "django" in sys.modules, *ruleset.applicable_settings)
"""


def test_an_unknown_format_is_refused_whether_it_is_chosen_or_stored():
    refusal = "fixtures must be one of .*round_robin, swiss, not “gauntlet”"
    with pytest.raises(Refused, match=refusal):
        Ruleset.choose("championship", settings={"fixtures": "gauntlet"})
    with pytest.raises(Refused, match=refusal):
        is_drawn_by_round(Ruleset("championship", settings={"fixtures": "gauntlet"}))


def test_a_new_format_is_one_file_and_needs_no_django(tmp_path):
    (tmp_path / "gauntlet.py").write_text(NEW_FORMAT)
    printed = subprocess.check_output([sys.executable, "-c", USING_IT, tmp_path], text=True)
    assert printed.split()[:3] == ["4", "True", "False"]
    assert {"legs", "groups", "swiss_rounds", "max_matches"} & {*printed.split()} == {"legs"}
