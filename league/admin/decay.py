"""Offering a limit on decay to an Arena season that has none."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from league.admin.pages import actor, page, page_url
from league.admin.questions import Question, ask
from league.models import Competition
from league.services import rules
from league.services.competitions import change_options
from league.services.locking import require_open
from ratings.errors import Refused


@page(Competition, "limit_decay")
def limit_decay(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_open(competition)
    if not competition.next_rules.decays_without_limit:
        raise Refused(_("Decay is limited in %(name)s already.") % {"name": competition})
    if "_decline" in request.POST:
        change_options(competition, {"keeps_unlimited_decay": True}, actor(request))
        messages.success(request, _("Decay stays as it is. You can still limit it under Rating settings."))
        return redirect(page_url(competition))
    limit = {"decay_season_limit": competition.next_rules.with_usual_decay_limit().settings["decay_season_limit"]}
    question = Question(
        title=_("Limit decay"),
        text=_(
            "In this season every absence costs points, so people who play less than weekly sink towards 0. With the "
            "limit, absence costs a player at most %(decay_season_limit)s in the whole season, from its first match."
        )
        % limit,
        competition=competition,
        propose=lambda: rules.propose_settings(competition, limit),
        button=_("Limit decay"),
        save=lambda: rules.change_settings(competition, limit, actor(request)),
        done=_("The limit will appear together with its numbers."),
        template="admin/league/limit_decay.html",
    )
    return ask(request, question)
