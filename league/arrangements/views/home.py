"""My matches, with its settings and its calendar."""

from collections.abc import Callable
from typing import cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from league.accounts.views.sign_in import home_page_of
from league.arrangements.forms import PreferencesForm
from league.arrangements.queries import people
from league.arrangements.queries.calendars import opt_out_secret, own_calendar, own_calendar_secret
from league.arrangements.services.reminders import replace_own_calendar, set_reminders
from league.arrangements.services.times import share_contact
from league.core.forms.staleness import overtaken, stamp
from league.core.queries.pages import header_of
from league.core.queries.permissions import selves_of, visible_competitions
from league.core.views.access import page
from league.infra import outbox
from league.tournaments.views.calendar import ICALENDAR, Feed, replace_secret
from ratings.errors import Refused

MOST_LISTED = 20


@home_page_of.register
def land_on_my_matches(user: User) -> str | None:
    return reverse("my-matches") if header_of(user)["has_fixtures"] else None


@login_required
@page
def my_matches(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    agenda, secret = people.agenda_of(user), own_calendar_secret(user)
    to_pick = [each for each in agenda.plans if each.next_step == "pick"]
    rest = [each for each in agenda.plans if each.next_step != "pick"]
    shown = rest if "all" in request.GET else rest[:MOST_LISTED]
    context = {
        "errands": agenda.errands,
        "to_pick": to_pick,
        "plans": shown,
        "left_out": len(rest) - len(shown),
        "places": list(map(people.Place, people.playing_in(agenda.selves, visible_competitions(user)))),
        "feed": Feed(reverse("my-calendar", args=[user.pk, secret]), secret),
    }
    return render(request, "arrangements/my_matches.html", context)


@login_required
@page
def places(request: HttpRequest) -> HttpResponse:
    """A table may have to be worked out for each, so the page asks for these once it has loaded."""
    selves = selves_of(request.user)
    found = [people.place_in(each, selves) for each in people.playing_in(selves, visible_competitions(request.user))]
    return render(request, "arrangements/parts/places.html", {"places": found})


@never_cache
@sensitive_post_parameters()
@login_required
def preferences(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    initial: dict[str, object] = {"reminders": people.preferences_of(user).wants_reminders}
    if contact := people.own_contact(user):
        initial |= {"phone": contact.phone, "email": contact.email}
    form = PreferencesForm(request.POST if request.method == "POST" else None, initial=initial, label_suffix="")
    if outdated := overtaken(request.POST, {}, form):
        messages.warning(request, outdated.message)
        form = PreferencesForm(outdated.data, initial=initial, label_suffix="")
    elif form.is_valid():
        try:
            with transaction.atomic():
                share_contact(user, form.cleaned_data["phone"], form.cleaned_data["email"])
                set_reminders(user, wanted=form.cleaned_data["reminders"])
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("Your choices have been saved."))
            return redirect("my-matches")
    reach = {"is_reached": outbox.reaches(user), "sends_email": bool(settings.EMAIL_URL)}
    context = {"form": form, "shown": stamp({}, form), **reach}
    return render(request, "arrangements/preferences.html", context)


@page
def calendar(request: HttpRequest, user: int, secret: str) -> HttpResponse:
    return HttpResponse(own_calendar(_owner(user, secret, own_calendar_secret)), ICALENDAR)


@login_required
@require_POST
def replace_address(request: HttpRequest) -> HttpResponse:
    replace_secret(request, replace_own_calendar)
    return redirect(reverse("my-matches", fragment="calendar"))


# The secret is the proof, and the link is often opened in a mail app that keeps no cookies.
@csrf_exempt
@never_cache
def stop_reminders(request: HttpRequest, user: int, secret: str) -> HttpResponse:
    """It takes a press of a button, because mail scanners follow every link."""
    owner = _owner(user, secret, opt_out_secret)
    if request.method == "POST":
        set_reminders(owner, wanted="resume" in request.POST)
        return redirect(request.path)
    return render(request, "arrangements/stop_reminders.html", {"is_on": people.preferences_of(owner).wants_reminders})


def _owner(pk: int, secret: str, secret_of: Callable[[User], str]) -> User:
    owner = get_object_or_404(User.objects.select_related("preferences"), pk=pk, is_active=True)
    if not constant_time_compare(secret, secret_of(owner)):
        raise Http404
    return owner
