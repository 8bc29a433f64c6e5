"""The list heals when its past changes, and survives whatever happens to the site's data."""

import json
from datetime import timedelta
from functools import partial
from io import BytesIO
from random import Random

import pytest
from django.core.management import CommandError
from django.utils import timezone

from league.backups.services import restore_backup, write_backup
from league.challenges.models import Challenge, Rung
from league.challenges.queries import open_challenges
from league.challenges.services import challenges, lists
from league.core.models import Match, Player
from league.core.queries.previews import who_would_move
from league.core.queries.standings import standings_of, standings_on
from league.core.queries.verification import first_difference
from league.core.services.entrants import enter
from league.core.services.matches import edit_match, propose_edit, propose_match, record_match
from league.core.services.recalculation import request_replay
from league.core.services.rules import change_settings, propose_settings
from league.core.services.seasons import finish_competition, next_season
from league.core.services.voids import propose_void, void_matches
from league.importing.queries.exports import json_export
from league.importing.services.undo import dismiss_newcomers, propose_undo, undo_import
from league.merging.services.anonymity import anonymise_player
from league.merging.services.merges import merge_players, propose_merge, propose_unmerge, unmerge_players
from ratings.errors import Refused
from tests.challenges.club import NAMES, accepted, by, challenge, club, order, state
from tests.importing.commands import bring, named, run, sheet
from tests.support.factories import day, play, player, result, season

pytestmark = pytest.mark.django_db
CREATE = ("--create", "--set", "mode=challenge")


def ranks(ladder):
    return {row.player.pk: row.rank for row in standings_of(ladder)}


def as_previewed(change, save):
    ladder = change.competition
    expected = ranks(ladder) | {move.player.pk: move.new and move.new.rank for move in who_would_move(change).moves}
    saved = save()
    assert ranks(ladder) == {pk: rank for pk, rank in expected.items() if rank}
    assert order(ladder)
    return saved


def test_whatever_is_changed_the_list_ends_up_as_previewed():
    ladder, random = club(), Random(1)
    for number in range(30):
        names = random.sample([*NAMES.split(), "Gus"], 2)
        new = result(ladder, ">".join(names), at=random.choice([None, None, day(random.randrange(3))]))
        old = random.choice([None, *Match.objects.filter(status="final").order_by("pk")])
        someone = random.choice(list(standings_of(ladder))[1:]).player
        if not old or number % 6 < 3:
            as_previewed(propose_match(ladder, new), partial(record_match, ladder, new, None))
        elif number % 6 == 3:
            as_previewed(propose_edit(old, new), partial(edit_match, old, new, None))
        elif number % 6 == 4:
            as_previewed(propose_void(ladder, [old.pk]), partial(void_matches, ladder, [old.pk], None))
        else:
            as_previewed(lists.propose_place(ladder, someone, 1), partial(lists.set_place, ladder, someone, 1, None))
    as_previewed(propose_settings(ladder, {"move": "swap"}), lambda: change_settings(ladder, {"move": "swap"}, None))


def test_old_results_follow_the_starting_order_and_the_list_can_be_read_for_any_day():
    ladder = season(system="challenge")
    enter(ladder, [player(name) for name in ("Ada", "Bo", "Cy")], None)
    play(ladder, "Cy>Bo", at=day(2))
    enter(ladder, [player("Di"), player("Ada")], None)
    play(ladder, "Bo>Ada", at=day(1))
    assert order(ladder) == "Cy Bo Ada Di"
    assert [row.player.name for row in standings_on(ladder, day(1).date())] == ["Bo", "Ada", "Cy"]
    assert [row.last_move for row in standings_of(ladder)] == [
        "Up 2: beat Bo, who was 1st",
        "Down 1: lost to Cy, who was 3rd",
        "Down 1: Cy climbed past from 3rd",
        "Joined at the bottom, in 4th place",
    ]


def test_verify_finds_a_wrong_place_and_a_replay_mends_it():
    ladder = club()
    play(ladder, "Cy>Ada")
    Rung.objects.filter(player=player("Ed")).update(rank=9)
    assert "Ed does not follow" in first_difference(ladder)
    request_replay(ladder, None)
    ladder.shifts.update(first_after=2)
    assert "The moves of match" in first_difference(ladder)


