from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from league.core.models import Competition, Event
from league.core.queries.standings import Standings
from league.core.queries.verification import first_difference
from league.importing.queries.exports import csv_export, json_export
from league.merging.services.merges import merge_players
from league.queues.services.tickets import record_queue_day
from tests.support.factories import play, player, ratings, season

pytestmark = pytest.mark.django_db


def ago(days):
    return timezone.now() - timedelta(days=days)


def queued(competition, name, *days):
    for each in days:
        record_queue_day(competition, [player(name).pk], ago(each))


@pytest.fixture
def arena():
    """Ada and Bo drew twelve days ago, and Ada has queued on three days since."""
    competition = season(system="arena", inactive_days=10)
    play(competition, "Ada=Bo", at=ago(12))
    queued(competition, "Ada", 12, 9, 9, 5, 0)
    return competition


def test_each_later_day_in_a_queue_spares_a_day_of_decay_but_not_of_absence(arena):
    assert ratings(arena) == {"Ada": 1480, "Bo": 1450}
    assert [(row.player.name, row.unranked) for row in Standings(arena)] == [("Ada", "absent"), ("Bo", "absent")]
    assert arena.events.filter(kind=Event.Kind.QUEUE_DAY).count() == 4


def test_the_next_match_charges_and_explains_only_the_idle_days(arena, client):
    match = play(arena, "Ada=Bo")
    assert {row.player.name: bool(row.placement) for row in Standings(arena)} == {"Ada": False, "Bo": True}
    text = client.get(match.get_absolute_url()).text
    assert "sat in a queue on 3 of them" in text
    assert "1500 → 1480" in text
    assert first_difference(arena) is None


def test_a_crowd_at_midnight_is_recorded_in_bulk(arena):
    record_queue_day(arena, [player(name).pk for name in ("Bo", *(f"Other {each}" for each in range(40)))])
    assert ratings(arena) == {"Ada": 1480, "Bo": 1460}


def test_an_export_keeps_the_days_and_a_sheet_says_that_it_cannot(arena, tmp_path):
    (file := tmp_path / "arena.json").write_text("".join(json_export(arena)))
    call_command("import_matches", file, "--competition", "copy", "--create")
    assert ratings(Competition.objects.get(slug="copy")) == ratings(arena)
    list(csv_export(arena, left_out := []))
    assert "days spent queueing" in left_out


def test_a_merge_counts_a_day_that_both_queued_on_once(arena):
    queued(arena, "Ada L", 9, 7)
    merge_players(player("Ada L"), player("Ada"), None)
    assert ratings(arena)["Ada"] == 1490


def test_player_pages_list_no_days_in_a_queue(arena, client):
    queued(arena, "Newcomer", 0)
    assert client.get(player("Ada").get_absolute_url()).text.count('class="result') == (
        client.get(player("Bo").get_absolute_url()).text.count('class="result')
    )
    assert client.get(player("Newcomer").get_absolute_url()).status_code == 200
