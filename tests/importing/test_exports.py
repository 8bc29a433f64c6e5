import json
import re
from datetime import UTC, datetime
from random import Random

import pytest
from django.core.management import CommandError
from django.db import transaction

from league.core.models import Competition, Match, OutcomeType, Player
from league.core.queries.competitions import offered_outcomes
from league.core.services.adjustments import adjust_rating, withdraw_adjustment
from league.core.services.disciplines import save_discipline
from league.core.services.matches import Result, record_match
from league.core.services.players import save_player
from league.core.services.rules import propagate
from league.core.services.seasons import finish_competition, reopen_competition
from league.core.services.starting_ratings import set_starting_ratings
from league.core.services.voids import void_matches
from league.importing.models import Import
from league.importing.rules.report import Report
from league.importing.services.contents import Order
from league.importing.services.pipeline import import_file
from league.importing.services.undo import undo_import
from league.reporting.models import Dispute
from league.reporting.queries.reports import cases
from league.reporting.services.confirmations import contest_result
from league.tournaments.models import PlayOff
from ratings.events import Side, Statistics
from tests.importing.commands import bring, named, run, sheet, table
from tests.reporting.cast import account, organiser, report
from tests.support.factories import day, play, player, ratings, result, season
from tests.tournaments.building import bracket, free_play, play_out, round_robin

pytestmark = pytest.mark.django_db
NAMES = ["Zoë", "-SUM(A1)", "@home", "'-quoted", 'Bo "B" Li', "draw"]


def exported(slug="old", format="json"):
    return run("export_matches", slug, "--format", format).out


def eventful(system, seed):
    random = Random(seed)
    old = season("old", system=system, entrants="players", team_mode="individual", tiers="Low:0,High:1010")
    save_discipline(old.discipline, None, [OutcomeType(name="Final", multiplier=1.5)])
    propagate(old, None)
    ratings(old)
    set_starting_ratings(old, {player(name).pk: random.randint(900, 1300) for name in ("Idle", "Zoë")}, None)
    for _each in range(12):
        a, b, c, d = random.sample(NAMES, 4)
        text, at = random.choice([f"{a}>{b}", f"{a}+{c}>{b}+{d}"]), day(random.randrange(4))
        statistics = {player(a).pk: Statistics(kd=random.random(), party=1)} if random.random() < 0.3 else {}
        outcome = random.choice([None, None, "Final", "Forfeit"])
        play(old, text, random.sample(range(9), 2), at, outcome=outcome, statistics=statistics)
    void_matches(
        old, random.sample([match.pk for match in Match.objects.filter(competition=old).order_by("pk")], 2), None
    )
    adjust_rating(old, player(a), 25, "Fair play", None, day(2))
    withdraw_adjustment(adjust_rating(old, player(b), -5, "Late", None), None)
    ratings(old)
    if seed % 2:
        finish_competition(old, None, day(30))
    else:
        record_match(old, result(old, f"{a}>{b}", (2, 1)), None, status="reported")
    retiring = player(c)
    retiring.retired = True
    save_player(retiring, None)
    return old


def without_names(export):
    data = json.loads(export)
    return {**data, "options": {**data["options"], "name": "", "slug": "", "visibility": ""}}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("system", ["transfer", "margin", "climb", "arena", "skill"])
def test_json_loses_nothing_on_the_way_to_an_empty_site(system, seed):
    with transaction.atomic():
        eventful(system, seed)
        export, standings = exported(), table("old")
        transaction.set_rollback(True)
    shown = bring(export, "--create", "--dry-run").out
    bring(export, "--create")
    assert table() == standings
    assert without_names(exported("club")) == without_names(export)
    assert seed or all(f" {row['rating']} " in shown for row in standings)
    assert "Added 0 events" in bring(export, "--create").out


def test_json_says_when_the_players_here_are_in_another_order():
    with transaction.atomic():
        play(season("old"), "A+B>C+D")
        export = exported()
        transaction.set_rollback(True)
    player("B")
    assert "another order" in bring(export, "--create").err


