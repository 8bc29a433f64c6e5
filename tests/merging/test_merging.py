import json
from random import Random

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.db.models import BinaryField, JSONField

from league.core.models import ExternalId, FormerId, Player, StartingRating
from league.core.queries.previews import who_would_move
from league.core.queries.verification import first_difference
from league.core.services.players import save_player
from league.core.services.recalculation import catch_up
from league.core.services.seasons import finish_competition, reopen_competition
from league.core.services.starting_ratings import set_starting_ratings
from league.core.services.voids import void_matches
from league.importing.queries.exports import json_export
from league.infra.db.old_schemas import tables_of
from league.infra.models import TypedJSONField
from league.merging.models import Merge
from league.merging.queries import player_relations, rows_of
from league.merging.services import belongings
from league.merging.services.merges import merge_players, propose_merge, unmerge_players
from ratings.errors import Refused
from tests.support.factories import day, play, player, ratings, season
from tests.support.sites import catch_up_everywhere, contents, played_season

pytestmark = pytest.mark.django_db

BOOKKEEPING = ("league.auditentry", "league.competition", "league.recalculation")


def merge(duplicate, survivor, *, team=False):
    return merge_players(player(duplicate, team=team), player(survivor, team=team), None)


@pytest.fixture
def ladder():
    ladder = season()
    play(ladder, "A>B", at=day(1))
    play(ladder, "X>C", at=day(2))
    return ladder


def test_an_open_season_is_recalculated_as_previewed(ladder):
    [handover] = propose_merge(player("X"), player("A"))
    moves = who_would_move(handover.change()).moves
    merge("X", "A")
    assert ratings(ladder) == {"A": 1031, "B": 984, "C": 985}
    assert {move.player.name: move.new and move.new.rating for move in moves}.items() >= {("A", 1031), ("X", None)}
    assert player("x") == player("A")


def test_an_undo_leaves_later_matches_with_the_survivor(ladder):
    merged = merge("X", "A")
    play(ladder, "X>D", at=day(3))
    unmerge_players(merged, None)
    assert ratings(ladder) == {"A": 1031, "X": 1016, "B": 984, "C": 984, "D": 985}
    with pytest.raises(Refused, match="undone already"):
        unmerge_players(merged, None)


def test_a_later_reversal_goes_back_with_its_match():
    league = season(system="margin")
    play(league, "A>B", (3, 0), day(1))
    match = play(league, "X>C", (3, 0), day(2))
    merged = merge("X", "A", team=True)
    void_matches(league, [match.pk], None)
    unmerge_players(merged, None)
    assert ratings(league) == {"A": 1562, "B": 1438}
    assert first_difference(league) is None


def test_a_finished_season_still_verifies_although_its_odd_points_went_by_id():
    _first, _second = player("A"), player("B")
    old = season(uneven_sides="on", k=30)
    play(old, "B+X>C")
    finish_competition(old, None)
    assert ratings(old) == {"B": 1008, "X": 1007, "C": 985}
    merge("X", "A")
    assert ratings(old) == {"B": 1008, "A": 1007, "C": 985}
    assert first_difference(old) is None
    assert [each["name"] for each in json.loads("".join(json_export(old)))["players"]] == ["B", "A", "C"]
    player("Z")
    merge("A", "Z")
    assert first_difference(old) is None

    reopen_competition(old, None)
    catch_up(old)
    assert not FormerId.objects.exists()
    assert first_difference(old) is None


@pytest.mark.parametrize("seed", range(4))
def test_merging_and_undoing_restores_every_row(seed):
    random = Random(seed)
    others = ["B", "C", "D"]
    for name in random.sample(["A", "X", *others], 5):
        player(name)
    system = [{"uneven_sides": "on"}, {"system": "arena"}, {"system": "margin"}, {"team_mode": "individual"}][seed]
    seasons = [
        played_season("theirs", ["X", *others], random, finished=True, **system),
        played_season("ours", ["A", *others], random, finished=True, **system),
        played_season("both", ["X", *others], random, **system),
    ]
    play(seasons[2], "A>B", (1, 0), day(3))
    set_starting_ratings(seasons[2], {player("A").pk: 1100}, None)
    player("Both", team=True).members.add(player("A"), player("X"))
    player("One", team=True).members.add(player("X"))
    ExternalId.objects.create(player=player("X"), provider="steam", uid="1")
    Player.objects.filter(name="X").update(user=User.objects.create(username="x"))
    catch_up_everywhere()
    before, final = contents(*BOOKKEEPING), ratings(seasons[0])

    merged = merge("X", "A")
    catch_up_everywhere()
    assert [first_difference(each) for each in seasons] == [None] * 3
    assert ratings(seasons[0]) == {name.replace("X", "A"): rating for name, rating in final.items()}
    assert player("A").user.username == "x"
    assert sorted(team.name for team in player("A").teams.all()) == ["Both", "One"]
    left = {name for name, key in player_relations().items() if rows_of(key, merged.duplicate).exists()}
    assert left == {"league.Merge.duplicate"}

    unmerge_players(Merge.objects.get(), None)
    catch_up_everywhere()
    assert contents(*BOOKKEEPING) == before


def test_a_shared_match_is_named(ladder):
    match = play(ladder, "A+X>B+C", at=day(3))
    with pytest.raises(Refused, match=f"match {match.pk} of 4 Jan 2024 in Ladder"):
        merge("X", "A")


