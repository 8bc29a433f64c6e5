from typing import Annotated, Any, Literal

from django.http import Http404, HttpRequest
from django.utils.translation import gettext as _
from ninja import Query, Router
from pydantic import Field

from league.core.api.auth import account
from league.core.api.bots import ActingFor
from league.core.api.lookups import Name, managed_competition, visible_competition
from league.core.api.schemas import WHOLE, Id, Input, Moment, Named, Output, Page, Paging, Time
from league.core.models import Competition
from league.core.queries.permissions import is_staff_of, player_of
from league.core.services.locks import locked
from league.sign_ups.models import MOST_ENTRIES, Entry, SignUp
from league.sign_ups.queries import Party, Sheet, Status, Visitor, sign_up_of, suggested_pairs
from league.sign_ups.services import joining, organising
from ratings.errors import NotAllowed, Refused

router = Router(tags=["Sign-up"])

ROOT = "/competitions/{slug:slug}/sign-up"
Pair = Annotated[list[Id], Field(min_length=2, max_length=2)]


class SignUpIn(Input):
    """What is left out stays as it is."""

    link: Literal["on", "off", "new"] | None = None
    closes_at: Moment | None = None
    limit: Annotated[int, Field(ge=1, le=MOST_ENTRIES), WHOLE] | None = None
    in_pairs: bool = False
    checks_in: bool = False
    allows_accounts: bool = False


class SignUpOut(Output):
    link: str | None
    closes_at: Time | None
    limit: int | None
    in_pairs: bool
    checks_in: bool
    allows_accounts: bool


class EntryOut(Output):
    id: int
    name: str
    status: Status
    position: int | None
    """On the waiting list, from 1."""
    checked_in: bool
    partner_id: int | None
    """The entry of the other of a pair."""
    entrant: Named | None
    """The player or team that plays, once any name has been approved and any pair made."""
    at: Time


class JoinIn(Input):
    link: Annotated[str, Field(max_length=300)] = ""
    """The join link, or its last part. Organisers need none."""
    name: Name | None = None
    """By default, the player who is asking or is acted for. An organiser can give a new name."""
    partner: Name | None = None
    claim: bool = False
    """Ask an organiser to approve any name that is on the roster already."""


class EntryIn(Input):
    entry: Id | None = None
    """By default, that of the player who is asking or is acted for."""


class CheckInIn(EntryIn):
    here: bool = True


class PairsIn(Input):
    pairs: Annotated[list[Pair], Field(max_length=MOST_ENTRIES)] | None = None
    """Entries' ids. By default, the suggested pairs."""


AS_ONESELF, OWN_ENTRY, HERE, AS_SUGGESTED = JoinIn(), EntryIn(), CheckInIn(), PairsIn()


@router.get(ROOT, response=SignUpOut, url_name="sign_up")
def get_sign_up(request: HttpRequest, slug: str) -> object:
    """For organisers."""
    return _settings(_sign_up(managed_competition(request, slug)))


@router.put(ROOT, response=SignUpOut, url_name="sign_up")
def change_sign_up(request: HttpRequest, slug: str, body: SignUpIn) -> object:
    """For organisers. The first call makes the join link."""
    competition, user = managed_competition(request, slug), account(request)
    with locked(competition) as competition:
        sign_up = sign_up_of(competition)
        if not sign_up or body.link == "new" or (body.link == "on" and not sign_up.token):
            organising.replace_link(competition, user)
        if body.link == "off":
            organising.revoke_link(competition, user)
        organising.change_sign_up(
            competition, {name: getattr(body, name) for name in body.model_fields_set - {"link"}}, user
        )
    return _settings(_sign_up(competition))


@router.get(f"{ROOT}/entries", response=Page[EntryOut])
def list_entries(request: HttpRequest, slug: str, paging: Query[Paging]) -> object:
    """In the order of signing up. An organiser gets them all, and a player their own."""
    competition = _entered_or_visible(request, slug)
    sheet = Sheet(_sign_up(competition))
    is_organiser = is_staff_of(request.user, competition)
    parties = sheet.parties(Entry.LIVE) if is_organiser else sheet.parties_of(Visitor(account(request)))
    return paging.page([(party, entry) for party in parties for entry in party.entries], lambda row: _described(*row))


@router.post(f"{ROOT}/join", response=EntryOut)
def join(request: HttpRequest, slug: str, acting: Query[ActingFor], body: JoinIn = AS_ONESELF) -> object:
    """Sending it again changes nothing. A bot that acts for a player keeps to the deadline."""
    token, user = body.link.rstrip("/").rpartition("/")[2], account(request)
    linked = SignUp.objects.filter(competition__slug=slug).select_related("competition").first() if token else None
    competition = linked.competition if linked and linked.token == token else visible_competition(request, slug)
    named = acting.named(request, competition)
    if named and body.name:
        raise Refused(_("Give a name or act for a player, but not both."))
    if not (name := body.name or str(named or player_of(user) or "")):
        raise Refused(_("Your account is not linked to a player. Give a name."))
    names = [name, *filter(None, [body.partner])]
    if is_staff_of(user, competition):
        pk = joining.add_by_organiser(competition, names, user, keeps_deadline=bool(named))
    elif not token:
        raise NotAllowed(_("Give the competition's join link as “link”."))
    else:
        pk = joining.join(competition, Visitor(user), token, names, claims=names if body.claim else ())
    return _entry(competition, pk)


