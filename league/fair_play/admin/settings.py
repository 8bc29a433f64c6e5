"""A competition's fair play mode and thresholds, how well they do, its control group and its log."""

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from league.core.admin.pages import actor, page, page_url, render_page
from league.core.admin.questions import Question, ask, posted
from league.core.forms.filters import LogSearchForm
from league.core.models import Competition
from league.core.queries.organisers import known_entrants
from league.core.services.locks import require_rated
from league.fair_play.forms import SECTIONS, ModeForm, ThresholdsForm, WhoForm
from league.fair_play.models import FairPlayCase
from league.fair_play.queries.accuracy import DETECTION_GOAL, FALSE_POSITIVE_GOAL, control_group, tuning_of
from league.fair_play.queries.cases import log_for, log_lines
from league.fair_play.queries.restrictions import thresholds_of
from league.fair_play.services import policy
from league.fair_play.services.permissions import require_latest, require_on
from league.fair_play.services.policy import change_mode
from league.infra.text import is_id

LINES_PER_PAGE = 50
MOST_NAMED = 100
HOUR = 60 * 60


@page(Competition, "fair_play_mode")
def mode(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_rated(competition)
    form, case = ModeForm(competition.fair_play, posted(request)), request.GET.get("case", "")
    question = Question(
        title=_("Fair play"),
        text=_("Fair play looks for second accounts and arranged results in online games. The accused can appeal."),
        competition=competition,
        form=form,
        shown={_("Mode"): competition.get_fair_play_display()},
        button=_("Save"),
        save=lambda: change_mode(competition, form.cleaned_data["mode"], actor(request)),
        done=_("Your choice has been saved."),
        back=page_url(FairPlayCase(pk=case)) if is_id(case) else "",
    )
    return ask(request, question)


@page(Competition, "fair_play")
def tuning(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_on(competition)
    require_latest(competition)
    live, shadow = thresholds_of(competition)
    figures = tuning_of(competition, live)
    groups = {
        _("Everyone assessed"): figures.everyone,
        _("The control group"): figures.control,
        _("Those whose case was dismissed"): figures.cleared,
        _("Those whose case was upheld"): figures.upheld,
    }
    return render_page(
        request,
        "fair_play/admin/tuning.html",
        _("Fair play tuning"),
        competition=competition,
        figures=figures,
        hours=None if figures.time_to_detection is None else figures.time_to_detection.total_seconds() / HOUR,
        goals={"percent": 100 * FALSE_POSITIVE_GOAL, "hours": DETECTION_GOAL.total_seconds() / HOUR},
        groups=groups.items(),
        live=live,
        shadow=shadow,
        differences=_differences(competition),
        trusted=control_group(competition).order_by("key")[:MOST_NAMED],
    )


@page(Competition, "fair_play_thresholds")
def thresholds(request: HttpRequest, competition: Competition) -> HttpResponse:
    form = ThresholdsForm(thresholds_of(competition).live, posted(request))
    question = Question(
        title=_("Fair play thresholds"),
        text=_("Everyone who has been assessed is assessed again under them. Sanctions in force stay as they are."),
        form=form,
        button=_("Save"),
        save=lambda: policy.change_thresholds(competition, form.cleaned_data, actor(request)),
        done=_("The thresholds have been saved."),
    )
    return _ask(request, competition, question)


@page(Competition, "fair_play_shadow")
def shadow_thresholds(request: HttpRequest, competition: Competition) -> HttpResponse:
    live, shadow = thresholds_of(competition)
    form = ThresholdsForm(shadow or live, posted(request))
    question = Question(
        title=_("Shadow thresholds"),
        text=_("These are tried beside the real ones, for comparison only: they open no case and penalise nobody."),
        form=form,
        button=_("Start comparing"),
        save=lambda: policy.change_shadow(competition, form.cleaned_data, actor(request)),
        done=_("The comparison has begun. Its figures fill in as players are assessed."),
    )
    return _ask(request, competition, question)


@page(Competition, "fair_play_stop_shadow")
def stop_shadow(request: HttpRequest, competition: Competition) -> HttpResponse:
    question = Question(
        title=_("Stop comparing"),
        text=_("The shadow thresholds and their figures are discarded."),
        shown={
            _("Shadow thresholds"): ", ".join(f"{label}: {value}" for label, _live, value in _differences(competition))
        },
        button=_("Stop"),
        save=lambda: policy.change_shadow(competition, None, actor(request)),
        done=_("The comparison has stopped."),
    )
    return _ask(request, competition, question)


@page(Competition, "fair_play_trust")
def trust(request: HttpRequest, competition: Competition) -> HttpResponse:
    form = WhoForm(known_entrants(actor(request), competition), posted(request))
    adding = "remove" not in request.GET
    question = Question(
        title=_("Add to the control group") if adding else _("Take out of the control group"),
        text=_("Its members are scored like everyone else, but no case or sanction follows from that."),
        form=form,
        button=_("Add") if adding else _("Take out"),
        save=lambda: policy.set_trusted(competition, form.cleaned_data["player"], adding, actor(request)),
        done=_("The control group has been saved."),
    )
    return _ask(request, competition, question)


@page(Competition, "fair_play_log")
def log(request: HttpRequest, competition: Competition) -> HttpResponse:
    records, form = log_for(actor(request), competition), LogSearchForm(request.GET)
    form.is_valid()
    if before := form.cleaned_data.get("before"):
        records = records.filter(pk__lt=before)
    lines = log_lines(records, LINES_PER_PAGE + 1)
    return render_page(
        request,
        "fair_play/admin/log.html",
        _("Fair play log"),
        competition=competition,
        lines=lines[:LINES_PER_PAGE],
        older=len(lines) > LINES_PER_PAGE and lines[-2].record.pk,
    )


def _differences(competition: Competition) -> list[tuple[object, object, object]]:
    live, shadow = thresholds_of(competition)
    return [
        (label, getattr(live, name), getattr(shadow, name))
        for labels in SECTIONS.values()
        for name, label in labels.items()
        if shadow and getattr(live, name) != getattr(shadow, name)
    ]


def _ask(request: HttpRequest, competition: Competition, question: Question) -> HttpResponse:
    require_on(competition)
    question.competition, question.back = competition, page_url(competition, "fair_play")
    return ask(request, question)
