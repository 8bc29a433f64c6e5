"""A competition's options and its view link. Neither changes a rating."""

from copy import copy
from typing import Any

from django.forms import modelform_factory
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from league.admin.pages import actor, page, page_url, site
from league.admin.questions import Question, ask, posted
from league.admin_site import Options
from league.forms.competitions import OptionsForm, option_field
from league.models import Competition
from league.queries.access import managed_competitions
from league.queries.organising import known_disciplines
from league.services.competitions import (
    FIXED_AT_OPENING,
    FREE_AFTER_FINISHING,
    PEOPLE,
    change_options,
    replace_view_link,
)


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
    question = Question(
        title=_("Name, dates and access"),
        competition=competition,
        form=form,
        button=_("Save"),
        save=lambda: change_options(competition, form.changes(), actor(request)),
        done=_("The options have been saved."),
    )
    return ask(request, question)


def _sections(request: HttpRequest, competition: Competition) -> list[Options]:
    """The options that this user can change at this stage of its life."""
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
    question = Question(
        title=_("Share it"),
        text=_("Whoever has the link can see this season and those that follow it, even if they are private."),
        competition=competition,
        button=_("Replace the link"),
        destructive=True,
        save=lambda: replace_view_link(competition, actor(request)),
        done=_("This is the new link. The old one no longer works."),
        then=lambda _nothing: page_url(competition, "view_link"),
        template="admin/league/view_link.html",
    )
    return ask(request, question)
