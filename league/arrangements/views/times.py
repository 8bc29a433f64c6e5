"""The page where the players of one match agree its time. It is the only one that shows contact details."""

from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from league.arrangements.forms import AnswerForm, ProposalForm
from league.arrangements.queries.people import opponents_contacts, own_contact, people_in, running
from league.arrangements.queries.plans import Plan, plan_of, plans_of
from league.arrangements.services import times
from league.core.models import Match, Player
from league.core.queries.permissions import selves_of, visible_competitions
from ratings.errors import Refused


@never_cache
@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def arrange(request: HttpRequest, pk: int) -> HttpResponse:
    user = cast(User, request.user)
    plan = _own_plan(user, pk)
    form = ProposalForm(plan, request.POST if "propose" in request.POST else None)
    if request.method == "POST":
        try:
            if done := _answer(request, plan, form):
                messages.success(request, done)
                return redirect("arrange", pk)
        except Refused as refusal:
            messages.error(request, str(refusal))
            if not form.is_bound:
                return redirect("arrange", pk)
        # What was typed stays, beside whatever has changed.
        plan = _own_plan(user, pk)
    if not plan.is_waiting:
        return redirect(plan.match)
    plan.others = plans_of(plan.selves, running(visible_competitions(user)))
    opponents = people_in([each.pk for each in plan.opponents]).values()
    context = {
        "plan": plan,
        "form": form,
        "contacts": opponents_contacts(plan),
        "shares": own_contact(user) is not None,
        "can_be_answered": any(person.user_id for people in opponents for person in people),
    }
    return render(request, "arrangements/arrange.html", context)


def _own_plan(user: User, pk: int) -> Plan:
    match = Match.objects.filter(pk=pk, competition__in=visible_competitions(user)).first()
    if plan := match and plan_of(match, selves_of(user)):
        return plan
    raise Http404


def _answer(request: HttpRequest, plan: Plan, proposal: ProposalForm) -> str:
    """Do what the button asks, and say so. Nothing is said if the form has errors."""
    answer, user, match = AnswerForm(request.POST), cast(User, request.user), plan.match
    if not answer.is_valid():
        raise Refused(_("That form was incomplete, so nothing has been saved."))
    player, version = Player.objects.get(pk=next(iter(plan.selves))), answer.cleaned_data["version"]
    if proposal.is_bound:
        times.require_arrangeable(plan)
        if not proposal.is_valid():
            return ""
        times.propose_times(match, player, proposal.times, proposal.cleaned_data["place"], version)
        return _("Your times have been proposed.")
    if moment := answer.cleaned_data["pick"]:
        times.pick_time(match, player, moment, user, version)
        return _("The time is agreed.")
    if "call_off" in request.POST:
        times.call_off(match, player, user, version)
        return _("The time has been called off. The match is still to be played.")
    if "drop" in request.POST:
        times.drop_proposal(match, player, version)
        return _("Those times are no longer proposed.")
    raise Refused(_("That form was incomplete, so nothing has been saved."))
