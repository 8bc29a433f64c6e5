import pytest
from django.contrib.auth.models import User

from league.core.admin.pages import page_url
from league.core.models import Competition, ExternalId, Player, Recalculation
from league.core.queries.verification import first_difference
from league.core.services.adjustments import adjust_rating
from league.core.services.recalculation import catch_up
from league.importing.models import ImportJob, Upload
from league.importing.rules.report import Report
from league.merging.models import Merge
from league.merging.queries import player_relations
from league.merging.services.anonymity import anonymise_player, propose_anonymising
from league.merging.services.merges import merge_players
from league.tournaments.services.rulings import deduction, make_rulings
from ratings.errors import Refused
from tests.importing.commands import bring, named, sheet
from tests.support.factories import day, play, player, ratings, season
from tests.support.forms import Organiser
from tests.support.sites import contents
from tests.tournaments.building import round_robin

pytestmark = pytest.mark.django_db


def test_no_table_keeps_the_name_and_no_number_changes(owner):
    ladder = season()
    play(ladder, "Zoë Quill>Bo", at=day(1))
    play(ladder, "Quillie>Bo", at=day(2))
    zoe = player("Zoë Quill")
    merge_players(player("Quillie"), zoe, None)
    adjust_rating(ladder, player("Bo"), 5, "ZOË  QUILL was late, said Bo", None)
    before = ratings(ladder)
    Player.objects.filter(pk=zoe.pk).update(user=User.objects.create(username="z"))
    ExternalId.objects.create(player=zoe, provider="steam", uid="quill99")
    Recalculation.objects.update(error="Nobody is called “quillie”.")
    upload = Upload.objects.create(owner=owner, file_name="a.csv", data=b"Quillie,Bo", size=10)
    ImportJob.objects.create(owner=owner, upload=upload, report=Report(sample=[["Quillie", "Bo"]]))
    unrelated = ImportJob.objects.create(owner=owner, report=Report(newcomers=["Bo"]))
    revision = ladder.revision

    anonymise_player(zoe, None)

    assert "quill" not in repr(contents()).lower()
    assert ratings(ladder) == {zoe.name: before["Zoë Quill"], "Bo": before["Bo"]}
    assert (zoe.name, zoe.user) == (f"Anonymous {zoe.pk}", None)
    assert ladder.events.get(kind="adjustment").reason == f"{zoe.name} was late, said Bo"
    assert ImportJob.objects.get() == unrelated
    assert ladder.revision > revision
    assert first_difference(ladder) is None


def test_nor_does_what_was_said_about_a_sheet_or_found_by_a_job():
    content = sheet("Zoë Quill,Bo,2,1", "Quil,Bo,3,1", header="Home,Away,Zoë Quill,Bo")
    bring(content, "--create", "--map", "score_a=Zoë Quill", "--map", "score_b=Bo", "--same", "Quil=Zoë Quill")
    named().preview_jobs.create(revision=1, answer="Zoë Quill: the stored rating differs.")
    anonymise_player(player("Zoë Quill"), None)
    assert "quil" not in repr(contents()).lower()


def test_a_name_that_is_taken_is_passed_over():
    ada = player("Ada")
    player(f"Anonymous {ada.pk}")
    anonymise_player(ada, None)
    assert ada.name == f"Anonymous {ada.pk + 1}"


def test_it_waits_until_the_table_no_longer_lists_an_alias():
    ladder = season()
    play(ladder, "X>B")
    merge_players(player("X"), ada := player("Ada"), None)
    with pytest.raises(Refused, match="still being recalculated"):
        anonymise_player(ada, None)
    catch_up(ladder)
    anonymise_player(ada, None)
    assert not ada.aliases.exists()


def test_whatever_points_at_a_player_is_erased_or_known_not_to_identify_them():
    """Give a new model `identifies_player = True`, or list it here."""
    harmless = {
        "BoxPlace",
        "Entrant",
        "FinalPlace",
        "FormerId",
        "Merge",
        "Participant",
        "Player",
        "Player_members",
        "PreviousRank",
        "Ruling",
        "Standing",
        "StartingRating",
    }
    harmless |= {"QueuePenalty", "ReplacedPlayer", "Seat", "TicketMember", "Total"}
    harmless |= {"Award", "Challenge", "ListChange", "Rung"}
    # Only hashes are left in it.
    harmless |= {"FormerName"}
    # Their free text is scrubbed, and a sanction must outlast the name.
    harmless |= {"Arrangement"}
    harmless |= {"Assessment", "FairPlayCase", "FairPlayPolicy_trusted", "PlayerReport", "Sanction"}
    kept = {
        key.model.__name__ for key in player_relations().values() if not getattr(key.model, "identifies_player", False)
    }
    assert kept - harmless == set()


def test_a_competition_that_is_called_after_her_loses_the_name_from_its_address_and_discipline(owner):
    for slug in ("dara-okoye-results", "okoye-results"):
        bring(sheet("2024-01-01,Dara Okoye,Bo,2,1"), "--create", slug=slug)
    dara = player("Dara Okoye")
    page = Organiser(owner).visit(page_url(Merge, "anonymise", player=dara.pk))
    page.press(erase=[each.id for each in propose_anonymising(dara).all])
    assert "okoye" not in repr(contents()).lower()
    slugs = [f"anonymous-{dara.pk}-results", f"anonymous-{dara.pk}-results-2"]
    assert sorted(Competition.objects.values_list("slug", flat=True)) == slugs


def test_a_kept_page_loses_her_name_though_she_does_not_play_there(client):
    groups = round_robin()
    make_rulings(groups, deduction(player("A"), 1, "Fielded Dara Okoye"), None)
    assert "Fielded Dara Okoye" in client.get(groups.get_absolute_url()).text
    anonymise_player(dara := player("Dara Okoye"), None)
    assert f"Fielded {dara.name}" in client.get(groups.get_absolute_url()).text
