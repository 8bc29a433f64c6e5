"""An organiser's pages for a challenge ladder: its list, its starting order, each entrant and each challenge."""

from collections.abc import Callable, Iterable
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.challenges.forms import ChallengeForm, EntrantForm, NamesForm, OpponentForm
from league.challenges.models import Challenge
from league.challenges.queries import START, CurrentList, Place, is_challenge_ladder
from league.challenges.services import challenges, lists
from league.challenges.services.challenges import Agent
from league.challenges.wording import challenge_in_words, too_late
from league.core.admin.base import CompetitionFilter, LeagueAdmin
from league.core.admin.pages import actor, found, page, page_url, render_page
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import RESULTS, Group, Link, ToDo
from league.core.models import Competition
from league.core.queries.calendar import end_of
from league.core.queries.organisers import known_entrants
from league.core.queries.permissions import managed_competitions
from league.infra.text import is_id
from ratings.errors import Refused

LIST = Group(5, gettext_lazy("The list"))
CHANGES_PER_PAGE = 20


@admin.register(Challenge)
class ChallengeAdmin(LeagueAdmin):
    group = RESULTS
    summary = gettext_lazy("Every challenge so far, and what became of it.")
    in_menu = False
    log_actions = {
        "challenge.made": gettext_lazy("Challenge made"),
        "challenge.accepted": gettext_lazy("Challenge accepted"),
        "challenge.declined": gettext_lazy("Challenge declined"),
        "challenge.unanswered": gettext_lazy("Challenge not accepted in time"),
        "challenge.unplayed": gettext_lazy("Challenge not played in time"),
        "challenge.lapsed": gettext_lazy("Challenge ran out without a forfeit"),
        "challenge.withdrawn": gettext_lazy("Challenge withdrawn"),
        "challenge.cancelled": gettext_lazy("Challenge cancelled"),
        "challenge.extended": gettext_lazy("Challenge extended"),
        "list.ordered": gettext_lazy("Starting order set"),
        "list.start": gettext_lazy("Added to the starting order"),
        "list.join": gettext_lazy("Joined the list"),
        "list.leave": gettext_lazy("Left the list"),
        "list.place": gettext_lazy("Moved in the list"),
        "list.holiday": gettext_lazy("Holiday started"),
        "list.holiday_ended": gettext_lazy("Holiday ended"),
        "list.taken_back": gettext_lazy("Change to the list taken back"),
    }
    list_display = ["made_at", "challenger", "defender", "state", "due_at"]
    list_filter = [("competition", CompetitionFilter), "state"]
    list_select_related = ["challenger", "defender"]
    ordering = ["-pk"]

    def to_do(self, request: HttpRequest) -> Iterable[ToDo]:
        waiting = Challenge.objects.filter(state=Challenge.State.WAITING, is_excused=True, due_at__isnull=False)
        theirs = waiting.filter(competition__in=managed_competitions(request.user))
        for each in theirs.select_related("challenger", "defender").order_by("due_at"):
            text = _("%(challenger)s has challenged %(defender)s, who has no account to answer with.")
            names = {"challenger": each.challenger, "defender": each.defender}
            yield ToDo(text % names, Link(_("Answer for them"), page_url(each, "decide")))

    def competition_links(self, request: HttpRequest, competition: Competition) -> Iterable[Link]:
        def link(name: str, label: str, help: str) -> Link:
            return Link(label, page_url(competition, name), help, LIST)

        if not is_challenge_ladder(competition):
            return
        if not competition.is_finished:
            yield link("challenge_list", _("Places and challenges"), _("Move or remove someone, or extend a deadline."))
            yield link("add_to_list", _("Add people"), _("They join at the bottom."))
            yield link("starting_order", _("Starting order"), _("The list before anything happened."))
        url = page_url(Challenge, "changelist", competition__id__exact=competition.pk)
        yield Link(_("Challenges so far"), url, self.summary, LIST)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        challenge = found(request, Challenge, object_id)
        if challenge.is_open:
            return redirect(page_url(challenge, "decide"))
        return redirect(challenge.match or page_url(challenge.competition, "challenge_list"))


@page(Competition, "challenge_list")
def challenge_list(request: HttpRequest, competition: Competition) -> HttpResponse:
    lists.require_changeable(competition)
    current_list = CurrentList(competition)
    changes = competition.list_changes.exclude(kind=START).select_related("player").order_by("-at", "-pk")
    return render_page(
        request,
        "challenges/admin/list.html",
        _("Places and challenges"),
        competition=competition,
        challenges=current_list.challenges,
        options=[current_list.options_of(pk) for pk in current_list.places],
        changes=Paginator(changes, CHANGES_PER_PAGE).get_page(request.GET.get("page")),
    )


def _ask(request: HttpRequest, competition: Competition, **details: Any) -> HttpResponse:
    return ask(request, Question(competition=competition, back=page_url(competition, "challenge_list"), **details))


