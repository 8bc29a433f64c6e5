from datetime import date, datetime

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from league.core.admin.pages import page_url
from league.core.models import Competition, Match, Player
from league.core.queries.succession import season_after
from league.core.services.entrants import enter, entry_list_of, leave
from league.core.services.matches import Result
from league.core.services.recalculation import catch_up
from league.core.services.schedule import finish_ended_seasons
from league.core.services.seasons import delete_competition, next_season, reopen_competition
from league.merging.services.merges import merge_players, unmerge_players
from league.sign_ups.services.organising import replace_link
from league.tournaments.queries.boxes import box_drift_of
from league.tournaments.queries.qualifiers import seed_from
from league.tournaments.queries.state import Tournament
from league.tournaments.services.draws import take_back_draw
from league.tournaments.services.field import enter_field
from league.tournaments.services.fixtures import enter_results
from ratings.events import Side
from tests.forecasts.test_forecasts import forecast, work
from tests.sign_ups.people import Phone, field
from tests.support.api import Api
from tests.support.factories import play, player, season
from tests.tournaments.building import correct, draw, entered, play_out, play_round, waiting
from tests.tournaments.test_files import run

pytestmark = pytest.mark.django_db
NAMES = "ABCDEFGHIJKLMNO"


@pytest.fixture
def admin(owner):
    (client := Client()).force_login(owner)
    return client


def boxes(names=NAMES, **options):
    return draw(entered("boxes", names, mode="championship", fixtures="boxes", **options))


def named(slug):
    return Competition.objects.get(slug=slug)


def shown(competition):
    tournament = Tournament(competition)
    names = [sorted(tournament.players[pk].name for pk in box) for box in tournament.groups]
    pairs = {f"{one}-{other}" for box in names for one in box for other in box if one < other}
    played = {"-".join(sorted(tournament.players[pk].name for pk in game.pairing)) for game in tournament.games}
    assert (played, len(tournament.games)) == (pairs, len(pairs))
    return " ".join(map("".join, names))


def play_without(competition, name):
    games = [game for game in Tournament(competition).games if player(name).pk not in game.pairing]
    sides = {game.id: [Side((pk,), 1 + (pk != min(game.pairing))) for pk in game.pairing] for game in games}
    enter_results(competition, {pk: Result(each) for pk, each in sides.items()}, None)


def turn_round(last, winner, loser):
    reopen_competition(last, None)
    theirs = Match.objects.filter(competition=last, participants__player=player(winner))
    match = theirs.get(participants__player=player(loser))
    correct(match, f"{winner}>{loser}", (2, 0))


def test_a_script_runs_two_periods_with_a_dropout_and_newcomers(owner):
    ladder, api = season(), Api(owner)
    first = boxes(counts_for="ladder")
    api.post("/competitions/boxes/entrants", {"players": ["Y", "Z", "X"]})
    leave(first, [player("X")], None)
    assert shown(first) == "ABCDE FGHIJ KLMNO"
    assert entry_list_of(first).players()[-2:] == [player("Y").pk, player("Z").pk]
    play_without(first, "O")
    catch_up(ladder)
    for name in NAMES[:9]:
        play(ladder, f"Z>{name}")

    moves = {each["player"]["name"]: each for each in api.get("/competitions/boxes/boxes/next")["items"]}
    reasons = [(moves[name]["box"], moves[name]["reason"]) for name in "AFEOYZ"]
    assert reasons == [(1, "stays"), (1, "up"), (2, "down"), (None, "inactive"), (3, "new"), (1, "new_by_rating")]
    api.post("/competitions/boxes/next-season", {"slug": "second"}, 201)
    assert shown(named("second")) == "ABCFGZ DEHKL IJMNY"
    api.post("/competitions/second/boxes/moves", {"moves": [{"player": "O", "box": 3}, {"player": "C", "box": 2}]}, 204)
    assert shown(named("second")) == "ABFGZ CDEHKL IJMNOY"
    assert all("correct" in run("verify", slug) for slug in ("boxes", "second", "ladder"))


