from league.reporting.services.reports import replace_reporting_link
from tests.access.table import (
    ANY_ORGANISER,
    ANYONE,
    MEMBERS,
    NOBODY,
    OPPONENT,
    PLAYER,
    PLAYERS,
    SIGNED_IN,
    STAFF,
    Route,
    model_pages,
    post,
    row_pages,
)


def furnish(site):
    replace_reporting_link(site.competition, site.users["organiser"])
    return {"report_token": site.competition.report_token}


ROUTES = [
    Route("/inbox/", SIGNED_IN),
    Route("/resend/absent/", SIGNED_IN),
    Route("/competitions/{slug}/report/", MEMBERS),
    Route("/competitions/other/report/?q=ush&side1={player}", SIGNED_IN, works=False),
    Route("/matches/{scheduled}/report/", MEMBERS),
    Route("/matches/{reported}/edit/", PLAYER),
    post("/matches/{reported}/confirm/", OPPONENT, {"version": 1}),
    post("/matches/{reported}/contest/", PLAYERS, {"reason": "No"}),
    post("/matches/{reported}/withdraw/", PLAYER),
    Route("/report/{report_token}/", ANYONE, admits=True),
    Route("/matches/{reported}/withdraw/", PLAYER),
    Route("/report/{report_token}/withdraw/{reported}/", PLAYER),
    Route("/report/{view_token}/", NOBODY),
    *model_pages("report", ANY_ORGANISER, ANY_ORGANISER, row="{disputed}"),
    Route("/admin/league/report/?competition={competition}", STAFF),
    *row_pages("competition", STAFF, "reporting-link"),
    Route("/admin/league/competition/{competition}/uphold-all/?{reported}=1", STAFF),
    *(Route(f"/admin/league/match/{{disputed}}/{page}/", STAFF) for page in ("uphold", "overrule", "dismiss")),
]
