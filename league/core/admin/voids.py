"""Voiding matches, and restoring them."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.core.admin.long_requests import leave_to_worker
from league.core.admin.matches import MOST_LISTED, searched
from league.core.admin.pages import actor, found, page, page_url
from league.core.admin.previews import match_lines
from league.core.admin.questions import Question, ask, posted
from league.core.forms.fields import ReasonForm
from league.core.models import Competition, Match
from league.core.queries.links import shown_sources
from league.core.queries.match_search import MOST_AT_ONCE, voided_together, with_results
from league.core.queries.permissions import managed_competitions
from league.core.services.voids import propose_restore, propose_void, restore_matches, void_matches
from league.infra.text import is_id
from ratings.errors import Refused


@page(Competition, "void")
def void(request: HttpRequest, competition: Competition) -> HttpResponse:
    if not (ids := _chosen(request, competition, void=False)):
        messages.warning(request, _("Tick the matches that you want to void."))
        return redirect(_list_of(competition))
    if source := _source_of(request, competition, ids):
        return redirect(page_url(source, "void", match=ids))
    leave_to_worker(request, len(ids))
    if competition.ruleset.engine.voids_by_reversal:
        text = _("Each side gets back exactly what the match changed. Later matches keep their changes.")
    else:
        text = _("A void match stays visible, but it is as if it had never been played.")
    form, count = ReasonForm(posted(request)), {"count": len(ids)}
    question = Question(
        title=ngettext("Void %(count)s match", "Void %(count)s matches", len(ids)) % count,
        text=text + " " + _("You can restore it later."),
        form=form,
        propose=lambda: propose_void(competition, ids),
        button=ngettext("Void this match", "Void these matches", len(ids)),
        destructive=True,
        save=lambda: void_matches(competition, ids, actor(request), form.cleaned_data["reason"]),
        done=ngettext("%(count)s match has been voided.", "%(count)s matches have been voided.", len(ids)) % count,
        then=lambda _nothing: page_url(Match, "changelist", competition=competition.pk, voided=ids[0]),
        **_listing(competition, ids),
    )
    return ask(request, question)


@page(Competition, "restore")
def restore(request: HttpRequest, competition: Competition) -> HttpResponse:
    """With `batch`, that match and those that were voided together with it."""
    if "batch" in request.GET:
        match = found(request, Match, request.GET["batch"])
        ids = voided_together(match) or [match.pk]
    elif not (ids := _chosen(request, competition, void=True)):
        messages.warning(request, _("Tick the void matches that you want to restore."))
        return redirect(_list_of(competition))
    if source := _source_of(request, competition, ids):
        return redirect(page_url(source, "restore", void=ids))
    leave_to_worker(request, len(ids))
    if competition.is_rated:
        # A queue's match that was never played cannot come back, and must not hold up the rest.
        ids = with_results(ids) or ids
    form, count = ReasonForm(posted(request)), {"count": len(ids)}
    question = Question(
        title=ngettext("Restore %(count)s match", "Restore %(count)s matches", len(ids)) % count,
        text=_(
            "A restored match counts as if it had never been voided. "
            "One that was waiting to be confirmed goes back to waiting."
        ),
        form=form,
        propose=lambda: propose_restore(competition, ids),
        button=ngettext("Restore this match", "Restore these matches", len(ids)),
        save=lambda: restore_matches(competition, ids, actor(request), form.cleaned_data["reason"]),
        done=ngettext("%(count)s match has been restored.", "%(count)s matches have been restored.", len(ids)) % count,
        **_listing(competition, ids),
    )
    return ask(request, question)


def _chosen(request: HttpRequest, competition: Competition, *, void: bool) -> list[int]:
    """The matches ticked in the list or, with `all`, every one that its filters find."""
    if "all" in request.GET and (search := searched(request, competition)[1]):
        return search.ids(MOST_AT_ONCE + 1, void=void)
    return sorted({int(pk) for pk in request.GET.getlist("void" if void else "match") if is_id(pk)})


def _source_of(request: HttpRequest, ladder: Competition, ids: Sequence[int]) -> Competition | None:
    """The competition that counts for the ladder, if the matches were ticked there but belong to it."""
    if not (sources := shown_sources(ladder, managed_competitions(request.user))):
        return None
    owners = set(Match.objects.filter(pk__in=ids[:MOST_AT_ONCE]).values_list("competition", flat=True))
    if len(owners) > 1 and owners & sources.keys():
        raise Refused(_("These matches belong to different competitions. Tick those of one competition at a time."))
    return next((sources[pk] for pk in owners if pk in sources), None)


def _listing(competition: Competition, ids: Sequence[int]) -> dict[str, Any]:
    listed = Match.objects.filter(competition=competition, pk__in=ids[:MOST_LISTED]).order_by("-at", "-pk")
    return {
        "competition": competition,
        "back": _list_of(competition),
        "template": "core/admin/listed_matches.html",
        "context": {"lines": match_lines(competition, list(listed)), "more": len(ids[MOST_LISTED:])},
    }


def _list_of(competition: Competition) -> str:
    return page_url(Match, "changelist", competition=competition.pk)
