"""The page behind the join link. It shows the competition's name and the visitor's own entries, and nobody else's."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from league.accounts.queries import IN_SESSION
from league.core.models import Competition
from league.core.queries.permissions import player_of
from league.core.views.access import DeviceCookie, visible_to
from league.infra.db.reads import snapshot
from league.infra.rate_limits import Limit, TooOften
from league.infra.text import is_id
from league.sign_ups.forms import JoinForm
from league.sign_ups.models import Entry, SignUp
from league.sign_ups.queries import Sheet, Visitor
from league.sign_ups.services import joining
from ratings.errors import Refused

DEVICE_COOKIE = "entrant"
REMEMBERED_FOR = timedelta(days=365)
# Refused forms count too, so that the link cannot be used to try name after name against the roster.
FORMS_SENT = Limit("sign-up forms", 600, 10 * 60)

form_page = require_http_methods(["GET", "HEAD", "POST"])


@form_page
@never_cache
def join_link(request: HttpRequest, token: str) -> HttpResponse:
    if sign_up := SignUp.objects.filter(token=token).select_related("competition").first():
        return _serve(request, sign_up, token)
    theirs = _visitor(request).entries().filter(state__in=Entry.LIVE).values("competition")
    running = Competition.objects.filter(pk__in=theirs).exclude(status=Competition.Status.FINISHED)
    return render(request, "sign_ups/link_gone.html", {"competitions": running.order_by("-pk")}, status=404)


@form_page
@never_cache
def own_entries(request: HttpRequest, slug: str) -> HttpResponse:
    """Those who have signed up can come back here without the link, which may have been replaced."""
    theirs = _visitor(request).entries().exclude(state=Entry.State.REMOVED).values("competition")
    found = SignUp.objects.filter(competition__slug=slug, competition__in=theirs).select_related("competition").first()
    if found is None:
        raise Http404
    return _serve(request, found, "")


def _visitor(request: HttpRequest, cookie: DeviceCookie | None = None) -> Visitor:
    cookie = cookie or DeviceCookie(request, DEVICE_COOKIE)
    return Visitor(request.user if isinstance(request.user, User) else None, cookie.device)


def _serve(request: HttpRequest, sign_up: SignUp, token: str) -> HttpResponse:
    """The cookie is set before the form is sent, so that a double tap is recognised as one person's."""
    cookie = DeviceCookie(request, DEVICE_COOKIE)
    visitor = _visitor(request, cookie)
    if request.method == "POST" and "entry" in request.POST:
        response = _change_entry(request, sign_up.competition, visitor)
    else:
        response = _join_or_show(request, sign_up, token, visitor)
    cookie.set_on(response, REMEMBERED_FOR)
    return response


def _join_or_show(request: HttpRequest, sign_up: SignUp, token: str, visitor: Visitor) -> HttpResponse:
    with snapshot():
        sheet = Sheet(sign_up)
    own = None if sheet.names_teams else player_of(request.user)
    data = request.POST if request.method == "POST" else None
    form = JoinForm(sheet, own, data, is_signed_in=bool(visitor.user))
    context: dict[str, Any] = {"form": form, "own": own, "token": token}
    status = 200
    if form.is_valid():
        claims = request.POST.getlist("claims") if "_claim" in request.POST else []
        try:
            FORMS_SENT.spend(sign_up.pk)
            email = form.cleaned_data.get("email", "")
            joining.join(sheet.competition, visitor, token, form.names, claims=claims, email=email)
        except joining.NameTaken as taken:
            context["taken"] = taken
        except Refused as refusal:
            form.add_error(None, str(refusal))
            status = 429 if isinstance(refusal, TooOften) else 200
        else:
            return redirect(request.path)
    return render(request, "sign_ups/join.html", context | _facts(request, sheet, visitor), status=status)


def _facts(request: HttpRequest, sheet: Sheet, visitor: Visitor) -> dict[str, Any]:
    parties = sheet.parties_of(visitor)
    live = [entry for party in parties if party.is_live for entry in party.entries if visitor.owns(entry)]
    offers = {entry.pk for entry in live if joining.offers_account(sheet, entry, visitor)}
    return {
        "sheet": sheet,
        "competition": sheet.competition,
        "parties": [(party, next((each for each in party.entries if each.pk in offers), None)) for party in parties],
        "has_joined": any(visitor.sent(each) or not each.is_claim for each in live),
        "obstacle": sheet.obstacle_to_joining(),
        "can_see": visible_to(request).filter(pk=sheet.competition.pk).exists(),
    }


def _change_entry(request: HttpRequest, competition: Competition, visitor: Visitor) -> HttpResponse:
    sent = request.POST.get("entry", "")
    pk = int(sent) if is_id(sent) else 0
    try:
        FORMS_SENT.spend(f"{competition.pk}:{visitor.device}")
        if "_account" in request.POST:
            request.session[IN_SESSION] = joining.invite_sender(competition, pk, visitor).token_hash
            return redirect("invitation" if visitor.user else "account_signup")
        if "_withdraw" in request.POST:
            joining.withdraw(competition, pk, visitor, visitor.user)
        elif "_here" in request.POST or "_not_here" in request.POST:
            joining.check_in(competition, pk, visitor, visitor.user, is_here="_here" in request.POST)
    except Refused as refusal:
        messages.error(request, " ".join([str(refusal), _("Nothing was changed.")]))
    return redirect(request.path)


urlpatterns = [
    path("join/<slug:token>/", join_link, name="join-link"),
    path("competitions/<slug:slug>/sign-up/", own_entries, name="sign-up"),
]