def test_a_shared_finished_season_is_named_even_if_one_has_only_a_starting_rating(ladder):
    set_starting_ratings(ladder, {player("Idle").pk: 1200}, None)
    catch_up(ladder)
    finish_competition(ladder, None)
    for duplicate in "X", "Idle":
        with pytest.raises(Refused, match="both in Ladder, which is finished"):
            merge(duplicate, "A")


def test_other_impossible_merges_are_refused(ladder):
    x, a = player("X"), player("A")
    with pytest.raises(Refused, match="same already"):
        merge("A", "A")
    with pytest.raises(Refused, match="player and a team"):
        merge_players(player("Reds", team=True), a, None)
    for name in "A", "C":
        Player.objects.filter(name=name).update(user=User.objects.create(username=name))
    with pytest.raises(Refused, match="Both have an account"):
        merge("C", "A")
    merge("X", "A")
    with pytest.raises(Refused, match="X has been merged into A already"):
        merge_players(x, a, None)


def test_a_clash_in_a_model_with_no_rule_for_it_refuses_the_whole_merge(ladder, monkeypatch):
    monkeypatch.setattr(belongings, "SURVIVOR_WINS", ())
    set_starting_ratings(ladder, {player("A").pk: 1100, player("X").pk: 900}, None)
    before = contents()
    with pytest.raises(Refused, match="X: 900"):
        merge("X", "A")
    assert contents() == before


def test_an_undo_waits_for_a_season_that_finished_with_both_as_one(ladder):
    merged = merge("X", "A")
    catch_up(ladder)
    finish_competition(ladder, None)
    with pytest.raises(Refused, match="Ladder finished with the two as one"):
        unmerge_players(merged, None)
    reopen_competition(ladder, None)
    unmerge_players(merged, None)
    assert ratings(ladder)["X"] == 1016


def test_merges_in_a_chain_are_undone_from_the_end(ladder):
    first, second = merge("X", "A"), merge("A", "Z")
    assert player("X").name == "Z"
    with pytest.raises(Refused, match="Undo that first"):
        unmerge_players(first, None)
    unmerge_players(second, None)
    assert player("X").name == "A"
    unmerge_players(first, None)
    assert ratings(ladder) == {"A": 1016, "X": 1016, "B": 984, "C": 984}


def test_an_undo_does_not_bring_back_a_place_in_a_deleted_team(ladder):
    team = player("Reds", team=True)
    team.members.add(player("A"), player("X"))
    merged = merge("X", "A")
    team.delete()
    unmerge_players(merged, None)
    assert not Player.members.through.objects.exists()


def test_the_survivor_can_take_the_old_name_and_the_merge_still_be_undone(ladder):
    merged, survivor = merge("X", "A"), player("A")
    survivor.name = "X"
    save_player(survivor, None)
    assert player("A") == survivor
    unmerge_players(merged, None)
    assert ratings(ladder).keys() == {"A", "B", "C", "X"}
    assert not StartingRating.objects.exists()


def test_no_field_hides_player_ids_from_a_merge():
    """A merge follows foreign keys. If a new field has player ids inside it, relabel them in `merging.seasons`."""
    relabelled = {"Event.sides", "Event.statistics", "LedgerRow.entries"}
    relabelled |= {"ReplacedEvent.sides", "ReplacedEvent.statistics"}  # Through ReplacedPlayer, when they come back.
    about_the_past = {
        "AuditEntry.before", "AuditEntry.after", "Import.earlier_starts", "Import.newcomers", "Merge.moved",
        "Merge.dropped", "PreviewJob.change", "PreviewJob.preview", "Report.scheduled_sides", "WhatIf.findings",
    }  # fmt: skip
    without_players = {
        "Competition.linked_counts", "Discipline.scoring",
        "Competition.ruleset", "Competition.tiers", "Import.dropped", "Import.event_ids", "Import.fingerprints",
        "Import.options", "ImportJob.choices", "ImportJob.options", "ImportJob.report", "Merge.events",
        "Recalculation.ruleset", "Standing.state", "Upload.data", "WebhookDelivery.subjects", "WhatIf.candidates",
    }  # fmt: skip
    # A merge raises the competition's revision, so it is worked out again.
    relabelled |= {"Forecast.outlook", "Bookmark.story", "Chronicle.summary", "Week.summary"}
    # Read through the alias that a merge leaves behind.
    about_the_past |= {"FairPlayCase.findings", "FairPlayCheck.players", "FairPlayRecord.details"}
    without_players |= {
        "Appeal.checks", "FairPlayCase.risk", "FairPlayPolicy.settings", "FairPlayPolicy.shadow",
        "PlayerReport.matches",
    }  # fmt: skip
    opaque = {
        f"{model.__name__}.{field.name}"
        for model in tables_of(apps)
        for field in model._meta.fields
        if model._meta.app_label == "league" and isinstance(field, JSONField | TypedJSONField | BinaryField)
    }
    without_players |= {"LongRequest.messages", "Timetable.courts", "Timetable.hours"}
    without_players |= {"GameServer.handshakes", "Lobby.maps", "Lobby.readings", "Queue.settings"}
    without_players |= {"AuditEntry.reason_facts", "FormerName.seasons", "Import.links", "Import.stages", "Upload.same"}
    without_players |= {"Import.amendments", "Import.corrections"}
    without_players |= {"Import.reading", "TicketMember.facts", "TicketMember.wishes"}
    # It is worked out afresh.
    relabelled |= {"Rung.moves"}
    without_players |= {"Arrangement.proposed_times"}
    without_players |= {"Club.logo", "Picture.image"}
    assert opaque - relabelled - about_the_past - without_players == set()
