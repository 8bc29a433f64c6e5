from datetime import timedelta
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from openpyxl import Workbook

from league.core.admin.pages import page_url
from league.core.models import Competition, Match, Player
from league.core.services.seasons import finish_competition
from league.importing.models import Import, ImportJob, Upload
from league.importing.services import uploads
from tests.importing.commands import bring, named, sheet
from tests.support.factories import play, ratings, season

ROWS = ["2024-01-01,Chris,Bo,1,0", "2024-01-02,Chriso,Bo,2,0", "2024-01-03,Bo,Di,2,0"]


def file(content):
    return SimpleUploadedFile("results.csv", content if isinstance(content, bytes) else content.encode())


def upload(organiser, content, into=None, **values):
    values = {"into": into.pk} if into else {"name": "Club", "visibility": "private", **values}
    return organiser.visit(page_url(Import, "upload")).press(file=file(content), **values)


def test_nothing_is_stored_until_it_is_confirmed_and_then_only_once(admin):
    preview = upload(admin, sheet(*ROWS)).press().press()
    assert "New results 3 New names 4" in preview.text
    assert not Competition.objects.exists()
    assert not Player.objects.exists()
    assert "results.csv has not been imported yet" in admin.visit("/admin/").text
    done = preview.press()
    assert named().view_link in done.html
    assert "is now in Club" in preview.press().text
    assert (named().match_count, named().recalculating, Upload.objects.count()) == (3, False, 0)


def test_a_new_competition_needs_a_name_and_a_visibility(admin):
    page = upload(admin, sheet(*ROWS), name="", visibility=None)
    assert page.text.count("This field is required") == 2


def test_the_wizard_asks_what_the_command_would_refuse(admin):
    asked = upload(admin, sheet("03/04/2024,A,B,1,0"))
    assert "could have the day or the month first" in asked.text
    assert "--date-order" not in asked.text
    asked.press(date_order="mdy").press().press().press()
    assert str(Match.objects.get().played_on) == "2024-03-04"


def test_columns_can_be_chosen_by_hand(admin):
    asked = upload(admin, sheet("A,B,7,1,0", "B,C,8,2,0", header="foo,bar,baz,qux,quux"))
    assert "--map" not in asked.text
    meanings = ["side_a", "side_b", "", "score_a", "score_b"]
    read = asked.press(values={f"column_{index}": each for index, each in enumerate(meanings)})
    read.press().press().press()
    assert [side.score for match in Match.objects.order_by("pk") for side in match.sides] == [1, 0, 2, 0]


def test_a_worksheet_can_be_chosen(admin):
    book, saved = Workbook(), BytesIO()
    for tab, winner in ((book.active, "Ada"), (book.create_sheet("2024"), "Di")):
        tab.append(["winner", "loser"])
        tab.append([winner, "Bo"])
    book.save(saved)
    assert "Di, Bo" in upload(admin, saved.getvalue()).press(worksheet="2024").press().text


def test_bad_rows_are_listed_and_cannot_be_confirmed(admin):
    page = upload(admin, sheet("soon,A,B,1,0", "2024-01-01,A,a,1,0"))
    assert "Row 2, played_at soon" in page.text
    assert "Row 3, side_b a" in page.text
    job = ImportJob.objects.get()
    admin.client.post(page_url(job, "preview"), {"_attempt": job.attempt})
    assert not Competition.objects.exists()
    assert "column_0" in page.press(column_0="").html


def test_names_are_joined_only_when_asked_and_the_answer_can_be_taken_back(admin):
    names = upload(admin, sheet(*ROWS)).press()
    assert "Chris and Chriso" in names.text
    clash = names.press("_another", spelling="Di", meant="Bo")
    assert "stand for the same player" in clash.text
    clash.press(pair_0="", pair_1="later").press()
    assert set(ratings(named())) == {"Chriso", "Bo", "Di"}


def test_a_preview_from_before_another_answer_confirms_nothing(admin):
    names = upload(admin, sheet(*ROWS)).press()
    preview = names.press()
    names.press(pair_0="earlier")
    assert "has changed since" in preview.press().text
    assert not Competition.objects.exists()


def test_changed_rows_are_asked_about(admin):
    bring(sheet(*ROWS), "--create")
    asked = upload(admin, sheet(*ROWS[:2], "2024-01-03,Bo,Di,0,2"), named())
    assert "Bo – Di, 2–0" in asked.text
    assert "--changed-rows" not in asked.text
    assert "Removed 1" in asked.press(changed_rows="replace").press().press().press().text
    assert Match.objects.count() == 3


