"""Which text goes along with an anonymised player's name."""

import pytest
from django.contrib.auth.models import User

from league.core.admin.pages import page_url
from league.core.models import Player
from league.core.queries.roster import former_names
from league.core.services.adjustments import adjust_rating
from league.core.services.competitions import change_options
from league.core.services.players import save_player
from league.importing.models import Import, Upload
from league.merging.models import Merge
from league.merging.rules import NameFinder
from league.merging.services.anonymity import anonymise_player, propose_anonymising
from tests.importing.commands import run, sheet
from tests.support.factories import play, player, season
from tests.support.forms import Fields, Organiser
from tests.support.sites import contents

pytestmark = pytest.mark.django_db


def reasons(competition):
    return list(competition.events.exclude(reason="").order_by("pk").values_list("reason", flat=True))


def preview(owner, name, **query):
    return Organiser(owner).visit(page_url(Merge, "anonymise", player=player(name).pk, **query))


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("Dara Okoye", "Dara_Okoye_results.csv", ["Dara_Okoye"]),
        ("Dara Okoye", "DaraOkoye2024.xlsx, okoyeResults.csv", ["DaraOkoye", "okoye"]),
        ("Dara Okoye", "Ms Okoye was warned, as were the Okoyes", ["Okoye", "Okoyes"]),
        ("Dara Okoye", "Kandara, darabukka", []),
        (
            "Zoë Strauß",
            "ZOE STRAUSS, Zoe\u0308 and \uff3a\uff4f\uff45",
            ["ZOE STRAUSS", "Zoe\u0308", "\uff3a\uff4f\uff45"],
        ),
        ("Anne-Marie O'Neil", "anne marie o\u2019neil", ["anne marie o\u2019neil"]),
        ("Bo", "Bo is both", ["Bo"]),
        ("Player 7", "Player 70 and 7", ["Player"]),
        ("田中 太郎", "田中さんは遅刻", ["田中"]),
        ("🦊", "by 🦊.", ["🦊"]),
    ],
)
def test_a_name_is_found_however_it_is_written(name, text, found):
    assert [text[span.start : span.end] for span in NameFinder([name]).spans(text)] == found


def test_her_file_and_a_reason_about_her_are_listed_ticked_and_erased(owner, tmp_path):
    (file := tmp_path / "Dara_Okoye_results.csv").write_text(sheet("2024-01-01,Dara Okoye,Bo,2,1"))
    run("import_matches", file, "--competition", "club", "--create")
    club, dara = Import.objects.get().competition, player("Dara Okoye")
    adjust_rating(club, dara, -5, "Ms Okoye was warned", None)

    page = preview(owner, "Dara Okoye")
    assert "Dara_Okoye _results.csv" in page.text
    assert "Ms Okoye was warned Reason for an adjustment, change log" in page.text
    page.press()

    assert Import.objects.get().file_name == f"Anonymous {dara.pk}_results.csv"
    assert "okoye" not in (repr(contents()) + run("export_matches", "club", "--format", "json").out).lower()


def test_other_peoples_text_changes_only_as_ticked(owner):
    ladder = season()
    play(ladder, "Will>Will Harris")
    adjust_rating(ladder, player("Will Harris"), -5, "Will Harris was late; he will be warned", None)
    adjust_rating(ladder, player("Will Harris"), 5, "Will said that he will pay", None)
    adjust_rating(ladder, will := player("Will"), 5, "Will waited for Will Harris, and will again", None)
    ticked = propose_anonymising(will).passages[1].mentions[0].id

    page = preview(owner, "Will")
    done = page.press(erase=[*Fields(page.html).values["erase"], ticked])

    assert reasons(ladder) == [
        "Will Harris was late; he will be warned",
        f"Anonymous {will.pk} said that he will pay",
        f"Anonymous {will.pk} waited for Will Harris, and will again",
    ]
    assert "5 items were not ticked" in done.text


def test_text_written_after_the_preview_is_shown_before_anything_is_erased(owner):
    ladder = season()
    play(ladder, "Dara Okoye>Bo")
    page = preview(owner, "Dara Okoye")
    adjust_rating(ladder, player("Bo"), 5, "Okoye was late", None)
    again = page.press()
    assert "out of date" in again.text
    assert "Okoye was late" in again.text
    assert Player.objects.filter(name="Dara Okoye").exists()


def test_former_names_and_nicknames_are_looked_for(owner):
    ladder = season()
    play(ladder, "Dara Lee>Bo")
    dara = player("Dara Lee")
    dara.name = "Dara Okoye"
    save_player(dara, None)
    adjust_rating(ladder, dara, 5, "Lee, or Dizzy", None)
    preview(owner, "Dara Okoye", also="Dizzy, ").press()
    assert reasons(ladder) == [f"Anonymous {dara.pk}, or Anonymous {dara.pk}"]


def test_teams_and_competitions_that_are_called_after_her_can_be_renamed():
    cup, dara = season("cup", entrants="teams"), player("Dara Okoye")
    change_options(cup, {"name": "Dara Okoye Cup"}, None)
    play(cup, "Dara Okoye XI>dara_okoye XI")
    anonymise_player(dara, None)
    cup.refresh_from_db()
    assert cup.name == f"{dara} Cup"
    assert {each.name for each in Player.objects.filter(is_team=True)} == {f"{dara} XI", f"{dara} XI (2)"}
    assert former_names(["Dara Okoye XI"], [cup])["dara okoye xi"].player.name == f"{dara} XI"
    assert "okoye" not in repr(contents()).lower()


def test_her_account_and_a_waiting_file_go_only_if_ticked(owner):
    Player.objects.filter(pk=player("Dara").pk).update(user=User.objects.create(username="dara"))
    Player.objects.filter(pk=player("Bo").pk).update(user=User.objects.create(username="bo"))
    upload = Upload.objects.create(owner=owner, file_name="a.csv", data=b"Dara,1200", size=9)
    preview(owner, "Bo").press()
    assert Upload.objects.exists()
    preview(owner, "Dara").press(erase=f"upload-{upload.pk}", with_account="on")
    assert not Upload.objects.exists()
    assert set(User.objects.values_list("username", flat=True)) == {"owner", "bo"}
