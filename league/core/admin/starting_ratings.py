"""Where players begin, and the tiers that their ratings are shown in."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from league.core.admin.long_requests import leave_to_worker
from league.core.admin.pages import actor, page, page_url
from league.core.admin.previews import MOST_ROWS
from league.core.admin.questions import Question, ask, posted
from league.core.forms.ratings import StartingRatingForm, TiersForm
from league.core.models import Competition, Player
from league.core.queries.organisers import known_entrants
from league.core.queries.permissions import visible_competitions
from league.core.queries.states import starting_ratings
from league.core.services import starting_ratings as service
from league.core.services.competitions import fitted_tiers, set_tiers
from league.core.services.locks import require_unfinished
from ratings.errors import Refused
from ratings.tiers import default_tiers


@page(Competition, "starting_ratings")
def set_starting_rating(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_unfinished(competition)
    form = StartingRatingForm(known_entrants(actor(request), competition), posted(request), initial=request.GET.dict())
    stored = competition.starting_ratings.select_related("player").order_by("-rating", "player__key")
    question = Question(
        title=_("Starting ratings"),
        text=_("Everyone starts on %(base)s, unless they are listed here.")
        % {"base": competition.next_rules.engine.base},
        competition=competition,
        form=form,
        propose=(lambda: service.propose_starting_ratings(competition, form.changes()))
        if competition.events.exists()
        else None,
        button=_("Set the starting rating"),
        save=lambda: service.set_starting_ratings(competition, form.changes(), actor(request)),
        done=_("The starting rating has been set."),
        then=lambda _nothing: page_url(competition, "starting_ratings"),
        template="core/admin/starting_ratings.html",
        context={
            "stored": Paginator(stored, MOST_ROWS).get_page(request.GET.get("page")),
            "can_derive": competition.ruleset.engine.can_carry_over and service.carry_source(competition),
        },
    )
    return ask(request, question)


def checked_carry_source(request: HttpRequest, competition: Competition) -> Competition | None:
    """The season to carry ratings from, refused if this user may not see it.

    In a shared discipline, the last season may belong to another organiser and its players may be private.
    """
    source = service.carry_source(competition)
    if source and not visible_competitions(request.user).filter(pk=source.pk).exists():
        raise Refused(_("Only a site administrator can carry ratings over from this discipline's last season."))
    return source


def changed_starts(competition: Competition, changes: service.Changes) -> dict[str, object]:
    """The context of `core/admin/new_starts.html`."""
    stored = starting_ratings(competition)
    changed = [pk for pk, rating in changes.items() if rating != stored.get(pk)]
    players = Player.objects.filter(pk__in=changed[:MOST_ROWS]).order_by("key")
    differences = [(each, stored.get(each.pk, "–"), changes[each.pk] or "–") for each in players]
    return {"differences": differences, "count": len(changed)}


@page(Competition, "derive")
def derive(request: HttpRequest, competition: Competition) -> HttpResponse:
    source = checked_carry_source(request, competition)
    if source and "_save" in request.POST:
        leave_to_worker(request, source.standings.count())
    changes = service.carried_ratings(competition)
    question = Question(
        title=_("Work out the starting ratings again"),
        text=_("They are worked out from how %(name)s ended. Those that you set yourself stay.") % {"name": source},
        competition=competition,
        propose=lambda: service.propose_starting_ratings(competition, changes),
        button=_("Use these starting ratings"),
        save=lambda: service.derive_starting_ratings(competition, actor(request)),
        done=_("The starting ratings have been worked out again."),
        back=page_url(competition, "starting_ratings"),
        template="core/admin/new_starts.html",
        context=changed_starts(competition, changes),
    )
    return ask(request, question)


@page(Competition, "tiers")
def tiers(request: HttpRequest, competition: Competition) -> HttpResponse:
    require_unfinished(competition)
    shown = competition.tiers or default_tiers(competition.ruleset.engine)
    is_fitted = "fit" in request.GET
    form = TiersForm(fitted_tiers(competition) if is_fitted else shown, posted(request))
    question = Question(
        title=_("Tiers"),
        text=_("Tiers only label ratings. Anyone below the lowest is shown in it. Clear a name to remove its tier."),
        competition=competition,
        form=form,
        button=_("Save"),
        save=lambda: set_tiers(competition, form.tiers, actor(request)),
        done=_("The tiers have been saved."),
        template="core/admin/tiers.html",
        context={"is_fitted": is_fitted},
    )
    return ask(request, question)
