"""The organiser's timetable: making it, and moving matches in it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.admin.base import LeagueAdmin
from league.core.admin.long_requests import leave_to_worker
from league.core.admin.pages import actor, found, page, page_url, render_page
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import Group, Link
from league.core.models import Competition
from league.core.services.locks import require_unfinished
from league.timetables.forms import MoveForm, ShiftForm, TimetableForm
from league.timetables.models import Timetable
from league.timetables.queries import Item, Programme, by_day, day_of, day_to_show, timetable_of
from league.timetables.services import changes
from league.timetables.services.planning import Proposal, make_timetable, propose_timetable
from league.tournaments.services.rulings import require_tournament
from ratings.errors import Outdated, Refused

PROGRAMME = Group(5, gettext_lazy("Entrants and fixtures"))
ROWS_PER_PAGE = 200


@admin.register(Timetable)
class TimetableAdmin(LeagueAdmin):
    group = PROGRAMME
    in_menu = False
    list_display = ["competition"]
    log_actions = {
        "timetable.made": gettext_lazy("Timetable made"),
        "timetable.moved": gettext_lazy("Match moved or pinned"),
        "timetable.shifted": gettext_lazy("Day shifted"),
        "timetable.shift_undone": gettext_lazy("Shift undone"),
        "timetable.removed": gettext_lazy("Timetable removed"),
    }

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        if competition.is_open and competition.is_tournament and competition.ruleset.needs_a_draw:
            if timetable_of(competition):
                yield Link(_("Timetable"), page_url(competition, "timetable"), _("Move matches, or shift a late day."))
            else:
                url = page_url(competition, "make_timetable")
                yield Link(_("Make a timetable"), url, _("Give every fixture a time and a court."))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect(page_url(found(request, Timetable, object_id).competition, "timetable"))


@page(Competition, "make_timetable")
def make(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_tournament(competition)
    require_unfinished(competition)
    form = TimetableForm(competition, timetable_of(competition), posted(request))
    context: dict[str, Any] = {}
    try:
        if form.is_valid():
            leave_to_worker(request, competition.fixtures.count())
        if form.is_valid() and "_save" in request.POST:
            try:
                make_timetable(competition, form.timetable, form.start, actor(request), request.POST["_save"])
            except Outdated as outdated:
                context["outdated"] = outdated
            else:
                messages.success(request, _("The timetable has been saved."))
                return redirect(page_url(competition, "timetable"))
        if form.is_valid():
            context |= _preview(propose_timetable(competition, form.timetable, form.start))
    except Refused as refusal:
        form.add_error(None, str(refusal))
    title = _("Make a timetable")
    return render_page(request, "timetables/admin/make.html", title, competition=competition, form=form, **context)


@page(Competition, "timetable")
def timetable(request: HttpRequest, competition: Competition) -> HttpResponse:
    if not (stored := timetable_of(competition)):
        return redirect(page_url(competition, "make_timetable"))
    programme = Programme(competition, stored)
    days = by_day(programme.items.values())
    day = day_to_show(days, request.GET.get("day"))
    rows = Paginator(programme.in_order(days[day] if day else []), ROWS_PER_PAGE).get_page(request.GET.get("page"))
    clashes = defaultdict(list)
    for clash in programme.clashes():
        clashes[clash.key].append(clash)
    unplaced = [each for each in programme.items.values() if not (each.is_placed or each.is_played)]
    return render_page(
        request,
        "timetables/admin/timetable.html",
        _("Timetable"),
        competition=competition,
        days=[(each, any(item.key in clashes for item in items)) for each, items in days.items()],
        day=day,
        page=rows,
        rows=[(programme.line_of(each), list(map(programme.in_words, clashes.get(each.key, ())))) for each in rows],
        clashes=len(clashes),
        unplaced=len(unplaced),
        unplaced_rows=[(programme.line_of(each), ()) for each in unplaced[:ROWS_PER_PAGE]],
        late=programme.minutes_late(),
        can_shift=any(each.is_waiting and not each.pinned for each in days[day]) if day else False,
        shifted_by=stored.shifted_by if changes.shifted(programme) else 0,
    )


@page(Competition, "move_match")
def move(request: HttpRequest, competition: Competition) -> HttpResponse:
    programme = Programme(competition, changes.require_timetable(competition))
    wanted = request.GET.get("match", "")
    item = changes.find_item(programme, next((key for key in programme.items if str(key) == wanted), wanted))
    form, line = MoveForm(programme, item, posted(request)), programme.line_of(item)

    def save() -> Item:
        changes.move_match(competition, item.key, actor(request), **form.cleaned_data)
        after = Programme(competition, programme.timetable)
        for clash in (each for each in after.clashes() if each.key == item.key):
            messages.warning(request, f"{line.pairing}: {after.in_words(clash)}")
        return after.items[item.key]

    question = Question(
        title=_("Move %(match)s") % {"match": line.pairing},
        competition=competition,
        text=_("It is on court now. Moving it takes it off.") if item.is_on_court else line.round,
        form=form,
        button=_("Save"),
        save=save,
        done=_("The match has been saved."),
        back=page_url(competition, "timetable", day=day_of(item) or ""),
        then=lambda moved: page_url(competition, "timetable", day=day_of(moved)),
    )
    return ask(request, question)


@page(Competition, "shift_day")
def shift(request: HttpRequest, competition: Competition) -> HttpResponse:
    programme = Programme(competition, changes.require_timetable(competition))
    days = by_day(each for each in programme.waiting if not each.pinned)
    wanted = request.GET.get("day")
    if not (day := day_to_show(days, wanted)) or wanted not in (None, day.isoformat()):
        raise Refused(_("That day has no matches left that can be shifted."))
    form, shifted_at = ShiftForm(posted(request)), programme.timetable.shifted_at
    question = Question(
        title=_("Shift %(day)s") % {"day": date_format(day, "l j F")},
        competition=competition,
        text=_("Every match that is still waiting moves, unless it is pinned. You can undo this."),
        form=form,
        shown={
            _("Last shifted"): date_format(timezone.localtime(shifted_at), "j M, H:i:s") if shifted_at else _("Never")
        },
        button=_("Shift them"),
        save=lambda: changes.shift_day(competition, form.cleaned_data["minutes"], actor(request), day),
        once=True,
        done=_("The day has been shifted."),
        back=page_url(competition, "timetable", day=day),
    )
    return ask(request, question)


@page(Competition, "undo_shift")
def undo_shift(request: HttpRequest, competition: Competition) -> HttpResponse:
    stored = changes.require_timetable(competition)
    question = Question(
        title=_("Undo the shift"),
        competition=competition,
        text=_("The matches go back to their earlier times, apart from any that have been called or moved since."),
        shown={_("Minutes"): stored.shifted_by},
        button=_("Undo it"),
        save=lambda: changes.undo_shift(competition, actor(request)),
        once=True,
        done=_("The shift has been undone."),
        back=page_url(competition, "timetable"),
    )
    return ask(request, question)


@page(Competition, "remove_timetable")
def remove(request: HttpRequest, competition: Competition) -> HttpResponse:
    changes.require_timetable(competition)
    question = Question(
        title=_("Remove the timetable"),
        competition=competition,
        text=_("The matches that are still to be played lose their times and courts. Results stay."),
        button=_("Remove it"),
        save=lambda: changes.remove_timetable(competition, actor(request)),
        done=_("The timetable has been removed."),
        destructive=True,
        back=page_url(competition, "timetable"),
        then=lambda _nothing: page_url(competition),
    )
    return ask(request, question)


def _preview(proposal: Proposal) -> dict[str, Any]:
    programme = proposal.programme.changed_to(proposal.placed)
    items = programme.in_order(each for each in programme.items.values() if not each.is_played)
    return {
        "proposal": proposal,
        "ends_at": max(programme.court_time_of(each).end for each in items),
        "rows": [(programme.line_of(each), ()) for each in items[:ROWS_PER_PAGE]],
        "more": len(items[ROWS_PER_PAGE:]),
    }
