"""What people see of a match that counts for a ladder, and what they can do with it."""

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from league.core.admin.pages import page_url
from league.core.models import Competition, Event, Match
from league.core.services.competitions import change_options
from league.core.services.voids import void_matches
from league.importing.models import Import
from league.importing.services.undo import undo_import
from tests.reporting.cast import as_player, between, confirm, text_of
from tests.support.api import Api, duel
from tests.support.factories import day, play, player, ratings, season
from tests.support.forms import sides
from tests.support.html import addresses, read

pytestmark = pytest.mark.django_db


@pytest.fixture
def ladder():
    ladder = season()
    play(ladder, "Ada>Cy", (2, 0), at=day(1))
    return ladder


@pytest.fixture
def cup(ladder):
    return season("cup", name="Hush Cup", system="championship", counts_for="ladder")


@pytest.fixture
def match(cup):
    return play(cup, "Ada>Bob", (7777, 5), at=day(2))


def test_the_ladder_lists_the_one_match_and_its_page_explains_the_points(client, ladder, match):
    ada, bob = player("Ada").pk, player("Bob").pk
    pages = [f"/competitions/ladder/{path}" for path in ("matches/", "tv/", f"head-to-head/{ada}/{bob}/")]
    for address in *pages, f"/players/{ada}/?in=ladder":
        assert "7777" in client.get(address).text.replace(",", "")
    assert f'href="{match.get_absolute_url()}"' in client.get("/competitions/ladder/matches/").text
    assert "Also counted here: Hush Cup." in read(client, "/competitions/ladder/matches/")
    assert "also move the ratings of Ladder" in read(client, "/competitions/cup/rules/")
    assert f"Why did Bob get −{1000 - ratings(ladder)['Bob']}?" in read(client, match)
    assert client.get(f"/matches/{Event.objects.get(origin=match.pk).pk}/").status_code == 404


def test_the_api_gives_one_id_in_both_places_and_a_void_heals_both(owner, ladder, cup, match):
    api, lost = Api(owner), ratings(ladder)["Bob"] - 1000
    assert api.get("/competitions/cup")["counts_for"] == "ladder"
    page = api.get("/competitions/ladder/matches", limit=1)
    [listed] = page["items"]
    assert (page["count"], page["next_before"], listed["id"], listed["competition"]) == (2, match.pk, match.pk, "cup")
    assert api.get("/competitions/ladder/matches", before=match.pk)["items"][0]["competition"] == "ladder"
    detail = api.get(f"/matches/{match.pk}")
    assert (detail["counts_for"], detail["basis"], detail["changes"][1]["delta"]) == ("ladder", "official", lost)
    assert api.get("/competitions/ladder/adjustments")["count"] == 0

    preview = api.post("/competitions/cup/preview", duel("Bob", "Ada"))["ladder"]
    second = api.report(duel("Bob", "Ada"), slug="cup")
    assert [each["after"] for each in preview["changes"]] == [each["after"] for each in second["changes"]] != []
    for each in second["id"], match.pk:
        api.post(f"/matches/{each}/void", {})
    assert "Bob" not in ratings(ladder)
    assert api.get("/competitions/ladder/matches", status="void")["count"] == 2


