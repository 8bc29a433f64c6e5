"""A box league's next period, its newcomers, and keeping its boxes in line with the last period."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from league.core.admin.pages import actor, page, page_url
from league.core.admin.questions import Question, ask, posted
from league.core.models import Competition
from league.core.queries.organisers import known_entrants
from league.core.rules.names import name_key
from league.core.services.players import find_or_create_players, require_usable
from league.core.services.seasons import obstacles_to_finishing, require_no_successor
from league.tournaments.forms.boxes import BoxesForm, NewcomersForm, NextPeriodForm
from league.tournaments.queries.boxes import Move, NextBoxes, box_drift_of
from league.tournaments.services import boxes
from league.tournaments.services.amendments import drawn_tournament
from ratings.errors import Refused


@page(Competition, "next_period")
def next_period(request: HttpRequest, last: Competition) -> HttpResponse:
    boxes.require_boxes(last)
    require_no_successor(last)
    plan = NextBoxes(last)
    form = NextPeriodForm(last, plan.moves(), posted(request))
    text = _("The next period opens at once, with these boxes.")
    question = Question(
        title=_("Start the next period"),
        text=text if last.is_finished else _("This finishes %(name)s.") % {"name": last} + " " + text,
        competition=last,
        form=form,
        button=_("Start the next period"),
        save=lambda: boxes.next_period(last, form.cleaned_data["slug"], form.options(), form.wanted, actor(request)),
        done=_("The new period is open."),
        then=page_url,
        template="tournaments/admin/next_period.html",
        context={
            "obstacles": obstacles_to_finishing(last, hands_on=True) if last.is_open else [],
            "close_calls": plan.close_calls(),
        },
    )
    return ask(request, question)


@page(Competition, "newcomers")
def newcomers(request: HttpRequest, competition: Competition) -> HttpResponse:
    boxes.require_boxes(competition)
    require_no_successor(competition)
    form = NewcomersForm(known_entrants(actor(request), competition), posted(request))

    @transaction.atomic
    def save() -> None:
        names, teams = form.cleaned_data["names"], competition.ruleset.rates_teams
        require_usable(actor(request), names, teams=teams)
        players = find_or_create_players(names, teams=teams)
        boxes.add_newcomers(competition, [players[name_key(name)] for name in names], actor(request))

    question = Question(
        title=_("Add newcomers"),
        text=_("They start in the next period, placed by their rating or else at the bottom."),
        competition=competition,
        form=form,
        button=_("Add them"),
        save=save,
        done=_("They will start in the next period."),
        back=page_url(competition, "next_period") if "preview" in request.GET else "",
    )
    return ask(request, question)


@page(Competition, "move_boxes")
def move_boxes(request: HttpRequest, competition: Competition) -> HttpResponse:
    boxes.require_boxes(competition)
    tournament = drawn_tournament(competition)
    moves = [
        Move(tournament.players[pk], None, None, number, "")
        for number, box in enumerate(tournament.groups, 1)
        for pk in box
    ]
    form = BoxesForm(moves, posted(request))
    question = Question(
        title=_("Move entrants between boxes"),
        text=_(
            "Whoever you move gets new fixtures, and loses their old ones. Those who have a result cannot be moved."
        ),
        competition=competition,
        form=form,
        button=_("Save the boxes"),
        save=lambda: boxes.move_entrants(competition, form.wanted, actor(request)),
        done=_("The boxes have been saved."),
        template="tournaments/admin/boxes.html",
    )
    return ask(request, question)


@page(Competition, "update_boxes")
def update_boxes(request: HttpRequest, period: Competition) -> HttpResponse:
    if (drift := box_drift_of(period)) is None:
        raise Refused(_("The boxes need no update. They may have been dealt with already."))
    seen, obstacle = request.POST.get("seen", ""), ""
    if "_keep" in request.POST:
        boxes.settle_drift(period, seen, actor(request), follows=False)
        messages.success(request, _("The boxes stay as they are."))
        return redirect(page_url(period))
    try:
        boxes.propose_moves(period, drift.changes)
    except Refused as refusal:
        obstacle = str(refusal)
    question = Question(
        title=_("Update the boxes"),
        text=_("The results of %(name)s have changed since these boxes were drawn.") % {"name": period.predecessor},
        competition=period,
        button=_("Update the boxes"),
        save=lambda: boxes.settle_drift(period, seen, actor(request), follows=True),
        done=_("The boxes have been updated."),
        template="tournaments/admin/update_boxes.html",
        context={"shifts": drift.shifts, "obstacle": obstacle, "seen": boxes.fingerprint(drift)},
    )
    return ask(request, question)