def test_a_finished_season_keeps_its_odd_points_where_the_players_are_in_another_order():
    with transaction.atomic():
        old = season("old", uneven_sides=True)
        play(old, "A+B+C>D")
        finish_competition(old, None)
        export, standings = exported(), ratings(old)
        transaction.set_rollback(True)
    assert standings["A"] > standings["C"]
    for name in "DC":
        player(name)
    shown = bring(export, "--create", "--dry-run")
    assert "another order" not in shown.err
    assert all(re.search(rf"\b{name} +{rating} ", shown.out) for name, rating in standings.items())
    bring(export, "--create")
    assert {row["name"]: row["rating"] for row in table()} == standings
    assert without_names(exported("club")) == without_names(export)


def test_a_finished_table_of_version_1_counts_a_forfeiters_score_in_every_copy():
    with transaction.atomic():
        old = free_play()
        forfeit = Result([Side((player("A").pk,), 1, 3), Side((player("B").pk,), 2, 5)], outcome="Forfeit")
        record_match(old, forfeit, None)
        play(old, "C>D", [2, 1])
        finish_competition(old, None)
        export = json.loads(exported(old.slug))
        transaction.set_rollback(True)
    assert export["version"] == 2
    bring(json.dumps(export), "--create", slug="today")
    del export["tournament"]["counts_forfeit_scores"]
    bring(json.dumps(export | {"version": 1}), "--create", slug="first")
    bring(exported("first"), "--create", slug="second")
    orders = [
        "".join(named(slug).final_places.order_by("rank").values_list("player__name", flat=True))
        for slug in ("today", "first", "second")
    ]
    assert run("verify").out.count(": correct") == 3
    assert orders == ["ACDB", "CABD", "CABD"]


def test_json_neither_repeats_results_nor_publishes_itself_nor_reads_another_season():
    play(old := season("old"), "A>B")
    with pytest.raises(CommandError, match="has results already"):
        bring(exported(), slug="old")
    finish_competition(old, None)
    data = json.loads(exported())
    data["options"] |= {"carry_source": "old", "carry_over": True}
    bring(json.dumps(data), "--create")
    assert not named().is_public
    assert not named().starting_ratings.exists()


def test_undoing_json_takes_its_starting_ratings_too():
    eventful("arena", 0)
    bring(exported(), "--create")
    undo_import(Import.objects.get(), None)
    assert ratings(named()) == {}
    assert not named().starting_ratings.exists()
    assert not named().events.exists()


def places(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places(value[key])


def test_damaged_json_imports_whole_or_not_at_all():
    with transaction.atomic():
        eventful("arena", 0)
        export = exported()
        transaction.set_rollback(True)
    junk = [None, -1, 0, 3, 10**30, 1e308, "", "\0", "x" * 3000, "\ud800", [], {}, True, "reversed", "reversal"]
    junk += ["0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00", "9999-12-31", "2024-01-01T00:00:00"]
    random, refused = Random(1), 0
    for _each in range(150):
        data = json.loads(export)
        part = random.choice([data, data["options"], data["outcomes"], data["players"], random.choice(data["events"])])
        holder, key = random.choice(list(places(part)))
        holder[key] = random.choice(junk)
        with transaction.atomic():
            try:
                bring(json.dumps(data), "--create")
            except CommandError:
                refused += 1
                assert not Competition.objects.exists()
                assert not Player.objects.exists()
            else:
                table()
            transaction.set_rollback(True)
    assert 75 < refused < 150


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": 1}', "not an export"),
        ('{"format": "ladderhouse-competition", "version": 3}', "version 3"),
        ('{"a": ' + "[" * 100_000, "damaged"),
    ],
    ids=["foreign", "newer", "deep"],
)
def test_other_json_is_refused_by_name(content, message):
    with pytest.raises(CommandError, match=message):
        bring(content, "--create")


def test_csv_keeps_formulas_as_text_and_imports_back_unchanged():
    old = season("old", placement_matches=10)
    play(old, "Zoë>@home", (3, 1), datetime(2024, 1, 1, tzinfo=UTC))
    record_match(old, result(old, "-1+Zoë>'@quoted+draw", at=day(1)), None)
    play(old, "Zoë=@home", at=datetime(2024, 10, 27, 0, 45, tzinfo=UTC))
    play(old, "@home>-1", (0, 2), datetime(2024, 10, 27, 1, 15, tzinfo=UTC), outcome="Forfeit")
    ratings(old)
    said = run("export_matches", "old")
    assert said.out.splitlines() == [
        "\N{BYTE ORDER MARK}played_at,side_a,side_b,score_a,score_b,winner,outcome",
        "2024-01-01,Zoë,'@home,3,1,,Normal",
        "2024-01-02 12:00:00,'-1 + Zoë,''@quoted + draw,,,'-1 + Zoë,Normal",
        "2024-10-27 01:45:00,Zoë,'@home,,,draw,Normal",
        "2024-10-27 01:15:00+00:00,'@home,'-1,0,2,,Forfeit",
    ]
    bring(said.out, "--create", "--set", "placement_matches=10")
    assert table() == table("old")