@router.post(f"{ROOT}/withdraw", response=EntryOut)
def withdraw_entry(request: HttpRequest, slug: str, acting: Query[ActingFor], body: EntryIn = OWN_ENTRY) -> object:
    competition, pk, visitor = _subject(request, slug, acting, body)
    joining.withdraw(competition, pk, visitor, account(request))
    return _entry(competition, pk)


@router.post(f"{ROOT}/check-in", response=EntryOut)
def check_in(request: HttpRequest, slug: str, acting: Query[ActingFor], body: CheckInIn = HERE) -> object:
    competition, pk, visitor = _subject(request, slug, acting, body)
    joining.check_in(competition, pk, visitor, account(request), is_here=body.here)
    return _entry(competition, pk)


@router.post(f"{ROOT}/entries/{{int:id}}/approve", response={204: None})
def approve_entry(request: HttpRequest, slug: str, id: int) -> object:
    """For organisers: approve a claimed name."""
    organising.approve(managed_competition(request, slug), id, account(request))
    return None


@router.post(f"{ROOT}/entries/{{int:id}}/let-in", response=EntryOut)
def let_entry_in(request: HttpRequest, slug: str, id: int) -> object:
    """For organisers: give a place to someone who is waiting, or is too late for the draw."""
    competition = managed_competition(request, slug)
    organising.give_place(competition, id, account(request))
    return _entry(competition, id)


@router.post(f"{ROOT}/entries/{{int:id}}/split", response=EntryOut)
def split_pair(request: HttpRequest, slug: str, id: int) -> object:
    """For organisers."""
    competition = managed_competition(request, slug)
    organising.split_pair(competition, id, account(request))
    return _entry(competition, id)


@router.delete(f"{ROOT}/entries/{{int:id}}", response={204: None})
def remove_entry(request: HttpRequest, slug: str, id: int, junk: bool = False) -> object:
    """For organisers. With `junk`, a player that the entry made is deleted too, unless it is in use."""
    organising.remove_entries(managed_competition(request, slug), [id], account(request), with_players=junk)
    return None


@router.post(f"{ROOT}/pairs", response={204: None})
def make_pairs(request: HttpRequest, slug: str, body: PairsIn = AS_SUGGESTED) -> object:
    """For organisers: pair those who signed up alone."""
    competition, user = managed_competition(request, slug), account(request)
    pairs = suggested_pairs(Sheet(_sign_up(competition)), user)[0] if body.pairs is None else body.pairs
    organising.make_pairs(competition, pairs, user)
    return None


def _sign_up(competition: Competition) -> SignUp:
    if sign_up := sign_up_of(competition):
        return sign_up
    raise Http404(_("This competition has no sign-up. Make its join link first."))


def _entered_or_visible(request: HttpRequest, slug: str) -> Competition:
    """Someone can be on the list of a draft, which they cannot see."""
    theirs = Visitor(account(request)).entries().exclude(state=Entry.State.REMOVED).values("competition")
    return Competition.objects.filter(slug=slug, pk__in=theirs).first() or visible_competition(request, slug)


def _subject(
    request: HttpRequest, slug: str, acting: ActingFor, body: EntryIn
) -> tuple[Competition, int, Visitor | None]:
    competition, user = _entered_or_visible(request, slug), account(request)
    visitor = None if is_staff_of(user, competition) else Visitor(user)
    if body.entry and acting.is_given:
        raise Refused(_("Give an entry or act for a player, but not both."))
    if body.entry:
        return competition, body.entry, visitor
    sheet, player = Sheet(_sign_up(competition)), acting.player(request, competition)
    theirs = [each for each in reversed(sheet.entries) if each.player == player]
    if entry := sheet.listing(player) or next(iter(theirs), None):
        return competition, entry.pk, visitor
    raise Refused(_("%(name)s has not signed up.") % {"name": player})


def _settings(sign_up: SignUp) -> dict[str, Any]:
    return organising.options_of(sign_up) | {"link": sign_up.link or None}


def _entry(competition: Competition, pk: int) -> dict[str, Any]:
    party = joining.party_for(Sheet(_sign_up(competition)), pk, None)
    return _described(party, next(each for each in party.entries if each.pk == pk))


def _described(party: Party, entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.pk,
        "name": str(entry),
        "status": party.status,
        "position": party.position,
        "checked_in": party.is_here,
        "partner_id": entry.partner_id,
        "entrant": party.entrant,
        "at": entry.at,
    }
