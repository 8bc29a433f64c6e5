"""A competition's options, its view link, and the ladder that it counts for."""

from copy import copy
from dataclasses import replace
from typing import Any

from django import forms
from django.forms import modelform_factory
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from league.core.admin.long_requests import leave_to_worker
from league.core.admin.pages import actor, page, page_url, site
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import Options
from league.core.admin.starting_ratings import changed_starts, checked_carry_source
from league.core.forms.competitions import OptionsForm, ladder_field, option_field
from league.core.models import Competition, Event
from league.core.queries.links import ladder_of, relinks_into
from league.core.queries.organisers import known_disciplines, running_ladders
from league.core.queries.permissions import managed_competitions, opened_by, run_of
from league.core.queries.previews import Change
from league.core.services.competitions import FIXED_AT_OPENING, FREE_AFTER_FINISHING, PEOPLE, change_options
from league.core.services.links import (
    check_counts_for,
    first_links,
    matches_to_relink,
    propose_counts_for,
    set_counts_for,
)
from league.core.services.starting_ratings import Changes, changes_from_options, propose_starting_ratings
from league.core.services.view_links import replace_view_link, require_trusted_with_link
from ratings.errors import Refused


@page(Competition, "options")
def options(request: HttpRequest, competition: Competition) -> HttpResponse:
    sections = _sections(request, competition)

    def form_field(field: Any, **kwargs: Any) -> Any:
        if field.name in PEOPLE:
            people = site.get_model_admin(Competition).formfield_for_manytomany(field, request)
            assert people
            people.help_text = _("They can run it here.") if field.name == "organisers" else _("They can see it.")
            return people
        if field.name == "discipline":
            kwargs["queryset"] = known_disciplines(actor(request))
        if field.name == "carry_source":
            finished = managed_competitions(request.user).filter(status=Competition.Status.FINISHED)
            kwargs["queryset"] = finished | Competition.objects.filter(pk=competition.carry_source_id or 0)
        return option_field(field, **kwargs)

    fields = [name for section in sections for name in section.fields]
    form_class = modelform_factory(Competition, OptionsForm, fields, formfield_callback=form_field)
    form: Any = form_class(posted(request), instance=copy(competition))
    form.fieldsets = [
        (each.title, {"fields": each.fields, "classes": ["collapse"] if each.title else []}) for each in sections
    ]
    starts, links = _new_starts(request, form), _new_links(request, form)

    def propose() -> Change:
        change = Change(competition) if starts is None else propose_starting_ratings(competition, starts)
        return replace(change, events=links)

    question = Question(
        title=_("Name, dates and access"),
        competition=competition,
        form=form,
        propose=propose if links or starts is not None else None,
        button=_("Save"),
        save=lambda: change_options(competition, form.changes(), actor(request)),
        done=_("The options have been saved."),
        rows=len(starts or ()),
        template="core/admin/new_starts.html",
        context={} if starts is None else changed_starts(competition, starts),
    )
    return ask(request, question)


def _new_starts(request: HttpRequest, form: OptionsForm) -> Changes | None:
    """How the submitted options would change the ratings that an open season carried over."""
    if not form.is_valid():
        return None
    try:
        starts = changes_from_options(form.instance, form.changed_data)
        if starts is not None and form.instance.carries_over:
            checked_carry_source(request, form.instance)
    except Refused as refusal:
        form.add_error(None, str(refusal))
        return None
    return starts


def _new_links(request: HttpRequest, form: OptionsForm) -> list[Event]:
    """How a ladder's new dates would change which matches of other competitions count for it."""
    season = form.instance
    has_new_dates = form.is_valid() and {"starts_on", "ends_on"}.intersection(form.changed_data)
    if not (has_new_dates and season.is_rated):
        return []
    leave_to_worker(request, matches_to_relink(season))
    return [link for _was, link in relinks_into(season)]


def _sections(request: HttpRequest, competition: Competition) -> list[Options]:
    """The options that this user may change, given whether the competition is a draft, open or finished."""
    editable = [field.name for field in (*Competition._meta.fields, *Competition._meta.many_to_many) if field.editable]
    declared = [options for each in site.contributors(request) for options in each.competition_options]
    placed = {"id", *(name for options in declared for name in options.fields)}
    declared.append(Options(_("More options"), [name for name in editable if name not in placed]))

    offered = set(FREE_AFTER_FINISHING if competition.is_finished else editable)
    if competition.is_open:
        offered -= FIXED_AT_OPENING
    # One is chosen together with the rules, and the other has a page that says what follows from it.
    offered -= {"mode", "fair_play"}
    if not competition.is_rated:
        offered.discard("inactive_days")
    elif not competition.ruleset.engine.can_carry_over and not competition.carry_over:
        offered -= {"carry_over", "carry_source", "soft_reset"}
    if not actor(request).is_superuser:
        offered -= PEOPLE
    sections = [
        each._replace(fields=[name for name in each.fields if name in offered])
        for each in sorted(declared, key=lambda each: bool(each.title))
        if not each.modes or competition.mode in each.modes
    ]
    return [each for each in sections if each.fields]


@page(Competition, "view_link")
def view_link(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_trusted_with_link(competition, actor(request))
    opened = Competition.objects.filter(opened_by([competition.view_token])).order_by("pk")
    run = Competition.objects.filter(pk__in=run_of(competition, managed_competitions(request.user)))
    question = Question(
        title=_("Share it"),
        text=_("One link opens every season and its play-offs, even if they are private, and those still to come."),
        competition=competition,
        button=_("Replace the link"),
        destructive=True,
        shown={_("Link"): competition.view_link},
        save=lambda: replace_view_link(competition, actor(request)),
        done=_("This is the new link. The old one no longer works."),
        then=lambda _nothing: page_url(competition, "view_link"),
        template="core/admin/view_link.html",
        context={"opened": opened, "apart": run.exclude(pk__in=opened).order_by("pk")},
    )
    return ask(request, question)


@page(Competition, "counts_for")
def counts_for(request: HttpRequest, competition: Competition) -> HttpResponse:
    user = actor(request)
    check_counts_for(competition, None, user)
    # The form names the season that is running. Leaving that as it is keeps the earlier seasons too.
    shown = ladder_of(competition) or competition.counts_for
    form = forms.Form(posted(request), initial={"counts_for": shown and shown.pk})
    current = managed_competitions(user).filter(pk=shown.pk if shown else 0)
    form.fields["counts_for"] = ladder_field(running_ladders(user) | current)

    def chosen() -> Competition | None:
        ladder: Competition | None = form.cleaned_data["counts_for"]
        return competition.counts_for if ladder == shown else ladder

    if form.is_valid():
        leave_to_worker(request, competition.match_count)
    ready = first_links(competition, chosen()) if form.is_valid() and "_save" in request.POST else None
    question = Question(
        title=_("Count for a ladder"),
        text=_(
            "Every result here, past and future, then moves that ladder's ratings too, and those of its later "
            "seasons. Forfeits move nobody. A season of the ladder that is finished stays as it is."
        ),
        competition=competition,
        form=form,
        propose=lambda: propose_counts_for(competition, chosen(), user),
        button=_("Save"),
        save=lambda: set_counts_for(competition, chosen(), user, ready),
        done=_("The choice of ladder has been saved."),
    )
    return ask(request, question)