def test_a_private_competitions_matches_do_not_show_through_a_public_ladder(client, olive, ladder, cup, match, capsys):
    void_matches(cup, [play(cup, "Bob>Ada", (7777, 1), at=day(3)).pk], None)
    ada, bob, final = player("Ada").pk, player("Bob").pk, ratings(ladder)
    pages = [*addresses(ladder).values(), "/", f"/players/{bob}/", f"/competitions/ladder/head-to-head/{ada}/{bob}/"]
    pages += [f"/competitions/ladder/matches/?player={bob}"]
    calls = ["", "/matches", f"/matches?player_id={bob}", f"/players/{bob}", f"/players/{bob}/history"]
    pages += [f"/api/v1/competitions/ladder{each}" for each in (*calls, f"/head-to-head/{ada}/{bob}")]
    for address in pages:
        client.get(address)  # Fill the caches while it is public.
    change_options(cup, {"visibility": "private"}, None)
    ladder.organisers.add(olive.user)
    admin = [page_url(Match, "changelist", competition=ladder.pk), page_url(ladder, "change")]
    admin += [page_url(ladder, "export", format=kind) for kind in ("csv", "json")]
    admin += ["/admin/league/auditentry/", "/admin/league/adjustment/"]
    for visitor, address in [*((client, each) for each in pages), *((olive.client, each) for each in admin)]:
        response = visitor.get(address)
        text = response.getvalue().decode().replace(",", "")
        assert response.status_code == 200, address
        assert not [each for each in ("Hush", "7777", '"cup"', match.get_absolute_url()) if each in text], address
    call_command("export_matches", "ladder", format="json")
    assert "7777" not in capsys.readouterr().out
    assert "not in Ladder" in olive.visit(page_url(ladder, "void", match=match.pk)).text
    assert client.get(match.get_absolute_url()).status_code == 404

    api = Api()
    [step] = api.get(f"/competitions/ladder/players/{bob}/history")["items"]
    assert (step["kind"], step["at"][:13], step["changes"][0]["after"]) == ("private", "2024-01-03T00", final["Bob"])
    assert api.get(f"/competitions/ladder/players/{bob}")["toughest_opponents"] == []
    assert api.get(f"/competitions/ladder/head-to-head/{ada}/{bob}")["against"]["won"] == 0
    assert [api.get("/competitions/ladder/matches", **each)["count"] for each in ({}, {"player_id": ada})] == [1, 1]
    assert "A match in a private competition" in read(client, f"/players/{bob}/")
    assert "1 match from a private competition counts too" in read(client, "/competitions/ladder/matches/")


def test_a_private_ladder_does_not_show_through_a_public_competition(client, olive, ladder, cup, match):
    change_options(ladder, {"visibility": "private", "name": "Secret"}, None)
    cup.organisers.add(olive.user)
    for address in match, "/competitions/cup/rules/", "/competitions/cup/matches/":
        assert not [each for each in ("Secret", "Why did") if each in read(client, address)]
    api = Api(olive.user)
    assert api.get("/competitions/cup")["counts_for"] is None
    assert api.get(f"/matches/{match.pk}")["changes"] == []
    assert api.post("/competitions/cup/preview", duel())["ladder"] is None
    assert "Secret" not in olive.visit(page_url(cup, "void", match=match.pk)).text
    assert "organises both" in olive.visit(page_url(cup, "counts_for")).text


def test_an_organiser_chooses_the_ladder_on_creating_a_league_or_later_with_a_preview(admin, ladder):
    values = {"name": "Spring", "discipline": "Darts", "mode": "championship", "visibility": "public"}
    admin.visit(page_url(Competition, "add")).press(values=values, counts_for=ladder.pk)
    assert Competition.objects.get(slug="spring").counts_for == ladder

    league = season("league", system="championship")
    play(league, "Bob>Ada", at=day(2))
    page = admin.visit(page_url(league, "counts_for")).preview(counts_for=ladder.pk)
    assert "In the ladder “Ladder”" in page.text
    assert "Bob" not in ratings(ladder)
    play(ladder, "Cy>Ada", at=day(1, hour=13))
    page = page.press()
    assert "These are the numbers now" in page.text
    assert "has been saved" in page.press().text
    assert f"→ {ratings(ladder)['Bob']}" in page.text
    admin.visit(page_url(league, "counts_for")).preview(counts_for="").press()
    assert "Bob" not in ratings(ladder)