def test_a_sheet_is_imported_regardless_of_reach_and_can_be_undone():
    rows = sheet("2024-01-01,A,B,3,0", "2024-01-02,C,D,3,1", "2024-01-03,A,D,2,3")
    assert "rank  name  played" in bring(rows, *CREATE, "--dry-run").out
    bring(rows, *CREATE, "--set", "reach=1")
    bring(rows, *CREATE, "--set", "move=swap", slug="swap")
    assert (order(named()), order(named("swap"))) == ("D A B C", "D B C A")
    top = json.loads(run("standings", "club", "--format", "json").out)[0]
    assert top.items() >= {"rank": 1, "name": "D", "won": 1, "last_move": "Up 3: beat A, who was 1st"}.items()
    with pytest.raises(CommandError, match="Each side is one player"):
        bring(sheet("2024-02-01,A + B,C + D,3,0"))
    for slug in "club", "swap":
        record = named(slug).imports.get()
        assert len(who_would_move(propose_undo(record)).moves) == 4
        undo_import(record, None)
    dismiss_newcomers()
    assert (order(named()), Player.objects.count()) == ("", 0)


def busy_club():
    ladder = club()
    play(ladder, "Di>Bo", at=day(1))
    challenges.decline_challenge(challenge(ladder, "Flo", "Ed"), by("Ed"))
    lists.add_names(ladder, ["Gus", "Hal"], None)
    lists.leave_list(ladder, player("Hal"), by("Hal"))
    lists.set_place(ladder, player("Gus"), 5, None)
    lists.start_holiday(ladder, player("Cy"), timezone.localdate() + timedelta(days=5), by("Cy"))
    accepted(ladder, "Di", "Ada")
    challenge(ladder, "Ed", "Flo")
    return ladder


def facts(ladder):
    assert order(ladder)
    opened = [(str(each), each.state, each.due_at, bool(each.match)) for each in open_challenges(ladder)]
    return [row.facts() for row in standings_of(ladder)], opened, ladder.challenges.count()


def test_a_json_export_brings_back_the_list_and_its_challenges():
    ladder = busy_club()
    export = "".join(json_export(ladder))
    bring(export, "--create")
    assert facts(named()) == facts(ladder)
    for old, new in ('"defender": 0', '"defender": 99'), ('"accepted"', '"waiting"'), ('"holiday"', '"join"'):
        with pytest.raises(CommandError, match="The export is damaged"):
            bring(export.replace(old, new), "--create", slug="damaged")
    finish_competition(ladder, None)
    bring("".join(json_export(ladder)), "--create", slug="finished")
    assert (facts(named("finished")), named("finished").is_finished) == (facts(ladder), True)


@pytest.mark.django_db(transaction=True)
def test_a_backup_brings_back_the_list_and_its_challenges():
    before = facts(busy_club())
    write_backup(file := BytesIO())
    run("flush", "--no-input")
    restore_backup(file)
    assert facts(named("ladder")) == before


def test_the_next_season_starts_in_the_same_order_with_holidays_but_no_challenges():
    ladder = busy_club()
    successor = next_season(ladder, "spring", {}, None)
    assert order(successor) == order(ladder) == "Ada Di Bo Cy Gus Flo Ed"
    assert [row.player.name for row in standings_of(successor) if row.away_until] == ["Cy"]
    assert not Challenge.objects.filter(state__in=Challenge.OPEN).exists()
    assert not Match.objects.filter(status="scheduled").exists()


def test_a_merge_heals_the_list_and_can_be_undone():
    ladder = club("Ada Bo Cy Bob Di")
    play(ladder, "Di>Bob", at=day(1))
    play(ladder, "Bo>Ada", at=day(2))
    made, before = challenge(ladder, "Bob", "Cy"), order(ladder)
    other = challenge(ladder, "Ada", "Bo")
    bob, bo = player("Bob"), player("Bo")
    with pytest.raises(Refused, match="both have an open challenge"):
        merge_players(bob, bo, None)
    challenges.cancel_challenge(other, None)
    merge = as_previewed(propose_merge(bob, bo)[0].change(), lambda: merge_players(bob, bo, None))
    assert (order(ladder), state(made), made.challenger) == ("Bo Ada Di Cy", "waiting", bo)
    as_previewed(propose_unmerge(merge)[0].change(), lambda: unmerge_players(merge, None))
    assert order(ladder) == before


def test_merging_someone_who_never_played_and_anonymising_reach_a_finished_list(client):
    ladder = club("Ada Bo Zoë")
    lists.leave_list(ladder, player("Ada"), by("Ada"))
    finish_competition(ladder, None)
    merge_players(player("Ada"), player("Adelaide"), None)
    assert "Up 1: Adelaide, who was 1st, left" in client.get(ladder.get_absolute_url()).text
    with pytest.raises(Refused, match="which is finished"):
        merge_players(player("Bo"), player("Zoë"), None)
    anonymise_player(player("Adelaide"), None)
    assert "Adelaide" not in client.get(ladder.get_absolute_url()).text
    assert order(ladder) == "Bo Zoë"