@page(Competition, "starting_order")
def starting_order(request: HttpRequest, competition: Competition) -> HttpResponse:
    lists.require_changeable(competition)
    names = competition.list_changes.filter(kind=START).order_by("pk").values_list("player__name", flat=True)
    form = NamesForm(known_entrants(actor(request), competition), posted(request), dict.fromkeys(names))
    has_begun = lists.has_begun(competition)
    return _ask(
        request,
        competition,
        title=_("Starting order"),
        text=_("This is the list before anything happened. Everything since is worked out again from it.")
        if has_begun
        else _("List the players in the order in which they start. Others can join at the bottom later."),
        form=form,
        propose=(lambda: lists.propose_starting_order(competition, form.cleaned_data["names"])) if has_begun else None,
        button=_("Save the order"),
        save=lambda: lists.set_starting_order(competition, form.cleaned_data["names"], actor(request)),
        done=_("The starting order has been saved."),
    )


@page(Competition, "add_to_list")
def add_to_list(request: HttpRequest, competition: Competition) -> HttpResponse:
    lists.require_changeable(competition)
    form = NamesForm(known_entrants(actor(request), competition), posted(request))
    return _ask(
        request,
        competition,
        title=_("Add people"),
        text=_("They join at the bottom, in this order. Anyone who is in the list already stays where they are."),
        form=form,
        button=_("Add them"),
        save=lambda: lists.add_names(competition, form.cleaned_data["names"], actor(request)),
        done=_("They are in the list."),
    )


def _chosen_row(request: HttpRequest, current_list: CurrentList) -> Place:
    pk = request.GET.get("player", "")
    if not (is_id(pk) and int(pk) in current_list.places):
        raise Refused(_("They are no longer in this list."))
    return current_list.places[int(pk)]


@page(Competition, "list_entrant")
def list_entrant(request: HttpRequest, competition: Competition) -> HttpResponse:
    lists.require_changeable(competition)
    row = _chosen_row(request, CurrentList(competition))
    form, player, agent = EntrantForm(row, posted(request)), row.player, Agent(actor(request))
    chosen = form.cleaned_data if form.is_valid() else {}
    saves: dict[str, Callable[[], None]] = {
        "place": lambda: lists.set_place(competition, player, chosen["place"], agent.user),
        "leave": lambda: lists.leave_list(competition, player, agent),
        "holiday": lambda: lists.start_holiday(competition, player, chosen["holiday"], agent),
        "back": lambda: lists.end_holiday(competition, player, agent),
    }
    proposals = {
        "place": lambda: lists.propose_place(competition, player, chosen["place"]),
        "leave": lambda: lists.propose_leaving(competition, player),
    }
    return _ask(
        request,
        competition,
        title=f"{row.rank}. {player}",
        text=_("Removing someone cancels their open challenge. Their results stay."),
        form=form,
        once=True,
        propose=proposals.get(chosen.get("action", "")),
        button=_("Save"),
        save=lambda: saves[chosen["action"]](),
        done=_("The list has been changed."),
    )


@page(Competition, "make_challenge")
def make_challenge(request: HttpRequest, competition: Competition) -> HttpResponse:
    lists.require_changeable(competition)
    current_list = CurrentList(competition)
    player = _chosen_row(request, current_list).player
    if challenge := current_list.busy.get(player.pk):
        raise Refused(challenge_in_words(challenge))
    form = OpponentForm(current_list, player, posted(request))
    return _ask(
        request,
        competition,
        title=_("Make a challenge for %(name)s") % {"name": player},
        form=form,
        button=_("Make the challenge"),
        save=lambda: challenges.make_challenge(
            competition, player, current_list.places[form.cleaned_data["opponent"]].player, Agent(actor(request))
        ),
        done=_("The challenge has been made."),
    )


@page(Challenge, "decide")
def decide(request: HttpRequest, challenge: Challenge) -> HttpResponse:
    if not challenge.is_open:
        raise Refused(too_late(challenge))
    form, user = ChallengeForm(challenge, posted(request)), actor(request)
    saves = {
        "extend": lambda: challenges.extend_challenge(challenge, end_of(form.cleaned_data["extend"]), user),
        "cancel": lambda: challenges.cancel_challenge(challenge, user),
        "accept": lambda: challenges.accept_challenge(challenge, Agent(user)),
        "decline": lambda: challenges.decline_challenge(challenge, Agent(user)),
    }
    deadline = date_format(localtime(challenge.due_at), "DATETIME_FORMAT")
    return _ask(
        request,
        challenge.competition,
        title=str(challenge),
        text=" ".join([challenge_in_words(challenge), _("The deadline is %(when)s.") % {"when": deadline}]),
        form=form,
        shown={_("Status"): challenge.get_state_display()},
        once=True,
        button=_("Save"),
        save=lambda: saves[form.cleaned_data["action"]](),
        done=_("The challenge has been changed."),
    )


@page(Competition, "take_back_list_change")
def take_back_list_change(request: HttpRequest, competition: Competition) -> HttpResponse:
    pk = request.GET.get("change", "")
    if (change := competition.list_changes.filter(pk=pk).first() if is_id(pk) else None) is None:
        raise Refused(_("That has been taken back already."))
    return _ask(
        request,
        competition,
        title=_("Take back a change"),
        text=f"{change}, {date_format(localtime(change.at))}.",
        propose=lambda: lists.propose_taking_back(change),
        button=_("Take it back"),
        save=lambda: lists.take_back(change, actor(request)),
        done=_("The change has been taken back."),
    )
