"""Changing a competition's rules: its own settings, or those that it takes from its discipline."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from league.core.admin.long_requests import leave_to_worker
from league.core.admin.pages import actor, page, page_url, render_page
from league.core.admin.questions import Question, ask, posted
from league.core.forms.rules import RulesForm, SettingsForm
from league.core.labels import difference_label
from league.core.models import Competition
from league.core.queries.new_rules import Checked, check_ahead, must_read_matches
from league.core.queries.organisers import running_competitions
from league.core.queries.previews import Change
from league.core.services import rules
from league.core.services.competitions import change_options
from league.core.services.links import matches_to_relink
from league.core.services.locks import require_open
from league.core.services.long_requests import WorkerRequest
from ratings.errors import Refused


@dataclass
class _CheckAhead:
    """Stricter rules have to fit every match. Before a long ladder is saved, a worker checks that without the lock."""

    request: HttpRequest
    checked: Checked | None = None

    def check(self, change: Change) -> Change:
        competition, ruleset = change.competition, change.ruleset
        is_saving = "_save" in self.request.POST
        # A ladder's own preview is a job already.
        if is_saving or not competition.is_rated:
            leave_to_worker(self.request, matches_to_relink(competition))
        if is_saving and ruleset and must_read_matches(competition, ruleset):
            leave_to_worker(self.request, competition.match_count)
            if isinstance(self.request, WorkerRequest) and competition.is_rated:
                self.checked = check_ahead(competition, ruleset, self.request.progress)
        return change


@page(Competition, "rules")
def settings(request: HttpRequest, competition: Competition) -> HttpResponse:
    return ask(request, (_choose if competition.is_draft else _change)(request, competition))


def _choose(request: HttpRequest, competition: Competition) -> Question:
    form = RulesForm(competition.rules, posted(request))
    return Question(
        title=_("Rating settings") if competition.is_rated else _("Format"),
        competition=competition,
        form=form,
        button=_("Save"),
        save=lambda: rules.choose_rules(competition, form.ruleset, actor(request)),
        done=_("The settings have been saved."),
    )


def _change(request: HttpRequest, competition: Competition) -> Question:
    require_open(competition)
    form, ahead = SettingsForm(competition.next_rules, posted(request)), _CheckAhead(request)
    return Question(
        title=_("Rating settings") if competition.is_rated else _("Format"),
        text=_("New settings apply to the whole season, from its first match. You will see who would move first."),
        competition=competition,
        form=form,
        propose=lambda: ahead.check(rules.propose_settings(competition, form.ruleset.settings)),
        button=_("Change the settings"),
        save=lambda: rules.change_settings(competition, form.ruleset.settings, actor(request), ahead.checked),
        done=_("The new settings will appear together with their numbers."),
    )


@page(Competition, "differing", of_list=True)
def differing(request: HttpRequest) -> HttpResponse:
    """The open competitions, of those named in the query, that differ from their discipline."""
    competitions, disciplines = request.GET.getlist("competition"), request.GET.getlist("discipline")
    chosen = [
        each
        for each in open_competitions(request)
        if str(each.pk) in competitions or str(each.discipline_id) in disciplines
    ]
    return render_page(request, "core/admin/differing.html", _("Propagate"), differing=differences_of(chosen))


def open_competitions(request: HttpRequest) -> QuerySet[Competition]:
    return (
        running_competitions(request.user)
        .select_related("discipline", "owed")
        .prefetch_related("discipline__outcome_types")
    )


def differences_of(competitions: Iterable[Competition]) -> list[tuple[Competition, list[tuple[str, str, str]]]]:
    found = [(each, rules.discipline_differences(each)) for each in competitions]
    return [(each, list(map(difference_label, differences))) for each, differences in found if differences]


@page(Competition, "propagate")
def propagate(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_open(competition)
    names = {"name": competition, "discipline": competition.discipline}
    if not rules.discipline_differences(competition):
        raise Refused(_("%(name)s already follows %(discipline)s.") % names)
    ahead = _CheckAhead(request)
    question = Question(
        title=_("Propagate %(discipline)s to %(name)s") % names,
        text=_(
            "Propagating copies the changed rules of this game or sport to the competition. The whole season is then "
            "worked out again, and the new rules and numbers appear at the same moment."
        ),
        competition=competition,
        propose=lambda: ahead.check(rules.propose_propagation(competition)),
        button=_("Propagate"),
        save=lambda: rules.propagate(competition, actor(request), ahead.checked),
        done=_("The new rules will appear together with their numbers."),
    )
    return ask(request, question)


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
        template="core/admin/limit_decay.html",
    )
    return ask(request, question)
