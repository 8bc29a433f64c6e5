"""Who is overdue, and nudging them. Organisers never see contact details."""

from collections.abc import Iterable

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from league.arrangements.models import Arrangement
from league.arrangements.queries.reminders import Reach, overdue_in, stragglers
from league.arrangements.services.reminders import nudge
from league.core.admin.base import LeagueAdmin
from league.core.admin.pages import actor, page, page_url
from league.core.admin.questions import Question, ask
from league.core.admin.site import RESULTS, Link
from league.core.models import Competition
from league.core.services.locks import require_open
from league.tournaments.rules.fixtures import format_of

WHY_NOT = {
    Reach.NUDGED: gettext_lazy("Nudged in the last 24 hours"),
    Reach.NO_ACCOUNT: gettext_lazy("Has no account"),
    Reach.NO_ADDRESS: gettext_lazy("Has no email address"),
    Reach.TURNED_OFF: gettext_lazy("Has turned reminders off"),
    Reach.NOT_LET_IN: gettext_lazy("Has not been let in to this competition"),
    Reach.NO_EMAIL: gettext_lazy("This site sends no email"),
}


@admin.register(Arrangement)
class ArrangementAdmin(LeagueAdmin):
    """It only adds to other pages. What players propose is between them."""

    group = RESULTS
    in_menu = False
    competition_path = "match__competition"
    log_actions = {
        "time.agreed": gettext_lazy("Time agreed by the players"),
        "time.called_off": gettext_lazy("Agreed time called off"),
        "players.nudged": gettext_lazy("Overdue players nudged"),
    }

    def get_urls(self) -> list[URLPattern]:
        return []

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        rules = competition.ruleset
        has_fixtures = rules.needs_a_draw or not rules.takes_free_reports
        if competition.is_open and has_fixtures and not format_of(rules).is_played_on_the_spot:
            yield Link(_("Overdue matches"), page_url(competition, "overdue"), _("See who is late, and nudge them."))


@page(Competition, "overdue")
def overdue(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_open(competition)
    plans = overdue_in(competition)
    people = stragglers(competition, plans)
    reached = [each.player for each in people if each.reach == Reach.YES]
    if request.method == "POST" and not reached:
        messages.info(request, _("Nobody is left to nudge, so nothing more has been sent."))
        return redirect(request.path)

    def save() -> None:
        count = sum(each.reach == Reach.YES for each in nudge(competition, actor(request)))
        done = ngettext("%(count)s person has been nudged.", "%(count)s people have been nudged.", count)
        messages.success(request, done % {"count": count})

    button = ngettext("Nudge %(count)s person", "Nudge %(count)s people", len(reached))
    question = Question(
        title=_("Overdue matches"),
        competition=competition,
        shown={_("People to nudge"): ", ".join(each.name for each in reached)},
        button=button % {"count": len(reached)},
        save=save,
        then=lambda _saved: request.path,
        template="arrangements/admin/overdue.html",
        context={
            "plans": plans,
            "reached": reached,
            "missed": [(each.player, WHY_NOT[each.reach]) for each in people if each.reach != Reach.YES],
        },
    )
    return ask(request, question)