def test_csv_says_what_it_cannot_hold():
    bring("winner,loser\nA,B", "--create")
    assert run("export_matches", "club").err == ""
    eventful("arena", 0)
    said = run("export_matches", "old").err
    for lost in ("settings", "outcome is worth", "starting ratings", "adjustments", "void", "statistics", "not final"):
        assert lost in said


def test_teams_take_their_rosters_with_them():
    bring(sheet("2024-01-01,Reds,Blues,1,0"), "--create", "--set", "entrants=teams")
    Player.objects.get(name="Reds").members.set([player("Ada"), player("Bo")])
    exported = run("export_matches", "club", "--format", "json").out
    bring(exported.replace("Reds", "Greens").replace('"Bo"', '"Cy"'), "--create", slug="copy")
    assert sorted(Player.objects.get(name="Greens").members.values_list("name", flat=True)) == ["Ada", "Cy"]


def test_json_keeps_timers_confirmations_and_disputes(client):
    old = season("old")
    report(old, "Ada", "Ada>Bob")
    contest_result(report(old, "Ada", "Ada>Cy"), account("Cy"), "I won")
    bring(exported(), "--create")
    waiting, disputed = cases(Match.objects.filter(competition=named()).order_by("pk"), account("Bob"))
    assert (waiting.agreeing, waiting.can_confirm, waiting.final_at) == (
        {0: None},
        True,
        old.events.first().report.due_at,
    )
    assert [each.reason for each in disputed.disputes] == ["I won"]
    client.force_login(organiser(named()))
    assert "I won" in client.get("/admin/league/report/").text


def test_json_keeps_a_reopened_seasons_clock_stopped():
    old = season("old", inactive_days="10", placement_matches="0")
    play(old, "Ada>Bob", at=day(1))
    finish_competition(old, None, day(2))
    reopen_competition(old, None)
    ratings(old)
    bring(exported(), "--create")
    assert named().paused_at == day(2)
    assert [row["rank"] for row in table()] == [1, 2]


def test_json_keeps_a_dispute_that_was_raised_after_the_season_finished():
    old = season("old", confirmation="instant")
    match = report(old, "Ada", "Ada>Bob")
    finish_competition(old, None)
    contest_result(match, account("Bob"), "I won")
    bring(exported(), "--create")
    assert named().is_finished
    assert Dispute.objects.get(event__competition=named()).reason == "I won"
    assert without_names(exported("club")) == without_names(exported())


def test_json_keeps_the_usual_outcome():
    old = season("old")
    save_discipline(old.discipline, None, [OutcomeType(name="Best of five", is_usual=True)])
    propagate(old, None)
    ratings(old)
    bring(exported(), "--create")
    assert offered_outcomes(named())[0].name == "Best of five"


@pytest.mark.parametrize("order", [("groups", "cup"), ("cup", "groups")])
def test_json_joins_groups_and_their_play_offs_again(order):
    with transaction.atomic():
        PlayOff.objects.create(source=play_out(round_robin()), bracket=bracket("AB"))
        exports = {slug: exported(slug) for slug in order}
        transaction.set_rollback(True)
    first, second = (bring(export, "--create", slug=slug).err for slug, export in exports.items())
    assert "Import the other file" in first
    assert "Cup follows on from Groups" in second
    assert list(PlayOff.objects.values_list("source__slug", "bracket__slug")) == [("groups", "cup")]


def test_json_joins_no_competition_that_its_uploader_does_not_run():
    PlayOff.objects.create(source=play_out(round_robin()), bracket=bracket("AB"))
    bring(exported("groups"), "--create")
    order = Order(file_name="cup.json", slug="hers", create=True, actor=organiser(named("cup")))
    import_file(exported("cup").encode(), order, Report(), lambda _fraction: None)
    assert PlayOff.objects.count() == 1
