"""Trying other systems and settings on a season's history, and adopting the ones that do better."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, NamedTuple

from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.core.admin.base import CompetitionFilter
from league.core.admin.jobs import JobAdmin, progress_of
from league.core.admin.pages import actor, found, page, page_url, render_page
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import RECORDS, RULES, Link
from league.core.labels import SETTINGS, SYSTEMS, value_label
from league.core.models import Competition, Player
from league.core.rules.previews import Move, Position
from league.core.rules.ruleset import Ruleset
from league.core.rules.scales import Scale
from league.core.services import rules
from league.what_if.forms import WhatIfForm
from league.what_if.models import Findings, Table, WhatIf
from league.what_if.services import ask_what_if, require_history
from ratings.errors import Refused
from ratings.evaluation import FEW_MATCHES, Bin, Scorecard

# A favourite's chance runs from a half to one, and what came of it from nothing to one.
PREDICTED, OBSERVED = Scale(0.5, 1, 0.1), Scale(0, 1, 0.25)
AXES = {
    "gridlines": OBSERVED.gridlines("{:.0%}"),
    "ticks": [(PREDICTED.across(each), f"{each:.0%}") for each in PREDICTED.ticks],
}
# A point made of fewer matches says more about luck than about the system.
FEWEST_IN_A_POINT = 5
SYSTEM_NAMES = {system: label.name for system, label in SYSTEMS.items()}


class Point(NamedTuple):
    x: str
    y: str


class Line(NamedTuple):
    name: str
    old: Position | None
    new: Position | None


@dataclass
class Column:
    """One set of rules."""

    index: int
    title: str
    settings: str
    card: Scorecard
    is_best: bool
    can_adopt: bool
    is_other_system: bool
    points: list[Point]
    top: list[Line]
    moves: list[Line]
    moved: int


def columns_of(findings: Findings, adoptable_for: Ruleset | None, *, searched: bool) -> list[Column]:
    """`adoptable_for` is the season's rules now, if they can still be changed."""
    tables, cards = findings.tables, findings.comparison.cards
    players = Player.objects.in_bulk({pk for table in tables for pk in _player_ids(table)})
    # Settings that were searched for are bound to do well on the matches that the search saw.
    is_held_out = searched and cards[0].latest.matches
    best = min(cards, key=lambda card: (card.latest if is_held_out else card.shared).total_log_loss)
    letters = [_("Current"), *ascii_uppercase]
    return [
        Column(
            index=index,
            title=f"{letters[index]}: {SYSTEMS[table.ruleset.system].name}",
            settings=_settings(table.ruleset, tables[0].ruleset) if index else "",
            card=card,
            is_best=card is best and bool(card.shared.matches) and len(cards) > 1,
            can_adopt=bool(
                adoptable_for
                and adoptable_for.system == table.ruleset.system
                and adoptable_for.settings != table.ruleset.settings
            ),
            is_other_system=table.ruleset.system != tables[0].ruleset.system,
            points=[_point(each) for each in card.own.calibration if each.matches >= FEWEST_IN_A_POINT],
            top=[_line(Move(None, position), players) for position in table.top],
            moves=[_line(move, players) for move in table.largest_moves],
            moved=table.moved,
        )
        for index, (table, card) in enumerate(zip(tables, cards, strict=True))
    ]


def _player_ids(table: Table) -> Iterator[int]:
    yield from (position.player for position in table.top)
    yield from (move.latest.player for move in table.largest_moves)


def _settings(ruleset: Ruleset, current: Ruleset) -> str:
    """How it differs from the season's rules or, for another system, from the usual settings."""
    usual = current if ruleset.system == current.system else Ruleset.choose(ruleset.system)
    changed = [
        f"{SETTINGS[name].name}: {value_label(value)}"
        for name, value in ruleset.settings.items()
        if value != usual.settings.get(name)
    ]
    return "; ".join(changed) or _("The usual settings")


def _point(each: Bin) -> Point:
    return Point(PREDICTED.across(each.expected), OBSERVED.down(each.observed))


def _line(move: Move, players: Mapping[int, Player]) -> Line:
    player = players.get(move.latest.player)
    return Line(player.name if player else _("Deleted player"), *move)


@admin.register(WhatIf)
class WhatIfAdmin(JobAdmin):
    group = RECORDS
    summary = gettext_lazy("Other settings that were tried on a season's history.")

    list_display = ["created_at", "competition", "live_progress", "time_taken"]
    list_filter = [("competition", CompetitionFilter)]
    list_select_related = ["competition"]
    ordering = ["-pk"]

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        if competition.is_rated and competition.match_count:
            help = _("Try other systems and settings on this season's matches, without saving.")
            yield Link(_("What if…"), page_url(competition, "what_if"), help, RULES)

    def tried_rules(self, request: HttpRequest) -> Ruleset | None:
        if "what_if" not in request.GET:
            return None
        return tried_in_column(request, found(request, WhatIf, request.GET["what_if"]))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        what_if = found(request, WhatIf, object_id)
        competition, findings = what_if.competition, what_if.findings
        adoptable_for = competition.next_rules if competition.is_open else None
        columns = columns_of(findings, adoptable_for, searched=what_if.search) if findings else []
        return render_page(
            request,
            "what_if/admin/what_if.html",
            _("What if…"),
            competition=competition,
            what_if=what_if,
            progress=progress_of(what_if),
            findings=findings,
            verdict=findings and findings.verdict and findings.verdict.words(SYSTEM_NAMES),
            has_successor=competition.successors.exists(),
            few_matches=FEW_MATCHES,
            columns=columns,
            has_points=any(column.points for column in columns),
            axes=AXES,
        )


@page(Competition, "what_if")
def choose(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_history(competition)
    kept = _tried(found(request, WhatIf, request.GET["beside"]))[1:] if "beside" in request.GET else []
    form = WhatIfForm(competition.next_rules, kept, posted(request))
    question = Question(
        title=_("What if…"),
        text=_("Replay this season under other rules, and see which predict its matches best. Nothing is saved."),
        competition=competition,
        form=form,
        button=_("Add to the comparison") if kept else _("Compare"),
        save=lambda: ask_what_if(competition, form.candidates, search=form.cleaned_data["search"]),
        done=_("The season is being replayed. Its real numbers are not touched."),
        then=page_url,
    )
    return ask(request, question)


@page(WhatIf, "adopt")
def adopt(request: HttpRequest, what_if: WhatIf) -> HttpResponse:
    competition = what_if.competition
    ruleset = tried_in_column(request, what_if)
    if ruleset.system != competition.ruleset.system:
        raise Refused(_("A season keeps its rating system. Choose another when you start the next one."))
    question = Question(
        title=_("Adopt these settings"),
        text=_("New settings apply to the whole season, from its first match."),
        competition=competition,
        propose=lambda: rules.propose_settings(competition, ruleset.settings),
        button=_("Change the settings"),
        save=lambda: rules.change_settings(competition, ruleset.settings, actor(request)),
        done=_("The new settings will appear together with their numbers."),
        back=page_url(what_if),
        then=lambda saved: page_url(competition),
    )
    return ask(request, question)


def tried_in_column(request: HttpRequest, what_if: WhatIf) -> Ruleset:
    ruleset = {str(index): each for index, each in enumerate(_tried(what_if))}.get(request.GET.get("column", ""))
    if ruleset is None:
        raise Http404
    return ruleset


def _tried(what_if: WhatIf) -> list[Ruleset]:
    return [table.ruleset for table in what_if.findings.tables] if what_if.findings else []