def test_whoever_joins_by_the_link_starts_in_the_next_period(owner):
    first = play_out(boxes("ABCD"))
    replace_link(first, owner)
    Phone(first).join("Z")
    assert shown(first) == "ABCD"
    second = next_season(first, "second", {}, None)
    Phone(second).join("Y")
    assert (shown(second), field(second)[-2:]) == ("ABCDZ", ["Z", "Y"])


def test_a_period_without_results_can_be_undone_and_bad_dates_change_nothing(admin):
    first = play_out(boxes("ABCD"))
    page = admin.post(page_url(first, "next_period"), {"name": "Second", "rolls_over": "on", "_save": ""})
    assert (page.context["form"].errors != {}, named("boxes").is_open) == (True, True)
    second = next_season(first, "second", {}, None)
    take_back_draw(second, 1, None)
    delete_competition(second, None)
    reopen_competition(first, None)
    assert shown(next_season(first, "again", {}, None)) == "ABCD"


def test_the_ladder_that_seeded_it_places_newcomers_in_later_periods_too():
    ladder, first = season(), season("boxes", system="championship", fixtures="boxes", box_size=3)
    for text in ("A>B", "C>D", "E>F", "Z>A", "Z>C", "Z>E"):
        play(ladder, text)
    enter_field(first, "ABCDEF", lambda listed: seed_from(ladder, listed), None)
    second = next_season(draw(first), "second", {}, None)
    assert shown(second) == shown(first)
    enter(second, [player("Z")], None)
    assert Tournament(next_season(second, "third", {}, None)).field[player("Z").pk] == 0


def test_it_rolls_over_month_by_month_even_after_an_early_start(travel):
    def go_to(month, day):
        travel(datetime(2031, month, day, 12, tzinfo=timezone.get_current_timezone()))
        finish_ended_seasons()
        return Competition.objects.get(status="open") if Competition.objects.exists() else None

    go_to(1, 9)
    play_out(boxes("ABCDEF", box_size=3, name="Boxes, January 2031", ends_on="2031-01-31", rolls_over="on"))
    second = go_to(2, 1)
    assert (second.slug, second.name) == ("boxes-february-2031", "Boxes, February 2031")
    assert (second.starts_on, second.ends_on) == (date(2031, 2, 1), date(2031, 2, 28))
    assert shown(second) == "ABD CEF"
    go_to(2, 20)
    run("next_season", second.slug, "march")
    assert play_round(named("march")) == 6
    assert (go_to(4, 1).starts_on, go_to(4, 2).ends_on) == (date(2031, 4, 1), date(2031, 4, 30))


def test_the_preview_can_be_adjusted_and_a_correction_respects_that(admin):
    first = play_out(boxes())
    address = page_url(first, "next_period")
    assert admin.get(page_url(first, "next_season")).url == address
    form = admin.get(address).context["form"]
    data = {"name": "Second", "_save": "", **{each.name: move.box for move, each in form.lines}}
    refused = admin.post(address, data | {f"box{player('A').pk}": 4})
    assert "Box 4 would have only one entrant" in refused.content.decode()
    assert (named("boxes").is_open, Competition.objects.count()) == (True, 1)
    admin.post(address, data | {f"box{player('O').pk}": "", f"box{player('I').pk}": 2})
    second = named("second")
    assert (shown(second), box_drift_of(named("second"))) == ("ABCFG DEHIKL JMN", None)

    turn_round(first, "H", "G")
    assert "now give different boxes in Second, for G, H." in admin.get("/admin/").content.decode()
    update = page_url(second, "update_boxes")
    admin.post(update, {"_save": "", "seen": "something else"})
    assert shown(second) == "ABCFG DEHIKL JMN"
    admin.post(update, {"_save": "", "seen": admin.get(update).context["seen"]})
    assert (shown(second), box_drift_of(named("second"))) == ("ABCFH DEGIKL JMN", None)


def test_merging_a_newcomer_and_undoing_that_call_for_no_moves():
    first = play_out(boxes("ABCD"))
    enter(first, [player("Y")], None)
    second = next_season(first, "second", {}, None)
    assert box_drift_of(second) is None
    merge = merge_players(player("Y"), player("Z"), None)
    assert (shown(named("second")), box_drift_of(second)) == ("ABCDZ", None)
    unmerge_players(merge, None)
    assert (shown(named("second")), box_drift_of(second)) == ("ABCDY", None)


