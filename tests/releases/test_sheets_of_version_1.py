"""A sheet that version 1 imported adds nothing when it is imported again, although more of it is understood."""

import json
from dataclasses import replace
from datetime import datetime

import pytest
from django.utils import timezone

from league.core.models import Match
from league.core.queries.competitions import pick_outcome
from league.core.queries.previews import who_would_move
from league.core.services import history
from league.core.services.locks import locked
from league.core.services.matches import Result, edit_match
from league.core.services.seasons import start_competition
from league.importing.models import Import, pack
from league.importing.services.undo import propose_undo, undo_import
from ratings.events import Side
from tests.importing.commands import bring, named, table
from tests.importing.test_wizard import upload
from tests.releases.test_version_1 import unpacked
from tests.support.factories import player, ratings

pytestmark = pytest.mark.django_db
SHEETS = json.loads(unpacked("sheets.json"))


def imported_by_version_1(name):
    club, stored = start_competition("club", {}, None), SHEETS[name]["matches"]
    matches = [
        history.BulkMatch(
            timezone.make_aware(datetime.fromisoformat(at).replace(tzinfo=None, year=2024)),
            [Side(tuple(player(each).pk for each in names), place, score) for names, place, score in sides],
            pick_outcome(list(club.ruleset.outcomes), outcome).id,
        )
        for _fingerprint, at, outcome, sides in stored
    ]
    with locked(club):
        ids = history.store_matches(club, matches, "Import")
    kind = "dateless" if "dateless" in name else "dated"
    rows = {"event_ids": pack(ids), "fingerprints": pack([each[0] for each in stored])}
    Import.objects.create(competition=club, file_name="old.csv", size=len(ids), kind=kind, version=1, **rows)
    ratings(club)
    return SHEETS[name]["sheet"]


def matches():
    return list(Match.objects.order_by("pk").values_list("pk", "at", "sides"))


@pytest.mark.parametrize("name", SHEETS)
def test_it_adds_and_changes_nothing(name):
    content = imported_by_version_1(name)
    before = matches()
    for _time in range(2):
        assert "Added 0 results" in bring(content).out
    assert matches() == before


@pytest.mark.parametrize("name", ["singles-sets", "dateless-sets", "neutral", "pens-cell"])
def test_details_are_filled_in_when_asked_and_no_rating_moves(name):
    content = imported_by_version_1(name)
    before, standings = matches(), table()
    assert "--old-rows fill-in" in bring(content).err
    assert "filled in" in bring(content, "--old-rows=fill-in").out
    assert [each[:2] for each in matches()] == [each[:2] for each in before]
    assert any(sides[0].details for _pk, _at, sides in matches())
    assert "--old-rows" not in bring(content).err
    if name != "pens-cell":
        assert table() == standings
    undo_import(Import.objects.latest("pk"), None)
    assert matches() == before


@pytest.mark.parametrize(
    "name", ["sets-decider-column", "penalties-columns", "pairs-with-and", "stacked-blocks", "names-like-headings"]
)
def test_what_was_misread_is_corrected_as_previewed_and_can_be_undone(name, admin):
    content = imported_by_version_1(name)
    before, old = matches(), ratings(named())
    bring(content, "--create", slug="fresh")
    right = ratings(named("fresh"))

    preview = upload(admin, content, into=named()).press(old_rows="correct").press().press()
    assert all(f"{name} {rating}" in preview.text for name, rating in right.items())
    assert ratings(named()) == old
    preview.press()
    assert ratings(named()) == right
    assert "--old-rows" not in bring(content).err

    record = named().imports.latest("pk")
    moves = {move.player.name: move.new.rating for move in who_would_move(propose_undo(record)).moves if move.new}
    undo_import(record, None)
    assert moves
    assert moves.items() <= ratings(named()).items() == old.items()
    assert [each for each in matches() if each in before] == before


def test_a_match_that_was_corrected_on_the_site_stays_as_it_is():
    content = imported_by_version_1("dateless-sets")
    match = Match.objects.earliest("pk")
    edited = edit_match(match, Result([side._replace(score=side.score + 1) for side in match.sides]), None)
    assert "3 filled in" in bring(content, "--old-rows=correct").out
    assert Match.objects.earliest("pk").sides == edited.sides


def test_scores_that_were_not_read_can_be_filled_in_once_the_lowest_wins():
    content = imported_by_version_1("lowest-wins")
    club = named()
    club.ruleset = replace(club.ruleset, scoring=replace(club.ruleset.scoring, lowest_wins=True))
    club.save()
    assert "Added 0 results" in bring(content).out
    assert "16 filled in" in bring(content, "--old-rows=fill-in").out
    assert [(side.place, side.score) for side in matches()[0][2]] == [(1, 48), (2, 53)]


def test_a_row_that_was_added_since_is_imported():
    content = imported_by_version_1("stacked-blocks") + "2024-03-14,Ada,Bo,Gus,Emil,10-3\n"
    assert "Added 1 result " in bring(content).out
