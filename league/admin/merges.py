"""Merging duplicates, undoing that, and anonymising. They span competitions, so they are for site administrators."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.contrib import admin, messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.admin.base import LeagueAdmin
from league.admin.pages import actor, found, page, page_url
from league.admin.questions import Question, ask, posted
from league.admin.rehearsals import waits
from league.admin.reviewing import Review, review_of
from league.admin_site import PEOPLE, Link
from league.forms.merging import DuplicateForm
from league.models import Merge, Player, Team
from league.queries.merges import names_like
from league.services import merging
from league.services.anonymising import anonymise_player
from ratings.errors import Refused


@admin.register(Merge)
class MergeAdmin(LeagueAdmin):
    group = PEOPLE
    competition_path = None
    summary = gettext_lazy("Duplicates that were merged. Open one to undo it; to merge two, start from either's page.")
    log_actions = {
        "player.anonymised": gettext_lazy("Anonymised"),
        "player.merged": gettext_lazy("Duplicate merged"),
        "player.unmerged": gettext_lazy("Merge undone"),
    }

    list_display = ["__str__", "at"]
    list_select_related = ["duplicate", "survivor"]
    ordering = ["-pk"]

    def player_links(self, request: HttpRequest, player: Player) -> Iterable[Link]:
        yield Link(_("Merge with a duplicate"), page_url(Merge, "choose", player=player.pk), _("It can be undone."))
        for merge in player.merges.select_related("duplicate").defer("events", "moved", "dropped"):
            yield Link(_("Undo the merge of %(name)s") % {"name": merge.duplicate}, page_url(merge))
        help = _("Erase the name for good, and keep the results.")
        yield Link(_("Anonymise"), page_url(Merge, "anonymise", player=player.pk), help)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect(page_url(found(request, Merge, object_id), "undo"))


@page(Merge, "choose", of_list=True)
def choose(request: HttpRequest) -> HttpResponse:
    player = _player(request, "player")
    form = DuplicateForm(player, posted(request))
    if form.is_valid():
        return redirect(page_url(Merge, "confirm", duplicate=player.pk, survivor=form.cleaned_data["other"].pk))
    question = Question(
        title=_("Merge %(name)s with a duplicate") % {"name": player},
        form=form,
        button=_("See who would move"),
        save=lambda: None,
        back=_page_of(player),
        context={"names_source": page_url(Merge, "names", player=player.pk)},
        template="admin/league/merge.html",
    )
    return ask(request, question)


@page(Merge, "names", of_list=True)
def names(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"names": names_like(request.GET.get("q", ""), _player(request, "player"))})


@page(Merge, "confirm", of_list=True)
@waits
def confirm(request: HttpRequest) -> HttpResponse:
    """Other pages can link here with the ids `duplicate` and `survivor`."""
    duplicate, survivor = _player(request, "duplicate"), _player(request, "survivor")
    both = {"duplicate": duplicate, "survivor": survivor}
    question = Question(
        title=_("Merge %(duplicate)s into %(survivor)s") % both,
        text=_("%(survivor)s takes over every result, and “%(duplicate)s” stays as an alias. You can undo this.")
        % both,
        button=_("Merge"),
        save=lambda: merging.merge_players(duplicate, survivor, actor(request)),
        done=_("%(duplicate)s has been merged into %(survivor)s.") % both,
        back=_page_of(survivor),
        template="admin/league/merge.html",
    )
    if duplicate.user:
        text = _("%(text)s The account %(account)s will play as %(survivor)s.")
        question.text = text % {"text": question.text, "account": duplicate.user, "survivor": survivor}
    if request.method != "POST":
        swapped = page_url(Merge, "confirm", duplicate=survivor.pk, survivor=duplicate.pk)
        question.context = {
            "seasons": _reviews(request, merging.propose_merge(duplicate, survivor)),
            "swap": Link(_("Keep the name %(duplicate)s instead") % both, swapped),
        }
    return ask(request, question)


@page(Merge, "undo")
@waits
def undo(request: HttpRequest, merge: Merge) -> HttpResponse:
    both = {"duplicate": merge.duplicate, "survivor": merge.survivor}
    question = Question(
        title=_("Undo the merge of %(duplicate)s into %(survivor)s") % both,
        text=_("%(duplicate)s gets back what the merge took. Outside a draw, newer matches stay with %(survivor)s.")
        % both,
        button=_("Undo the merge"),
        save=lambda: merging.unmerge_players(merge, actor(request)),
        done=_("%(duplicate)s and %(survivor)s are separate again.") % both,
        back=_page_of(merge.survivor),
        template="admin/league/merge.html",
    )
    try:
        if request.method != "POST":
            question.context = {"seasons": _reviews(request, merging.propose_unmerge(merge))}
        return ask(request, question)
    except Refused as refusal:
        # The merge's own page, where a refusal usually goes, would lead straight back here.
        messages.error(request, str(refusal))
        return redirect(question.back)


@page(Merge, "anonymise", of_list=True)
def anonymise(request: HttpRequest) -> HttpResponse:
    player = _player(request, "player")
    question = Question(
        title=_("Anonymise %(name)s") % {"name": player},
        text=_(
            "This erases the name, its aliases, the link to an account and any external ids, and takes those names out "
            "of reasons and job reports. Results and ratings stay as they are. It cannot be undone, and nor can "
            "earlier merges afterwards. The account itself, and backups already made, are for you to delete."
        ),
        button=_("Anonymise for good"),
        destructive=True,
        save=lambda: anonymise_player(player, actor(request)),
        done=_("The name has been erased."),
        back=_page_of(player),
    )
    return ask(request, question)


def _player(request: HttpRequest, parameter: str) -> Player:
    try:
        return Player.objects.get(pk=int(request.GET.get(parameter, "")))
    except (Player.DoesNotExist, ValueError):
        raise Http404 from None


def _page_of(player: Player) -> str:
    return page_url((Team if player.is_team else Player)(pk=player.alias_of_id or player.pk))


def _reviews(request: HttpRequest, seasons: Sequence[merging.Handover]) -> list[tuple[merging.Handover, Review | None]]:
    return [(each, review_of(request, each.proposal()) if each.competition.is_open else None) for each in seasons]
