"""Choosing the ladder that a league or knockout counts for."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from league.core.admin.pages import actor, page
from league.core.admin.questions import Question, ask, posted
from league.core.forms.competitions import ladder_field
from league.core.models import Competition
from league.core.queries.links import ladder_of
from league.core.queries.organisers import running_ladders
from league.core.queries.permissions import managed_competitions
from league.core.services.links import check_counts_for, propose_counts_for, set_counts_for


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
        save=lambda: set_counts_for(competition, chosen(), user),
        done=_("The choice of ladder has been saved."),
    )
    return ask(request, question)