@pytest.mark.parametrize("opened", ["2030-11-28", "2030-12-04"])
def test_a_month_without_a_last_day_is_followed_by_the_next_by_name(opened):
    first = boxes("ABCD", name="Boxes, December 2030")
    first.opened_at = timezone.make_aware(datetime.fromisoformat(opened))
    assert season_after(first) == ("boxes-january-2031", {"name": "Boxes, January 2031"})


def test_the_tv_marks_who_would_go_up_and_down(client):
    competition = play_out(boxes("ABCDEFGH", box_size=4))
    screens = [client.get(f"{competition.get_absolute_url()}tv/", {"page": number}).text for number in (1, 2)]
    assert [(each.count("Promotion place"), each.count("Relegation place")) for each in screens] == [(0, 2), (2, 0)]


def test_once_a_mover_has_played_the_organiser_is_told_but_cannot_follow(admin):
    first = play_out(boxes("ABCDEF", box_size=3))
    second = play_out(next_season(first, "second", {}, None))
    turn_round(first, "C", "B")
    page = admin.get(update := page_url(second, "update_boxes"))
    assert "has a result in this period" in page.content.decode()
    admin.post(update, {"_save": "", "seen": page.context["seen"]})
    assert box_drift_of(second)
    admin.post(update, {"_keep": "", "seen": page.context["seen"]})
    assert (shown(second), box_drift_of(second), waiting(second)) == ("ABD CEF", None, [])


def test_pages_show_boxes_and_no_rounds_at_a_cost_that_ignores_history(client, admin):
    period = boxes()
    user = User.objects.create(username="h")
    Player.objects.filter(name="H").update(user=user)
    client.force_login(user)
    own = f"{player('H').get_absolute_url()}?in=%s"

    def costs():
        with CaptureQueriesContext(connection) as queries:
            assert client.get(period.get_absolute_url()).status_code == client.get(own % period.slug).status_code == 200
        return len(queries)

    html = client.get(period.get_absolute_url()).content.decode()
    assert html.index('id="box-2"') < html.index('id="box-1"')
    assert [html.count(text) for text in ("Promotion place", "Relegation place", "Still to play")] == [4, 4, 60]
    match = Match.objects.last()
    public = [f"/competitions/boxes/{page}/" for page in ("fixtures", "print", "tv")]
    for address in (*public, match.get_absolute_url(), own % "boxes", page_url(period, "results")):
        text = admin.get(address).content.decode()
        assert ("Box " in text, "Round " in text, "rests" in text, "Group " in text) == (True, False, False, False)
    found = []
    for number in range(3):
        period = next_season(period, f"period-{number}", {}, None)
        found.append(costs())
    assert found[1] == found[2]
    assert client.get(own % period.slug).content.decode().count("#box-") == 4


def test_only_box_1_plays_for_the_title_and_only_the_others_for_promotion(client):
    boxes("ABCDEF", box_size=3)
    work()
    chances = [(each["group"], each["title"], each["promotion"]) for each in forecast("boxes")["entrants"]]
    assert [(box, title is None, up is None) for box, title, up in chances[2:4]] == [
        ("1", False, True),
        ("2", True, False),
    ]
    assert sum(up or 0 for _box, _title, up in chances) == pytest.approx(1, abs=0.01)
    html = client.get("/competitions/boxes/forecast/").content.decode()
    assert (html.count(">Title<"), html.count(">Promotion<")) == (1, 1)


def test_an_export_keeps_the_boxes_and_who_waits(tmp_path):
    enter(first := play_out(boxes("ABCDEF", box_size=3)), [player("Z")], None)
    (file := tmp_path / "boxes.json").write_text(run("export_matches", "boxes", "--format", "json"))
    run("import_matches", str(file), "--competition", "copy", "--create")
    assert shown(next_season(named("copy"), "next", {}, None)) == shown(next_season(first, "second", {}, None))