def test_a_big_file_waits_for_a_worker(admin, monkeypatch):
    monkeypatch.setattr(uploads, "QUICK_BYTES", 0)
    waiting = upload(admin, sheet(*ROWS))
    assert "<progress" in waiting.html
    job = ImportJob.objects.get()
    uploads.run_import_job(job.pk)
    importing = admin.visit(waiting.url).press().press().press()
    assert "<progress" in importing.html
    for _delivery in range(2):
        uploads.run_import_job(job.pk)
    assert "New results 3" in admin.visit(importing.url).text
    assert len(ratings(named())) == 4


def test_a_season_that_finishes_before_the_confirmation_takes_nothing(admin):
    club = season("club")
    preview = upload(admin, sheet(*ROWS), club).press().press()
    finish_competition(club, None)
    assert "Club is finished" in preview.press().text
    assert not Match.objects.exists()


def test_abandoned_uploads_are_cleared_and_their_number_is_limited(admin, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_WAITING_UPLOADS", 1)
    upload(admin, sheet(*ROWS))
    assert "Finish or discard one first" in upload(admin, sheet(*ROWS)).text
    uploads.tidy_up()
    admin.visit(page_url(ImportJob.objects.get(), "discard")).press()
    upload(admin, sheet(*ROWS))
    long_ago = timezone.now() - timedelta(days=2)
    assert ImportJob.objects.update(due_at=long_ago) == Upload.objects.update(at=long_ago) == 1
    uploads.tidy_up()
    assert not Upload.objects.exists()
    assert not ImportJob.objects.exists()


def test_organisers_reach_only_their_own(admin, olive):
    season("hers").organisers.add(olive.user)
    bring(sheet(*ROWS), "--create")
    upload(admin, sheet(*ROWS), named())
    job, record = ImportJob.objects.get(), Import.objects.get()
    urls = [page_url(job, name) for name in ("change", "columns", "names", "preview", "progress", "discard")]
    urls += [page_url(record, "undo"), page_url(named(), "export", format="json"), page_url(named(), "rating_sheet")]
    assert {(olive.client.get(url).status_code, olive.client.post(url).status_code) for url in urls} == {(404, 404)}
    assert "Select a valid choice" in upload(olive, sheet(*ROWS), named()).text
    assert "expired" in olive.visit(page_url(named("hers"), "rating_sheet_review", upload=job.upload_id)).text

    assert "“Di” cannot be used" in upload(olive, sheet("2024-01-01,Di,Chriss,1,0"), name="Taken").press().text
    names = upload(olive, sheet("2024-01-01,Chrissy,Chriss,1,0", "2024-01-01,Dot,Chriss,1,0"), name="Mine").press()
    assert "3 new names" in names.text
    assert "Chriso" not in names.text
    names.press().press()
    assert named("mine").organisers.get() == olive.user


def test_starting_ratings_are_shown_before_they_are_set(admin):
    play(club := season("club"), "Ada>Bo")
    page = admin.visit(page_url(club, "rating_sheet"))
    assert "must be a number" in page.press(file=file("name,rating\nAda,high")).text
    review = page.press(file=file("name,rating\nAda,1100\nBo,1100\nNew,900"))
    assert "1016 → 1116" in review.text
    assert not club.starting_ratings.exists()
    review.press()
    assert ratings(club) == {"Ada": 1116, "Bo": 1084}
    assert not Upload.objects.exists()


@pytest.mark.parametrize("format", ["csv", "json"])
def test_a_download_uploads_again(admin, format):
    bring(sheet(*ROWS), "--create")
    response = admin.client.get(page_url(named(), "export", format=format))
    assert response["Content-Disposition"] == f'attachment; filename="club.{format}"'
    page = upload(admin, b"".join(response.streaming_content), name="Copy")
    for _step in range(3 if format == "csv" else 1):
        page = page.press()
    assert ratings(named("copy")) == ratings(named())


def test_a_corrected_sheet_takes_the_place_of_a_bad_one_and_keeps_the_answers(admin):
    refused = upload(admin, sheet("03/04/2024,A,B,x,0")).press(date_order="mdy")
    assert "Some rows cannot be imported" in refused.text
    assert "This field is required" in refused.press("_corrected").text
    refused.press("_corrected", file=file(sheet("03/04/2024,A,B,1,0"))).press().press().press()
    assert str(Match.objects.get().played_on) == "2024-03-04"


def test_a_small_workbook_that_unpacks_to_much_is_left_to_the_worker(admin):
    with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as workbook:
        workbook.writestr("sheet.xml", " " * (uploads.QUICK_UNPACKED_BYTES + 1))
    assert "is being worked on" in upload(admin, packed.getvalue()).text
