from league.core.models import AuditEntry
from league.core.services.matches import Result, record_match
from league.core.services.preview_jobs import start_preview_job
from league.core.services.recalculation import catch_up, request_replay
from league.core.services.voids import void_matches
from league.importing.models import Import, Undoing
from league.merging.services.merges import merge_players
from league.what_if.services import ask_what_if
from ratings.events import Side
from tests.access.table import (
    ADMINISTRATOR,
    ANY_ORGANISER,
    ANYONE,
    NOBODY,
    PRIVATE,
    SIGNED_IN,
    STAFF,
    Route,
    model_pages,
    row_pages,
)
from tests.support.factories import player


def furnish(site):
    competition = site.competition
    merge = merge_players(player(f"{PRIVATE} Twin"), player(f"{PRIVATE} Cy"), None)
    against_score = [Side((player(f"{PRIVATE} {name}").pk,), n, n) for n, name in enumerate(["Di", "Cy"], start=1)]
    voided, _doubtful = (record_match(competition, Result(against_score), None) for _ in range(2))
    void_matches(competition, [voided.pk], None)
    request_replay(competition, None)
    recalculation = competition.owed_id
    catch_up(competition)
    record = Import.objects.create(competition=competition, file_name=f"{PRIVATE} large.csv", size=0)
    return {
        "auditentry": AuditEntry.objects.get(action="adjustment.posted").pk,
        "merge": merge.pk,
        "recalculation": recalculation,
        "rehearsal": start_preview_job(competition, "Verify", None).pk,
        "undoing": Undoing.objects.create(record=record).pk,
        "void_match": voided.pk,
        "whatif": ask_what_if(competition, [competition.ruleset]).pk,
    }


AUTOCOMPLETE = "/admin/autocomplete/?app_label=league&term=ush&model_name="

ROUTES = [
    Route("/admin/", ANY_ORGANISER),
    Route("/admin/league/", ANY_ORGANISER),
    Route("/admin/nothing/", NOBODY),
    Route("/admin/jsi18n/", ANY_ORGANISER),
    Route("/admin/login/", ANYONE, works=False),
    Route("/admin/logout/", ANYONE, works=False),
    Route("/admin/password_change/", SIGNED_IN, works=False),
    Route("/admin/password_change/done/", ANY_ORGANISER),
    Route(AUTOCOMPLETE + "player&field_name=members", ANY_ORGANISER),
    Route(AUTOCOMPLETE + "event&field_name=competition", ANY_ORGANISER),
    Route(AUTOCOMPLETE + "competition&field_name=organisers", ADMINISTRATOR),
    *model_pages("competition", ANY_ORGANISER, STAFF),
    *row_pages("competition", STAFF, "enter-match", "adjust", "rules", "options", "view-link", "replay", "verify"),
    *row_pages("competition", STAFF, "counts-for", works=False),
    *row_pages("competition", STAFF, "starting-ratings", "tiers", "finish", "next-season", "what-if"),
    *row_pages("competition", STAFF, "propagate", "derive", "open", "reopen", "limit-decay", works=False),
    Route("/admin/league/competition/{competition}/names/?q=ush", STAFF),
    Route("/admin/league/competition/{competition}/rehearsal/?id={rehearsal}", STAFF),
    Route("/admin/league/competition/{competition}/void/?match={match}", STAFF),
    Route("/admin/league/competition/{competition}/restore/?void={void_match}", STAFF),
    Route("/admin/league/competition/{competition}/check-scores/", STAFF),
    Route("/admin/league/competition/differing/?competition={competition}", ANY_ORGANISER, works=False),
    *model_pages("discipline", ANY_ORGANISER, STAFF),
    *model_pages("player", ANY_ORGANISER, STAFF),
    *model_pages("team", ANY_ORGANISER, STAFF),
    *model_pages("match", ANY_ORGANISER, STAFF),
    Route("/admin/league/match/?competition={competition}", STAFF),
    *model_pages("adjustment", ANY_ORGANISER, STAFF),
    *row_pages("adjustment", STAFF, "withdraw"),
    *model_pages("auditentry", ANY_ORGANISER, STAFF),
    Route("/admin/league/auditentry/?competition={competition}", STAFF),
    *model_pages("recalculation", ANY_ORGANISER, STAFF),
    *row_pages("recalculation", STAFF, "progress", "retry", works=False),
    *model_pages("undoing", ANY_ORGANISER, STAFF),
    *row_pages("undoing", STAFF, "progress", "retry", works=False),
    *model_pages("whatif", ANY_ORGANISER, STAFF),
    *row_pages("whatif", STAFF, "progress", "retry", "adopt", works=False),
    *model_pages("backup", ADMINISTRATOR, ADMINISTRATOR, row="{auditentry}"),
    *model_pages("merge", ADMINISTRATOR, ADMINISTRATOR),
    *row_pages("merge", ADMINISTRATOR, "undo"),
    Route("/admin/league/merge/choose/?player={player}", ADMINISTRATOR),
    Route("/admin/league/merge/names/?player={player}&q=ush", ADMINISTRATOR),
    Route("/admin/league/merge/anonymise/?player={player}", ADMINISTRATOR),
    Route("/admin/league/merge/confirm/?duplicate={player}&survivor={opponent}", ADMINISTRATOR, works=False),
]
