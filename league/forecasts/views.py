"""The forecast's page, and how it was worked out in words."""

from django.contrib.humanize.templatetags.humanize import intcomma
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import path
from django.utils.translation import gettext as _

from league.core.models import Competition
from league.core.queries.competitions import cached_by_revision
from league.core.rules.names import isolated
from league.core.views.access import competition_page, visible_to
from league.forecasts.queries import Published
from league.forecasts.rules.simulation import Goal
from league.tournaments.rules.fixtures import format_of


@competition_page
def forecast(request: HttpRequest, competition: Competition) -> HttpResponse:
    if not competition.is_tournament:
        raise Http404
    published = Published.of(competition)
    source = published.source
    may_name = bool(source and (source.is_public or visible_to(request).filter(pk=source.pk).exists()))

    def draw() -> str:
        groups = published.prospects()
        context = {"competition": competition, "published": published, "groups": groups}
        if groups:
            has_groups = len(groups) > 1 and not format_of(competition.ruleset).has_ranked_groups
            context["groups"] = [(each, _headings(list(each[0].chances), has_groups=has_groups)) for each in groups]
            context["method"] = _method(published, may_name)
        return render_to_string("forecasts/prospects.html", context)

    prospects = cached_by_revision(competition, draw, "forecast", published.version, may_name)
    return render(request, "forecasts/forecast.html", {"competition": competition, "prospects": prospects})


def _headings(goals: list[Goal], *, has_groups: bool) -> list[str]:
    title = _("Win group") if has_groups else _("Finish top") if Goal.PLAY_OFFS in goals else _("Title")
    names = {Goal.TITLE: title, Goal.PROMOTION: _("Promotion"), Goal.PLAY_OFFS: _("Play-offs")}
    return [names[goal] for goal in goals]


def _method(published: Published, may_name: bool) -> str:
    assert published.outlook
    source = published.source
    if source and source.is_rated:
        text = _("The remaining matches were played out %(runs)s times, with chances from the ratings in %(name)s.")
    elif source:
        text = _("The remaining matches were played out %(runs)s times, going by the results here and in %(name)s.")
    elif published.competition.match_count:
        text = _("The remaining matches were played out %(runs)s times, with chances from the results so far.")
    else:
        text = _("The matches were played out %(runs)s times, with everyone taken as equal until there are results.")
    name = isolated(source.name) if source and may_name else _("another competition")
    return text % {"runs": intcomma(published.outlook.odds.runs), "name": name}


urlpatterns = [path("competitions/<slug:slug>/forecast/", forecast, name="forecast")]
