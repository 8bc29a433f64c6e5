import io

import pytest

from league.backups import rules
from league.backups.models import Backup
from league.core.admin.pages import page_url
from league.core.models import Player
from league.core.services.recalculation import catch_up
from league.core.services.seasons import finish_competition
from league.merging.models import Merge
from league.merging.services.merges import merge_players
from tests.support.factories import day, play, player, ratings, season


@pytest.fixture
def ladder(db):
    ladder = season()
    play(ladder, "Chris>B", at=day(1))
    play(ladder, "Chriss>C", at=day(2))
    return ladder


def test_a_merge_and_its_undo_are_each_previewed(admin, ladder):
    preview = admin.visit(page_url(Merge, "choose", player=player("Chriss").pk)).press(other="chris")
    assert "Chris 1016 → 1031" in preview.text
    assert not Merge.objects.exists()
    assert "Undo the merge of Chriss" in preview.press().text
    assert "merged into Chris already" in preview.press().text
    assert ratings(ladder)["Chris"] == 1031

    undo = admin.visit(page_url(Merge.objects.get()))
    assert "Chris 1031 → 1016" in undo.text
    undo.press()
    assert ratings(ladder)["Chriss"] == 1016


def test_refusals_are_shown(admin, ladder):
    choose = admin.visit(page_url(Merge, "choose", player=player("Chris").pk))
    assert "are both in match" in choose.press(other="B").text
    assert "same already" in choose.press(other="Chris").text
    assert "Nobody here is called" in choose.press(other="Nemo").text
    merge = merge_players(player("Chriss"), player("Chris"), None)
    catch_up(ladder)
    finish_competition(ladder, None)
    assert "Reopen it to undo" in admin.visit(page_url(merge)).text


@pytest.mark.parametrize("pk", ["", "x", "\x00", "9" * 30, "-1"])
def test_a_player_who_does_not_exist_is_not_found(admin, pk):
    assert admin.visit(page_url(Merge, "anonymise", player=pk)).status == 404


def test_anonymising_asks_first(admin, ladder):
    question = admin.visit(page_url(Merge, "anonymise", player=player("B").pk))
    assert Player.objects.filter(name="B").exists()
    assert "has been erased" in question.press().text
    assert not Player.objects.filter(name="B").exists()


def test_a_backup_can_be_downloaded_and_that_is_logged(admin, ladder):
    response = admin.client.post(page_url(Backup, "changelist"))
    assert "attachment" in response["Content-Disposition"]
    assert "no-store" in response["Cache-Control"]
    _header, records = rules.read(io.BytesIO(response.getvalue()))
    assert "Chriss" in repr(list(records))
    assert "Latest downloads" in admin.visit(page_url(Backup, "changelist")).text


def test_all_of_it_is_for_site_administrators_only(olive, ladder):
    ladder.organisers.add(olive.user)
    merge, chris = merge_players(player("Chriss"), player("Chris"), None), player("Chris")
    ids = {"player": chris.pk, "duplicate": player("Spare").pk, "survivor": chris.pk}
    urls = [page_url(Merge, name, **ids) for name in ("choose", "names", "confirm", "anonymise")]
    for url in [*urls, page_url(merge, "undo"), page_url(Backup, "changelist")]:
        assert (olive.client.get(url).status_code, olive.client.post(url).status_code) == (403, 403)
    assert "Anonymise" not in olive.visit(page_url(chris)).text
