"""Running a competition of any kind: creating it, its settings and entrants, and finishing it."""

from collections.abc import Callable, Mapping
from copy import copy
from typing import Annotated, Any

from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _
from ninja import Query, Router
from pydantic import Field

from league.core.api import competitions
from league.core.api.auth import IdempotencyKey, account, unless_repeated
from league.core.api.competitions import CompetitionOut, described
from league.core.api.lookups import PlayerRef, find_or_add_entrants, managed_competition, visible_competition
from league.core.api.schemas import NO_REASON, Explained, Input, Named, Page, Paging
from league.core.models import Competition, Player
from league.core.queries.new_rules import Checked
from league.core.queries.organisers import is_organiser, may_change_discipline
from league.core.queries.permissions import visible_competitions
from league.core.rules.names import MAX_DESCRIPTION_LENGTH
from league.core.rules.sports import scoring_options
from league.core.services import seasons
from league.core.services.audit import Actor
from league.core.services.competitions import change_options
from league.core.services.entrants import enter, entry_list_of, leave
from league.core.services.external_ids import Taken
from league.core.services.links import set_counts_for
from league.core.services.locks import locked
from league.core.services.options import POINTS, apply_options, apply_points, plain_options
from league.core.services.rules import change_settings, check_settings_ahead, discipline_differences, propagate
from ratings.errors import NotAllowed, Refused

MOST_NAMED_AT_ONCE = 1024

router = Router(tags=["Running a competition"])

Plain = bool | int | float | Annotated[str, Field(max_length=MAX_DESCRIPTION_LENGTH)]


class SettingsIn(Input):
    name: Annotated[str, Field(min_length=1, max_length=1000)] | None = None
    settings: dict[str, Plain | list[Plain] | None] = Field({}, max_length=200)
    """The keys of `--set`. Each value is a number, true or false, text, or a list."""

    def options(self, request: HttpRequest) -> dict[str, str]:
        """As `--set` gives them."""
        options = {key: _as_text(value) for key, value in self.settings.items()}
        if "slug" in options:
            raise Refused(_("settings: slug is not a setting."))
        # Asked here, because a command's refusal would list the private competitions too.
        for key in "counts_for", "carry_source":
            if options.get(key) and not visible_competitions(request.user).filter(slug=options[key]).exists():
                raise Refused(_("%(key)s: There is no such competition, or it is private.") % {"key": key})
        return options | ({"name": self.name} if self.name else {})


class CompetitionIn(SettingsIn):
    slug: str = Field(pattern=r"^[-a-zA-Z0-9_]+$", max_length=1000, examples=["spring-open"])
    """The short name in its addresses."""

    def require_free_slug(self) -> None:
        if Competition.objects.filter(slug=self.slug).exists():
            raise Taken(_("slug: There is a competition “%(slug)s” already.") % {"slug": self.slug})


class EntrantsIn(Input):
    players: list[PlayerRef] = Field(min_length=1, max_length=MOST_NAMED_AT_ONCE)
    """Top seed first. A name that is not on the roster is added to it."""


# Every method of an address has to be on one router.
@competitions.router.post("/competitions", response={201: CompetitionOut}, url_name="competitions")
def create_competition(request: HttpRequest, body: CompetitionIn, key: IdempotencyKey = None) -> object:
    """For organisers. It is open at once, unless it needs a draw."""
    if not is_organiser(user := account(request)):
        raise NotAllowed(_("Only organisers can create a competition."))

    def create() -> None:
        body.require_free_slug()
        competition = seasons.draft_competition(body.slug, body.options(request), user)
        if not competition.ruleset.needs_a_draw:
            seasons.open_competition(competition, user)

    unless_repeated(request, key, create)
    return as_it_is_now(request, body.slug)


@competitions.router.patch("/competitions/{slug:slug}", response=CompetitionOut, url_name="competition")
def change_competition(request: HttpRequest, slug: str, body: SettingsIn, key: IdempotencyKey = None) -> object:
    """Change its name, or some of its settings. New rules apply to the matches that have been played too."""
    competition = managed_competition(request, slug)
    rules = {name: _as_text(value) for name, value in body.settings.items() if name in competition.ruleset.settings}
    checked = check_settings_ahead(competition, rules) if rules else None
    unless_repeated(request, key, lambda: _apply(request, competition, body.options(request), checked))
    return as_it_is_now(request, slug)


@competitions.router.delete("/competitions/{slug:slug}", response={204: None}, url_name="competition")
def delete_competition(request: HttpRequest, slug: str) -> None:
    """Only while it has no matches."""
    seasons.delete_competition(managed_competition(request, slug), account(request))


@router.post("/competitions/{slug:slug}/finish", response=CompetitionOut)
def finish_competition(request: HttpRequest, slug: str, key: IdempotencyKey = None) -> object:
    """Record the final places. A league's unplayed fixtures earn nothing, and a knockout must be played out."""
    return _change(request, slug, key, lambda competition: seasons.finish_competition(competition, account(request)))


