from league.importing.models import Import, ImportJob
from league.importing.services.uploads import keep_upload
from tests.access.table import (
    ANY_ORGANISER,
    PRIVATE,
    STAFF,
    Route,
    model_pages,
    row_pages,
)


def furnish(site):
    competition, owner = site.competition, site.users["organiser"]
    upload = keep_upload(owner, f"{PRIVATE}.csv", b"winner,loser\nAda,Bob\n")
    about = {"competition": competition, "file_name": upload.file_name}
    return {
        "importjob": ImportJob.objects.create(owner=owner, upload=upload, slug=competition.slug, **about).pk,
        "import": Import.objects.create(size=0, **about).pk,
        "upload": upload.pk,
    }


ROUTES = [
    Route("/admin/league/import/upload/?into={competition}", ANY_ORGANISER),
    *model_pages("import", ANY_ORGANISER, STAFF),
    *row_pages("import", STAFF, "undo", "answers", works=False),
    *model_pages("importjob", ANY_ORGANISER, STAFF),
    *row_pages("importjob", STAFF, "progress", "retry", "columns", "names", "preview", "discard", works=False),
    *row_pages("importjob", STAFF, "destination", "rows", works=False),
    *row_pages("competition", STAFF, "export", "rating-sheet"),
    Route("/admin/league/competition/{competition}/export/?format=json", STAFF),
    Route("/admin/league/competition/{competition}/rating-sheet-review/?upload={upload}", STAFF, works=False),
    Route("/admin/league/competition/{competition}/rating-sheet-names/?upload={upload}", STAFF, works=False),
]
