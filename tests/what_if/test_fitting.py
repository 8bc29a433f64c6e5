"""A skill ladder takes its settings from a history, and organisers hear which system predicts it best."""

import json

import pytest
from django.core.management import CommandError

from league.core.admin.pages import page_url
from league.core.models import Competition
from league.what_if.models import WhatIf
from league.what_if.services import run_what_if
from ratings.systems import Skill
from tests.importing.commands import bring, named, run, sheet, table
from tests.importing.test_wizard import upload
from tests.ratings.test_skill import league
from tests.support.factories import day, season

SKILL = ("--create", "--set", "system=skill")


def history(count=260):
    rows = (
        f"{day(match.day):%Y-%m-%d},P{a.players[0]},P{b.players[0]},{a.score},{b.score}"
        for match in league(count, spread=400)
        for a, b in [match.sides]
    )
    return sheet(*rows)


def is_fitted(slug="club"):
    return named(slug).ruleset.engine.newcomer_deviation > Skill.newcomer_deviation


def test_the_first_import_fits_the_settings_that_nobody_chose_and_freezes_them(db):
    options = (*SKILL, "--set", f"yearly_drift={Skill.yearly_drift}")
    preview = bring(history(), *options, "--dry-run")
    assert "Skill would have predicted this history best" in preview.err
    bring(history(), *options)
    settings = named().ruleset.settings
    assert is_fitted()
    assert settings["yearly_drift"] == Skill.yearly_drift
    shown = [int(line.split()[2]) for line in preview.out.splitlines()[1:]]
    assert shown == [row["rating"] for row in table()]

    bring(history(600))
    assert named().ruleset.settings == settings
    bring(run("export_matches", "club", "--format", "json").out, "--create", slug="copy")
    assert named("copy").ruleset.settings == settings


def test_the_wizard_names_the_best_system_and_fits_it(admin):
    preview = upload(admin, history(), system="skill").press().press()
    assert "Skill would have predicted this history best" in preview.text
    preview.press()
    assert is_fitted()


def test_a_ladder_that_was_made_empty_is_fitted_too_but_not_by_a_short_history(db):
    season("club", system="skill", form_days=7)
    bring(history())
    assert is_fitted()
    assert named().ruleset.engine.form_days == 7
    bring(history(100), *SKILL, slug="short")
    assert named("short").ruleset.engine == Skill()


def test_the_next_season_is_fitted_only_on_request(db):
    bring(history(), "--create")
    with pytest.raises(CommandError, match="Only the skill system"):
        run("next_season", "club", "next", "--fit")
    assert "--fit does that" in run("next_season", "club", "next", "--set", "system=skill", "--dry-run").out
    said = run("next_season", "club", "next", "--set", "system=skill", "--set", "form_days=7", "--fit")
    assert "form_days=7" in said.out
    assert is_fitted("next")


@pytest.mark.parametrize("ticked", ["on", None])
def test_the_admin_offers_to_fit_the_next_season(admin, ticked):
    bring(history(), "--create")
    admin.visit(page_url(named(), "next_season")).press(system="skill", fit=ticked)
    assert is_fitted(Competition.objects.get(predecessor=named()).slug) == bool(ticked)


def test_what_if_names_the_best_system_and_tries_skill_as_it_would_fit_itself(admin):
    bring(history(), "--create")
    waiting = admin.visit(page_url(named(), "what_if")).press(others=["skill"])
    run_what_if(WhatIf.objects.get().pk)
    text = admin.visit(waiting.url).text
    assert "Skill would have predicted this history best. Over the latest 260 matches" in text
    assert "smaller than that of Elo" in text
    assert "Doubt about a newcomer" in text


def test_tune_sets_fitted_settings_beside_the_defaults(db):
    bring(history(), "--create")
    items = json.loads(run("tune", "club", "--system", "skill", "--format", "json").out)
    best, default = (next(each for each in items if each["label"] == label) for label in ("best", "default"))
    assert best["earlier_log_loss"] < default["earlier_log_loss"]
    assert best["settings"].keys() == Skill.doubts.keys()
