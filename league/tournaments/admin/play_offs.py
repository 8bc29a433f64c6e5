"""Holding play-offs after a league, and keeping them in line with it."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from league.core.admin.pages import actor, link_to, page, page_url
from league.core.admin.previews import match_lines
from league.core.admin.questions import Question, ask, posted
from league.core.models import Competition, Match
from league.tournaments.admin.draws import warn_of
from league.tournaments.forms.entrants import PlayOffsForm
from league.tournaments.queries.qualifiers import drifts_for
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.tables import tables_of, unsplit_ties
from league.tournaments.rules.tables import LeagueSettings
from league.tournaments.services.play_offs import (
    consequences,
    follow_source,
    hold_play_offs,
    keep_play_offs,
    require_no_play_offs,
    require_results,
)
from ratings.errors import Refused


@page(Competition, "play_offs")
def play_offs(request: HttpRequest, source: Competition) -> HttpResponse:
    require_results(source)
    require_no_play_offs(source)
    groups = tables_of(Tournament(source))
    ties = unsplit_ties(groups)
    places = LeagueSettings.of(source.ruleset).play_off_places or max(4, 2 * len(groups))
    form = PlayOffsForm(source, min(places, sum(not row.withdrawn for rows in groups for row in rows)), posted(request))

    def save() -> Competition:
        knockout = form.draft()
        seeding = hold_play_offs(source, knockout, form.cleaned_data["count"], actor(request))
        warn_of(request, seeding)
        if source.is_open and any(0 < len({*tie} & {*seeding.field}) < len(tie) for tie in ties):
            link = link_to(source, "lots", _("Record a drawing of lots"))
            messages.warning(request, link)
        return knockout

    question = Question(
        title=_("Hold play-offs"),
        text=_("A knockout for the best of %(name)s, with the same organisers.") % {"name": source},
        competition=source,
        form=form,
        button=_("See the draw"),
        save=save,
        done=_("The play-offs have been created."),
        then=lambda knockout: page_url(knockout, "draw"),
    )
    return ask(request, question)


@page(Competition, "reseed")
def reseed(request: HttpRequest, knockout: Competition) -> HttpResponse:
    drift = next((each for each in drifts_for(request.user, knockout) if each.play_off.bracket == knockout), None)
    if drift is None:
        raise Refused(_("The play-offs need no update. They may have been dealt with already."))
    if "_keep" in request.POST:
        keep_play_offs(drift.play_off, request.POST.get("seen", ""))
        messages.success(request, _("The play-offs stay as they are."))
        return redirect(page_url(knockout))
    now = Tournament(knockout)
    players = now.players | {each.pk: each for each in drift.joining}
    seeds = enumerate(zip(now.seeds, drift.field, strict=True), 1)
    question = Question(
        title=_("Update the play-offs"),
        text=_("The places in %(name)s have changed since these play-offs were seeded.")
        % {"name": drift.play_off.source},
        competition=knockout,
        button=_("Update the play-offs"),
        save=lambda: follow_source(drift.play_off, request.POST.get("seen", ""), actor(request)),
        done=_("The play-offs have been updated."),
        then=lambda _nothing: page_url(knockout, "results"),
        template="tournaments/admin/reseed.html",
        context={
            "seeds": [(seed, players[old], players[new]) for seed, (old, new) in seeds if old != new],
            "undone": match_lines(knockout, list(Match.objects.filter(pk__in=drift.undone()))),
            "seen": consequences(drift),
        },
    )
    return ask(request, question)
