import json
from io import StringIO
from math import log
from random import Random

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.factories import day, play, season


def tune(*arguments):
    out, err = StringIO(), StringIO()
    call_command("tune", *arguments, stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def figures(*arguments):
    return json.loads(tune(*arguments, "--format", "json")[0])


def ladder(slug="ladder", upsets_from=30, **options):
    competition, random = season(slug, **options), Random(1)
    for number in range(30):
        names = sorted(random.sample("ABCD", 2), reverse=number >= upsets_from)
        play(competition, ">".join(names), (1, 1) if number == 3 else (2, 0), at=day(number))
    return competition


def test_the_best_settings_are_reported_beside_the_current_ones_and_a_coin_toss(db):
    ladder(k=10)
    items = {item["label"]: item for item in figures("ladder")}
    assert items["best"]["held_out_log_loss"] < items["default"]["held_out_log_loss"]
    assert items["default"]["held_out_log_loss"] < items["current"]["held_out_log_loss"]
    assert items["coin toss"]["held_out_log_loss"] == pytest.approx(log(2))
    table, notes = tune("ladder")
    assert "k=10 placement_matches=0" in table
    assert "earlier 24 matches" in notes
    assert "last 6." in notes


def test_the_last_fifth_has_no_say_in_the_search(db):
    ladder("steady")
    ladder("upset", upsets_from=24)
    steady, upset = figures("steady"), figures("upset")
    assert [each["settings"] for each in steady] == [each["settings"] for each in upset]
    assert steady[0]["earlier_log_loss"] == upset[0]["earlier_log_loss"]
    assert steady[0]["held_out_log_loss"] < log(2) < upset[0]["held_out_log_loss"]


def test_the_history_is_read_once_for_all_systems(db):
    ladder()
    with CaptureQueriesContext(connection) as queries:
        _table, notes = tune("ladder", "--system", "margin", "--system", "climb")
    assert sum('FROM "league_event"' in query["sql"] for query in queries) == 1
    assert "different matches" in notes


def test_too_little_history_gets_a_plain_message(db):
    competition = season()
    with pytest.raises(CommandError, match="no rated matches"):
        tune("ladder")
    play(competition, "A>B")
    with pytest.raises(CommandError, match="at least 10 matches"):
        tune("ladder")
    for _ in range(10):
        play(competition, "A>B")
    with pytest.raises(CommandError, match="margin system can rate none"):
        tune("ladder", "--system", "margin")
