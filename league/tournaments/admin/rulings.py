"""What a league or a knockout adds to its competition's page, and its deductions, withdrawals and lots."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.admin.base import CompetitionFilter, LeagueAdmin
from league.core.admin.pages import actor, found, page, page_url
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import RESULTS, RULES, Group, Link, ToDo
from league.core.forms.staleness import Facts
from league.core.models import Competition
from league.core.queries.competitions import cached_by_revision
from league.core.queries.organisers import known_entrants, may_change_discipline
from league.core.queries.permissions import managed_competitions
from league.core.services.locks import require_open
from league.infra.text import is_id
from league.tournaments.admin.amendments import amendment_links, previewed
from league.tournaments.forms.rulings import DeductionForm, LotsForm, WithdrawalForm
from league.tournaments.models import Ruling
from league.tournaments.queries.boxes import box_drifts_for, runs_follow_ons
from league.tournaments.queries.open_fixtures import has_matches
from league.tournaments.queries.qualifiers import drifts_for, play_off_of
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.tables import tables_of, unsplit_ties
from league.tournaments.queries.trf import can_export_trf
from league.tournaments.rules.fixtures import format_of
from league.tournaments.rules.formats.boxes import has_boxes
from league.tournaments.services import draws, rulings
from league.tournaments.services.boxes import is_in_boxes
from ratings.errors import Refused

PROGRAMME = Group(5, gettext_lazy("Entrants and fixtures"))
MOST_TIES = 10
RULINGS = Group(15, gettext_lazy("Rulings"))


@admin.register(Ruling)
class RulingAdmin(LeagueAdmin):
    group = RESULTS
    summary = gettext_lazy("Late entries, absences, deductions, withdrawals and lots. Each can be taken back.")
    log_actions = {
        "boxes.moved": gettext_lazy("Entrant moved to another box"),
        "draw.published": gettext_lazy("Draw published"),
        "draw.taken_back": gettext_lazy("Draw taken back"),
        "draw.amended": gettext_lazy("Place in the draw given to someone else"),
        "field.set": gettext_lazy("Entrants set"),
        "fixtures.scheduled": gettext_lazy("Fixtures scheduled"),
        "ruling.made": gettext_lazy("Ruling made"),
        "ruling.taken_back": gettext_lazy("Ruling taken back"),
    }

    list_display = ["player", "what", "taking_back", "reason", "at", "competition"]
    list_display_links = None
    list_filter = [("competition", CompetitionFilter)]
    list_select_related = ["competition", "player"]
    ordering = ["-at", "number"]
    in_menu = False

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).exclude(kind__in=Ruling.OF_THE_DRAW)

    @admin.display(description=gettext_lazy("what"))
    def what(self, ruling: Ruling) -> str:
        return _in_words(ruling)

    @admin.display(description="")
    def taking_back(self, ruling: Ruling) -> str:
        url = page_url(ruling.competition, "take_back_ruling", ruling=ruling.pk)
        return format_html('<a href="{}">{}</a>', url, _("Take back")) if not ruling.competition.is_finished else ""

    def to_do(self, request: HttpRequest) -> Iterable[ToDo]:
        if not runs_follow_ons(request.user):
            return
        for drift in drifts_for(request.user):
            yield ToDo(drift.news, Link(_("Update the play-offs"), page_url(drift.play_off.bracket, "reseed")))
        for boxes in box_drifts_for(request.user):
            yield ToDo(boxes.news, Link(_("Review the boxes"), page_url(boxes.period, "update_boxes")))

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        if competition.is_tournament:
            if not competition.is_finished:
                yield from _steps(Tournament(competition))
            if is_in_boxes(competition):
                yield from _boxes(competition)
            yield from _other_stage(request, competition)
            if competition.ruleset.scoring.first_side == "white" and can_export_trf(Tournament(competition)):
                help = _("The pairings and results, for chess programs and rating officers.")
                yield Link(_("Download a TRF file"), page_url(competition, "trf"), help, PROGRAMME)
            if competition.mode == Competition.Mode.LEAGUE and not competition.is_finished:
                yield from _points(request, competition)
            if self.get_queryset(request).filter(competition=competition).exists():
                url = page_url(Ruling, "changelist", competition__id__exact=competition.pk)
                yield Link(_("Rulings so far"), url, self.summary, RULINGS)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        ruling = found(request, Ruling, object_id)
        return redirect(page_url(Ruling, "changelist", competition__id__exact=ruling.competition_id))


def _in_words(ruling: Ruling) -> str:
    if ruling.kind == Ruling.Kind.ABSENT:
        return _("Absent from round %(number)s") % {"number": ruling.number}
    if ruling.kind in Ruling.ARRIVALS:
        return ruling.get_kind_display()
    return f"{ruling.get_kind_display()}: {ruling.number}" if ruling.number else ruling.get_kind_display()


def _boxes(competition: Competition) -> Iterable[Link]:
    if not competition.successors.exists():
        help = _("See who goes up, goes down, drops out and joins.")
        yield Link(_("Start the next period"), page_url(competition, "next_period"), help, PROGRAMME)
        yield Link(_("Add newcomers"), page_url(competition, "newcomers"), _("For the next period."), PROGRAMME)
    if competition.is_open:
        yield Link(_("Move entrants between boxes"), page_url(competition, "move_boxes"), group=PROGRAMME)


def _other_stage(request: HttpRequest, competition: Competition) -> Iterable[Link]:
    if play_off := play_off_of(competition):
        is_source = play_off.source == competition
        other = play_off.bracket if is_source else play_off.source
        if managed_competitions(request.user).filter(pk=other.pk).exists():
            yield Link(
                other.name,
                page_url(other),
                _("The play-offs.") if is_source else _("The league that led to these play-offs."),
                PROGRAMME,
            )
    elif competition.mode == Competition.Mode.LEAGUE and competition.match_count:
        yield Link(
            _("Hold play-offs"),
            page_url(competition, "play_offs"),
            _("A knockout for the top of the table."),
            PROGRAMME,
        )


def _points(request: HttpRequest, competition: Competition) -> Iterable[Link]:
    is_by_result = not format_of(competition.ruleset).scores_are_points
    if may_change_discipline(actor(request), competition.discipline) and is_by_result:
        usual = competition.rules.outcomes[0]
        help = _("Now %(win)s and %(loss)s.") % {"win": usual.winner_points, "loss": usual.loser_points}
        yield Link(_("Points for a win and a loss"), page_url(competition.discipline), help, RULES)


def _steps(tournament: Tournament) -> Iterable[Link]:
    competition = tournament.competition

    def link(name: str, label: str, help: str = "", group: Group = PROGRAMME) -> Link:
        return Link(label, page_url(competition, name), help, group)

    if not tournament.is_drawn:
        yield link("field", _("Entrants"), _("Entered so far: %(count)s.") % {"count": len(tournament.field)})
    if not draws.obstacle_to_drawing(tournament):
        label = _("Draw the next round") if tournament.is_drawn else _("Make the draw")
        yield link("draw", label, _("You see it before it is published."))
    if competition.fixtures.exists():
        by_box = has_boxes(tournament.ruleset)
        yield link("results", _("Enter results"), _("Box by box.") if by_box else _("A whole round on one page."))
        yield link("schedule", _("Set dates"), "" if by_box else _("For whole rounds or single matches."))
    if draws.can_take_back(tournament):
        yield link("take_back_draw", _("Take back the draw"), _("Only while it has no results."))
    yield from amendment_links(tournament)
    if competition.is_open and has_matches(competition):
        yield link("withdraw_entrant", _("Withdraw an entrant"), group=RULINGS)
        if not tournament.is_knockout:
            yield link("deduct", _("Deduct points"), _("With a public reason."), RULINGS)
            if cached_by_revision(competition, lambda: bool(unsplit_ties(tables_of(tournament))), "has ties"):
                help = _("For entrants whom no tie-break separates.")
                yield link("lots", _("Record a drawing of lots"), help, RULINGS)


@page(Competition, "deduct")
def deduct(request: HttpRequest, competition: Competition) -> HttpResponse:
    form = DeductionForm(competition, known_entrants(actor(request), competition), posted(request))
    return _rule(request, competition, form, title=_("Deduct points"), button=_("Deduct them"))


@page(Competition, "withdraw_entrant")
def withdraw_entrant(request: HttpRequest, competition: Competition) -> HttpResponse:
    form, text = WithdrawalForm(competition, known_entrants(actor(request), competition), posted(request)), ""
    if competition.mode == Competition.Mode.KNOCKOUT:
        del form.fields["how"]
        text = _("Their results stand, and each opponent from now on gets a walkover.")
    return _rule(request, competition, form, title=_("Withdraw an entrant"), text=text, button=_("Withdraw them"))


@page(Competition, "lots")
def lots(request: HttpRequest, competition: Competition) -> HttpResponse:
    tournament = Tournament(competition)
    if competition.mode != Competition.Mode.LEAGUE or not (ties := unsplit_ties(tables_of(tournament))):
        raise Refused(_("Nobody shares a place, so there are no lots to draw."))
    names = [[tournament.players[pk].name for pk in tie] for tie in ties[:MOST_TIES]]
    known = known_entrants(actor(request), competition)
    form = LotsForm(known, posted(request), initial={"names": "\n".join(names[0])})
    text = _("These share a place: %(ties)s. Draw lots for one such tie, and list its entrants as they came out.")
    text %= {"ties": "; ".join(", ".join(tie) for tie in names)}
    return _rule(request, competition, form, title=_("Record a drawing of lots"), text=text, button=_("Record it"))


@page(Competition, "take_back_ruling")
def take_back_ruling(request: HttpRequest, competition: Competition) -> HttpResponse:
    """This page belongs to the competition and not the ruling, so it still exists if the form is sent twice."""
    pk = request.GET.get("ruling", "")
    if (ruling := competition.rulings.filter(pk=pk).first() if is_id(pk) else None) is None:
        raise Refused(_("That has been taken back already."))
    question = previewed(
        title=_("Take back a ruling"),
        text=f"{ruling.player}: {_in_words(ruling)}. {ruling.reason}",
        competition=competition,
        propose=lambda: rulings.propose_taking_back(ruling),
        button=_("Take it back"),
        save=lambda: rulings.take_back_ruling(ruling, actor(request)),
        done=_("The ruling has been taken back."),
    )
    return ask(request, question)


def rulings_shown(competition: Competition) -> Facts:
    """The rulings that the page showed, checked on saving so that two organisers do not deduct the same points."""
    latest = competition.rulings.exclude(kind__in=Ruling.OF_THE_DRAW).select_related("player").order_by("pk")
    if (ruling := latest.last()) is None:
        return {}
    return {_("Rulings so far"): latest.count(), _("The latest"): f"{ruling.player}, {_in_words(ruling)}"}


def _rule(request: HttpRequest, competition: Competition, form: Any, **wording: Any) -> HttpResponse:
    require_open(competition)
    question = Question(
        competition=competition,
        form=form,
        shown=rulings_shown(competition),
        once=True,
        propose=lambda: rulings.propose_rulings(competition, form.rulings()),
        save=lambda: rulings.make_rulings(competition, form.rulings(), actor(request)),
        done=_("The ruling has been recorded."),
        **wording,
    )
    return ask(request, question)