@router.post("/competitions/{slug:slug}/reopen", response=CompetitionOut)
def reopen_competition(
    request: HttpRequest, slug: str, body: Explained = NO_REASON, key: IdempotencyKey = None
) -> object:
    return _change(request, slug, key, lambda each: seasons.reopen_competition(each, account(request), body.reason))


@router.post("/competitions/{slug:slug}/next-season", response={201: CompetitionOut})
def start_next_season(request: HttpRequest, slug: str, body: CompetitionIn, key: IdempotencyKey = None) -> object:
    """Finish this season if need be, and open the next. `settings` holds those that differ."""
    competition, user = managed_competition(request, slug), account(request)

    def start() -> None:
        body.require_free_slug()
        if body.settings.keys() & {*POINTS, "team_mode"}:
            _require_own_discipline(request, competition)
        seasons.next_season(competition, body.slug, body.options(request), user)

    unless_repeated(request, key, start)
    return as_it_is_now(request, body.slug)


@router.get("/competitions/{slug:slug}/entrants", response=Page[Named], url_name="entrants")
def list_entrants(request: HttpRequest, slug: str, paging: Query[Paging]) -> object:
    """Those who are in it now, top seed first. A rating ladder keeps no list."""
    return paging.page(_entrants(visible_competition(request, slug)))


@router.post("/competitions/{slug:slug}/entrants", response=Page[Named], url_name="entrants")
def add_entrants(request: HttpRequest, slug: str, body: EntrantsIn, key: IdempotencyKey = None) -> object:
    """Add these after any who are in it already, before or after the draw. The answer lists all the entrants."""
    competition = managed_competition(request, slug)

    def add() -> None:
        enter(competition, find_or_add_entrants(request, competition, body.players), account(request))

    unless_repeated(request, key, add)
    players = _entrants(competition)
    if not entry_list_of(competition).is_kept:
        players = find_or_add_entrants(request, competition, body.players, adds=False)
    return {"items": players, "count": len(players)}


@router.delete("/competitions/{slug:slug}/entrants/{int:id}", response={204: None})
def remove_entrant(request: HttpRequest, slug: str, id: int, key: IdempotencyKey = None) -> None:
    """After the draw, they keep their results and forfeit the rest."""
    competition = managed_competition(request, slug)

    def remove() -> None:
        if id not in entry_list_of(competition).players():
            raise Http404(_("This competition has no such entrant."))
        leave(competition, [Player.objects.get(pk=id)], account(request))

    unless_repeated(request, key, remove)


def as_it_is_now(request: HttpRequest, slug: str) -> dict[str, Any]:
    return described(request, visible_competition(request, slug), {})


def _change(request: HttpRequest, slug: str, key: str | None, change: Callable[[Competition], object]) -> object:
    competition = managed_competition(request, slug)
    unless_repeated(request, key, lambda: change(competition))
    return as_it_is_now(request, slug)


def _apply(request: HttpRequest, competition: Competition, options: Mapping[str, str], checked: Checked | None) -> None:
    if fixed := sorted(options.keys() & {"mode", "system", "entrants", "team_mode", *scoring_options()}):
        raise Refused(_("%(key)s is chosen when a competition or its next season is created.") % {"key": fixed[0]})
    own = {key: options[key] for key in options.keys() & {*plain_options(), "carry_source", "counts_for"}}
    with locked(competition) as competition:
        changed, user = copy(competition), account(request)
        apply_options(changed, own)
        change_options(competition, {key: getattr(changed, key) for key in own.keys() - {"counts_for"}}, user)
        if options.keys() & POINTS:
            _require_own_discipline(request, competition)
            _change_points(competition, options, user)
        if settings := {key: value for key, value in options.items() if key not in (*own, *POINTS)}:
            change_settings(competition, settings, user, checked)
        if "counts_for" in own:
            set_counts_for(competition, changed.counts_for, user)


def _require_own_discipline(request: HttpRequest, competition: Competition) -> None:
    if not may_change_discipline(account(request), competition.discipline):
        raise NotAllowed(_("Other organisers use this discipline, so only a site administrator can change it."))


def _change_points(competition: Competition, options: Mapping[str, str], user: Actor) -> None:
    """They are the discipline's. A draft follows that by itself, and propagating would bring its other changes too."""
    if not competition.is_draft and discipline_differences(competition):
        raise Refused(_("The discipline has other changes that this competition lacks. Propagate those first."))
    apply_points(competition.discipline, options, user)
    if not competition.is_draft:
        propagate(competition, user)


def _entrants(competition: Competition) -> list[Player]:
    ids = entry_list_of(competition).players()
    players = Player.objects.in_bulk(ids)
    return [players[pk] for pk in ids]


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_as_text, value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
