"""Merging duplicates, undoing that, and anonymising. They span competitions, so they are for site administrators."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from django.contrib import admin, messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from league.core.admin.base import LeagueAdmin
from league.core.admin.long_requests import leave_to_worker
from league.core.admin.pages import actor, found, page, page_url
from league.core.admin.preview_jobs import waits
from league.core.admin.previews import PreviewPanel, panel_for
from league.core.admin.questions import Question, ask, posted
from league.core.admin.site import PEOPLE, REFUSAL, Link
from league.core.models import Player, Team
from league.core.rules.names import tidy_name
from league.infra.text import hashed
from league.merging.forms import AnonymisingForm, DuplicateForm
from league.merging.models import Merge
from league.merging.queries import names_like
from league.merging.services import merges
from league.merging.services.anonymity import anonymise_player, anonymous_name, propose_anonymising
from league.merging.services.seasons import Handover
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
    question = Question(
        title=_("Merge %(name)s with a duplicate") % {"name": player},
        form=form,
        button=_("See who would move"),
        save=lambda: merges.check_merge(player, form.cleaned_data["other"]),
        then=lambda _none: page_url(Merge, "confirm", duplicate=player.pk, survivor=form.cleaned_data["other"].pk),
        back=_page_of(player),
        context={"names_source": page_url(Merge, "names", player=player.pk)},
        template="merging/admin/merge.html",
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
    leave_to_worker(request, duplicate.participations.count())
    both = {"duplicate": duplicate, "survivor": survivor}
    swapped = page_url(Merge, "confirm", duplicate=survivor.pk, survivor=duplicate.pk)
    text = _("%(survivor)s takes over every result, and “%(duplicate)s” stays as an alias. You can undo this.") % both
    if account := merges.moving_account(duplicate, survivor):
        text += " " + _("The account %(account)s will play as %(survivor)s.") % {**both, "account": account}
    return _ask_with_previews(
        request,
        propose=lambda: merges.propose_merge(duplicate, survivor),
        save=lambda revisions: merges.merge_players(duplicate, survivor, actor(request), revisions),
        refused=_page_of(duplicate) if duplicate.alias_of else page_url(Merge, "choose", player=duplicate.pk),
        title=_("Merge %(duplicate)s into %(survivor)s") % both,
        text=text,
        shown={_("Duplicate"): duplicate, _("Name that stays"): survivor, _("Account"): account or ""},
        button=_("Merge"),
        done=_("%(duplicate)s has been merged into %(survivor)s.") % both,
        back=_page_of(survivor),
        context={"swap": Link(_("Keep the name %(duplicate)s instead") % both, swapped)},
    )


@page(Merge, "undo")
@waits
def undo(request: HttpRequest, merge: Merge) -> HttpResponse:
    leave_to_worker(request, len(merge.events))
    both = {"duplicate": merge.duplicate, "survivor": merge.survivor}
    return _ask_with_previews(
        request,
        propose=lambda: merges.propose_unmerge(merge),
        save=lambda revisions: merges.unmerge_players(merge, actor(request), revisions),
        refused=_page_of(merge.survivor),
        title=_("Undo the merge of %(duplicate)s into %(survivor)s") % both,
        text=_("%(duplicate)s gets back what the merge took. Outside a draw, newer matches stay with %(survivor)s.")
        % both,
        button=_("Undo the merge"),
        done=_("%(duplicate)s and %(survivor)s are separate again.") % both,
        back=_page_of(merge.survivor),
    )


@page(Merge, "anonymise", of_list=True)
def anonymise(request: HttpRequest) -> HttpResponse:
    player, typed = _player(request, "player"), request.GET.get("also", "").replace("\x00", "")
    nicknames = [name for each in typed.split(",") if (name := tidy_name(each))]
    try:
        mentions = propose_anonymising(player, nicknames)
    except Refused as refusal:
        return _refuse(request, refusal, _page_of(player))
    account = player.user if player.user != request.user else None
    form = AnonymisingForm(mentions, account, posted(request))

    def save() -> None:
        erase, with_account = form.cleaned_data["erase"], form.cleaned_data.get("with_account", False)
        anonymise_player(player, actor(request), erase, nicknames, with_account=with_account)
        left = sum(each.id not in erase for each in mentions.all)
        if left:
            text = ngettext(
                "%(count)s item was not ticked, and stays as it was.",
                "%(count)s items were not ticked, and stay as they were.",
                left,
            )
            question.done += " " + text % {"count": left}

    question = Question(
        title=_("Anonymise %(name)s") % {"name": player},
        text=_(
            "They become %(anonymous)s. Their names, any external ids and the link to an account are erased. Results "
            "and ratings stay as they are. It cannot be undone, and nor can earlier merges afterwards."
        )
        % {"anonymous": anonymous_name(player)},
        form=form,
        shown={_("Name"): player, _("Pieces of text found"): len(mentions.all)},
        button=_("Anonymise for good"),
        destructive=True,
        save=save,
        done=_("The name has been erased."),
        back=_page_of(player),
        template="merging/admin/anonymise.html",
        context={"player": player, "also": typed},
    )
    return ask(request, question)


def _refuse(request: HttpRequest, refusal: Refused, destination: str) -> HttpResponse:
    """Show a refusal on a page where the user can act on it, instead of the list of merges or a merge's own page."""
    messages.error(request, str(refusal))
    return redirect(destination)


def _player(request: HttpRequest, parameter: str) -> Player:
    try:
        return Player.objects.get(pk=int(request.GET.get(parameter, "")))
    except (Player.DoesNotExist, ValueError):
        raise Http404 from None


def _page_of(player: Player) -> str:
    return page_url((Team if player.is_team else Player)(pk=player.alias_of_id or player.pk))


def _ask_with_previews(
    request: HttpRequest,
    propose: Callable[[], Sequence[Handover]],
    save: Callable[[Mapping[int, int] | None], object],
    refused: str,
    **details: Any,
) -> HttpResponse:
    """A question with a preview for each season, which saves only if the request confirms those very numbers."""
    try:
        seasons = [
            (each, panel_for(request, each.change()) if each.competition.is_open else None) for each in propose()
        ]
        numbers = hashed(repr([_figures(*each) for each in seasons]))
        revisions = {each.competition.pk: panel.revision for each, panel in seasons if panel}

        def save_as_seen() -> None:
            if request.POST.get("_save") == "regardless":
                save(None)
            elif "_save" in request.POST and request.POST.get("_numbers") == numbers:
                save(revisions)
            else:
                raise merges.NumbersChanged

        question = Question(save=save_as_seen, template="merging/admin/merge.html", **details)
        question.context |= {"seasons": seasons, "numbers": numbers}
        try:
            return ask(request, question)
        except merges.NumbersChanged as change:
            request.META[REFUSAL] = str(change) if "_save" in request.POST else ""
            question.context["may_insist"] = True
            return ask(request, question)
    except Refused as refusal:
        return _refuse(request, refusal, refused)


def _figures(season: Handover, panel: PreviewPanel | None) -> object:
    preview = panel and panel.preview
    moves = preview and ([(move.player.pk, move.new, move.points) for move in preview.moves], preview.left_out)
    return season.competition.pk, season.match_count, sorted(season.starts.items()), moves
