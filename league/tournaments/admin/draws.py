"""Entering a tournament's field, and seeing its draw before publishing it."""

from typing import Any

import msgspec
from django.contrib import messages
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from league.core.admin.long_requests import leave_to_worker
from league.core.admin.pages import actor, page, page_url, render_page
from league.core.admin.questions import Question, ask, posted
from league.core.forms.staleness import Facts
from league.core.models import Competition, Player
from league.core.queries.organisers import known_entrants
from league.core.queries.permissions import visible_competitions
from league.tournaments.admin.rulings import rulings_shown
from league.tournaments.forms.entrants import FieldForm
from league.tournaments.queries.diagram import diagram_of
from league.tournaments.queries.placings import group_name, group_title
from league.tournaments.queries.qualifiers import Seeding
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.trf import trf_export
from league.tournaments.rules.fixtures import format_of
from league.tournaments.rules.formats import Round
from league.tournaments.services import draws
from league.tournaments.services.field import enter_field, require_undrawn
from ratings.errors import Refused

SALT = "the draw that was shown"


def warn_of(request: HttpRequest, seeding: Seeding) -> None:
    for warning in seeding.warnings:
        messages.warning(request, warning)


@page(Competition, "field")
def field(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_undrawn(competition)
    known = known_entrants(actor(request), competition)
    form = FieldForm(competition, known, visible_competitions(request.user), posted(request))

    def save() -> bool:
        seeding = enter_field(competition, form.listed_names, form.seed, actor(request))
        warn_of(request, seeding)
        return len(seeding.field) > 1 and not draws.obstacle_to_drawing(Tournament(competition))

    question = Question(
        title=_("Entrants"),
        text=_("You see the draw next, and can change these until you publish it.")
        if competition.ruleset.needs_a_draw
        else _("These are in the table from the start. Anyone else joins it by playing."),
        competition=competition,
        form=form,
        button=_("Save the entrants"),
        save=save,
        done=_("The entrants have been saved."),
        then=lambda can_draw: page_url(competition, "draw" if can_draw else "change"),
        template="tournaments/admin/field.html",
    )
    return ask(request, question)


@page(Competition, "draw")
def draw(request: HttpRequest, competition: Competition) -> HttpResponse:
    if request.method == "POST":
        return _publish(request, competition)
    if own_page := format_of(competition.ruleset).admin_page:
        return redirect(page_url(competition, own_page))
    if competition.ruleset.needs_a_draw and competition.entrants.count() < 2 and not competition.match_count:
        return redirect(page_url(competition, "field"))
    proposed = draws.propose_draw(competition)
    tournament = Tournament(competition)
    context: dict[str, Any] = {"competition": competition, "is_first": proposed.first_round == 1}
    if tournament.is_knockout:
        context["diagram"] = diagram_of(tournament)
    else:
        context |= _in_words(proposed, tournament)
    context["signed"] = signed(proposed)
    title = (
        _("The draw")
        if proposed.first_round == 1
        else _("The draw of round %(number)s") % {"number": proposed.first_round}
    )
    return render_page(request, "tournaments/admin/draw.html", title, **context)


@page(Competition, "take_back_draw")
def take_back_draw(request: HttpRequest, competition: Competition) -> HttpResponse:
    tournament = Tournament(competition)
    if not tournament.is_drawn:
        raise Refused(_("There is no draw to take back."))
    first = draws.first_round_to_take_back(tournament)
    if request.GET.get("round") != str(first) and request.method != "POST":
        # With the round in the address, a form that is sent twice cannot take back the one before it as well.
        return redirect(page_url(competition, "take_back_draw", round=first))
    question = Question(
        title=_("Take back the draw"),
        text=_("The fixtures of round %(number)s and their dates are deleted, and it can be drawn again.")
        % {"number": first}
        if first > 1
        else _(
            "Its fixtures, their dates and any rulings are deleted. You can then change the entrants and the format, "
            "and draw again."
        ),
        competition=competition,
        shown=_what_would_go(competition),
        button=_("Take it back"),
        destructive=True,
        save=lambda: draws.take_back_draw(competition, _number(request.GET.get("round", "")), actor(request)),
        done=_("The draw has been taken back."),
        rows=competition.fixtures.count(),
    )
    return ask(request, question)


@page(Competition, "trf")
def trf(request: HttpRequest, competition: Competition) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=f"{competition.slug}.trf")
    return HttpResponse(
        trf_export(competition), "text/plain; charset=utf-8", headers={"Content-Disposition": disposition}
    )


def _what_would_go(competition: Competition) -> Facts:
    published = competition.audit_entries.filter(action="draw.published").count()
    dated = sum(rows.exclude(starts_at=None).count() for rows in (competition.fixtures, competition.bookings))
    return {_("Draws published so far"): published, _("Matches with a date"): dated, **rulings_shown(competition)}


def _number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 5 else 0


def signed(proposed: draws.Draw) -> str:
    """A form carries the draw itself, so that nothing is worked out again between seeing it and publishing it."""
    return signing.dumps(msgspec.to_builtins(proposed), salt=SALT, compress=True)


def draw_shown(request: HttpRequest) -> draws.Draw:
    try:
        return msgspec.convert(signing.loads(request.POST.get("draw", ""), salt=SALT), draws.Draw)
    except signing.BadSignature:
        raise Refused(_("Nothing was published. Look at the draw again.")) from None


def _publish(request: HttpRequest, competition: Competition) -> HttpResponse:
    try:
        shown = draw_shown(request)
        leave_to_worker(request, sum(len(each.line_ups) for rounds in shown.rounds for each in rounds))
        draws.publish_draw(competition, shown, actor(request))
    except draws.AlreadyDrawn as refusal:
        messages.warning(request, str(refusal))
        return redirect(page_url(competition, "results"))
    except Refused as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, _("The draw has been published."))
        return redirect(page_url(competition, "results"))
    return redirect(page_url(competition, "draw"))


def _in_words(proposed: draws.Draw, tournament: Tournament) -> dict[str, Any]:
    players, ruleset = tournament.players, tournament.ruleset

    def pairs(pairings: Any) -> list[str]:
        return [f"{players[home]} – {players[away]}" for home, away in pairings]

    def described(number: int, each: Round) -> tuple[int, list[str], Player | None]:
        return number, pairs(each.pairings), None if each.idle is None else players[each.idle]

    groups = [
        {
            "name": group_title(group_name(index, len(proposed.groups), ruleset), ruleset),
            "entrants": [players[pk] for pk in entrants],
            "rounds": [
                described(number, each)
                for number, each in enumerate(rounds, proposed.first_round)
                if format_of(ruleset).shows_rounds
            ],
        }
        for index, (entrants, rounds) in enumerate(zip(proposed.groups, proposed.rounds, strict=True))
    ]
    repeats = [pair for rounds in proposed.rounds for each in rounds for pair in each.repeats]
    return {"groups": groups, "repeats": pairs(repeats)}
