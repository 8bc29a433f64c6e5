"""No test here asks for a database, so any query would fail it."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from league.queues.rules.widening import PRESETS


def simulate(arguments):
    call_command("simulate_queue", *arguments.split(), stdout=(output := StringIO()))
    return output.getvalue()


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_reports_its_figures_as_json(preset):
    figures = json.loads(simulate(f"--preset {preset} --team-size 3 --minutes 3 --format json"))
    assert figures["matched"] == 6 * figures["lobbies"] > 0
    assert figures["median_wait"] <= figures["p95_wait"]
    assert figures["mean_team_gap"] <= figures["snake_team_gap"]


def test_a_seed_repeats_its_run():
    assert simulate("--minutes 2 --seed 4") == simulate("--minutes 2 --seed 4") != simulate("--minutes 2 --seed 5")


def test_a_run_without_a_lobby_has_no_waits_to_report():
    arguments = "--arrivals-per-minute 0.5 --minutes 1"
    assert json.loads(simulate(f"{arguments} --format json"))["median_wait"] is None
    assert simulate(arguments).splitlines()[3].split() == ["Median", "wait", "(s)", "–"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--team-size 0", "from 1 to 32"),
        ("--minutes nan", "--minutes must be a number"),
        ("--arrivals-per-minute 0", "--arrivals-per-minute must be a number"),
        ("--arrivals-per-minute 100000 --minutes 11", "at most 1,000,000 players"),
        ("--preset fastest", "invalid choice"),
        ("--set speed=9", "no setting"),
    ],
)
def test_a_mistake_gets_a_plain_message(arguments, message):
    with pytest.raises(CommandError, match=message):
        simulate(arguments)