def test_the_admin_previews_both_tables_and_voids_from_the_ladders_list(admin, ladder, cup, match):
    entering = admin.visit(page_url(cup, "enter_match")).preview(sides("Cy", "Bob", scores=(3, 1)))
    assert "What this result gives" in entering.text
    assert "In the ladder “Ladder”" in entering.text
    listing = admin.visit(page_url(Match, "changelist", competition=ladder.pk))
    assert "Hush Cup" in listing.text
    assert f'name="match" value="{match.pk}"' in listing.html
    own = Match.objects.get(competition=ladder)
    assert "different competitions" in admin.visit(page_url(ladder, "void", match=[own.pk, match.pk])).text
    before = ratings(ladder)
    admin.visit(page_url(ladder, "void", match=match.pk)).press()
    cup.refresh_from_db()
    assert (cup.match_count, "Bob" in ratings(ladder)) == (0, False)
    admin.visit(page_url(ladder, "restore", void=match.pk)).press()
    assert ratings(ladder) == before


def test_new_dates_for_the_ladder_are_previewed(admin, ladder, match):
    page = admin.visit(page_url(ladder, "options")).press(ends_on="2024-01-02")
    assert ("leaves" in page.text, "Bob" in ratings(ladder)) == (True, True)
    page.press()
    assert "Bob" not in ratings(ladder)


def test_an_import_counts_its_undoing_heals_and_the_ladders_export_stands_alone(ladder, tmp_path, capsys):
    alone = ratings(ladder)
    rows = [f"2024-02-{number + 1:02},{'Ada' if number % 3 else 'Cy'},Bob,3,{number % 3}" for number in range(25)]
    (sheet := tmp_path / "cup.csv").write_text("\n".join(["played_at,side_a,side_b,score_a,score_b", *rows]))
    options = ["--create", "--set", "mode=championship", "--set", "counts_for=ladder", "--set", "visibility=public"]
    call_command("import_matches", str(sheet), "--competition", "cup", *options)
    ladder.refresh_from_db()
    assert (ladder.match_count, ladder.recalculating) == (26, False)
    capsys.readouterr()
    call_command("verify", "cup")
    assert capsys.readouterr().out.count("correct") == 2

    call_command("export_matches", "ladder", format="json")
    (export := tmp_path / "ladder.json").write_text(capsys.readouterr().out)
    call_command("import_matches", str(export), "--competition", "copy", "--create")
    assert ratings(Competition.objects.get(slug="copy")) == ratings(ladder)
    undo_import(Import.objects.get(competition__slug="cup"), None)
    assert ratings(ladder) == alone


def test_the_export_and_its_import_say_that_a_copy_counts_for_no_ladder(admin, ladder, cup, match, tmp_path, capsys):
    assert "a copy will count for none" in admin.visit(page_url(cup, "export")).text
    call_command("export_matches", "cup", format="json")
    text, notes = capsys.readouterr()
    assert "a copy will count for none" in notes
    (export := tmp_path / "cup.json").write_text(text)
    call_command("import_matches", str(export), "--competition", "copy", "--create")
    assert "counted for a ladder, and this copy does not" in "".join(capsys.readouterr())
    assert Competition.objects.get(slug="copy").counts_for is None

    other = season("other")
    call_command("import_matches", str(export), "--competition", "moved", "--create", "--set", "counts_for=other")
    assert "this copy does not" not in "".join(capsys.readouterr())
    assert ratings(other).keys() == {"Ada", "Bob"}


def test_a_ladders_list_costs_the_same_queries_at_any_size(client, ladder, cup, match):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            read(client, "/competitions/ladder/matches/")
        return len(captured)

    few = queries()
    for number in range(8):
        play(cup, f"P{number}>Ada", at=day(3 + number))
    assert queries() == few


def test_a_player_sees_the_ladders_points_before_reporting_and_gets_them_once_it_is_confirmed(ladder, cup, match):
    before = ratings(ladder)
    address = f"/competitions/cup/report/{between('Bob', 'Ada')}"
    form = as_player("Bob").visit(address).press("check", {"side1-score": 3, "side2-score": 1})
    form.press("send")
    assert ratings(ladder) == before
    confirm(Match.objects.latest("pk"), "Ada")
    assert f"In the ladder “Ladder” Bob {before['Bob']} → {ratings(ladder)['Bob']}" in text_of(form)
