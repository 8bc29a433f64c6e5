"""What someone does for themselves: join, check in, withdraw, and make an account."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.contrib.humanize.templatetags.humanize import intcomma
from django.db import IntegrityError
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from league.accounts.models import Invitation
from league.accounts.queries import obstacle_to_inviting
from league.accounts.services import create_own_player, invite
from league.core.models import Competition, Player
from league.core.queries.roster import players_named
from league.core.rules.names import check_name, name_key, tidy_name
from league.core.services import audit
from league.core.services.players import require_usable, save_player
from league.infra.rate_limits import Limit
from league.sign_ups.models import MOST_ENTRIES, Entry
from league.sign_ups.queries import Party, Sheet, Visitor
from league.sign_ups.services.sheet import add_entry, editing, end_entries
from ratings.errors import Refused

# By link, since everyone on a club's Wi-Fi has one address.
JOINS = (Limit("sign-ups in an hour", 150, 60 * 60), Limit("sign-ups in a day", 300, 24 * 60 * 60))
MOST_BY_ONE_VISITOR = 20


class NameTaken(Refused):
    """Sending the name again as a claim asks an organiser to approve it."""

    def __init__(self, names: Sequence[str]) -> None:
        message = _("“%(name)s” is on the roster already. If that is someone else, add an initial.")
        super().__init__(" ".join(message % {"name": name} for name in names))
        self.names = names


def join(
    competition: Competition,
    visitor: Visitor,
    token: str,
    names: Sequence[str],
    *,
    claims: Sequence[str] = (),
    email: str = "",
) -> int:
    """Sign up by the link, as one name or a pair, and return the entry's id. Doing it twice changes nothing."""
    with editing(competition, visitor.user) as sheet:
        if not (token and constant_time_compare(token, sheet.sign_up.token)):
            raise Refused(_("This link has been replaced or switched off. Ask an organiser for the current one."))
        found = _look_up(sheet, names)
        if found[0] and (earlier := _earlier_entry(sheet, visitor, found[0])):
            return earlier.pk
        _require_room(sheet, visitor)
        proofs = visitor.proofs(sheet.competition)
        own = found[0] if found[0] and found[0].pk in (*visitor.selves, *proofs) else None
        taken = [name for name, player in zip(names, found, strict=True) if player and player != own]
        if unclaimed := [name for name in taken if name_key(name) not in map(name_key, claims)]:
            raise NameTaken(unclaimed)
        for limit in JOINS:
            limit.spend(token)
        sender: dict[str, Any] = {"user": visitor.user} if visitor.user else {"device": visitor.device, "email": email}
        if own and (proof := proofs.get(own.pk)):
            sender |= {"approved_by_id": proof.approved_by_id, "email": email or proof.email}
        if visitor.user and not (found[0] or visitor.selves or sheet.names_teams):
            create_own_player(visitor.user, names[0])
            found[0], sender["made_player"] = Player.objects.get(user=visitor.user), True
        return _add(sheet, names, found, visitor.user, sender, claims=taken).first.pk


def add_by_organiser(
    competition: Competition, names: Sequence[str], actor: User, *, keeps_deadline: bool = False
) -> int:
    """A name needs no approval. The limit applies until the organiser gives a place, and a late entry waits too."""
    with editing(competition, actor) as sheet:
        if obstacle := sheet.obstacle_to_joining(keeps_deadline=keeps_deadline):
            raise Refused(obstacle)
        require_usable(actor, names, teams=sheet.names_teams)
        found = _look_up(sheet, names)
        if found[0] and (earlier := _earlier_entry(sheet, Visitor(), found[0], is_sure=True)):
            return earlier.pk
        _require_room(sheet, None)
        return _add(sheet, names, found, actor, {}).first.pk


def _look_up(sheet: Sheet, names: Sequence[str]) -> list[Player | None]:
    if len(names) > 1 and not sheet.in_pairs:
        raise Refused(_("This competition is not entered in pairs."))
    for name in names:
        check_name(name, is_team=sheet.names_teams)
    known = players_named(names, teams=sheet.names_teams)
    found = [known.get(name_key(name)) for name in names]
    if len({player or name_key(name) for name, player in zip(names, found, strict=True)}) < len(names):
        raise Refused(_("A pair needs two different people."))
    return found


def _earlier_entry(sheet: Sheet, visitor: Visitor, player: Player, *, is_sure: bool = False) -> Entry | None:
    """The entry that this would repeat. If the player has been named as a partner, it is now their own."""
    is_sure = is_sure or player.pk in visitor.selves
    for entry in sheet.entries:
        if entry.player == player and entry.state in Entry.LIVE:
            if is_sure and entry.is_named_by_partner:
                entry.claimed_name, entry.is_named_by_partner, entry.user = "", False, visitor.user
            if visitor.sent(entry) or (is_sure and not entry.is_claim):
                return entry
    listing = sheet.listing(player)
    return listing if listing and is_sure and not listing.is_claim else None


def _require_room(sheet: Sheet, visitor: Visitor | None) -> None:
    live = [each for each in sheet.entries if each.state in Entry.LIVE]
    if visitor and (obstacle := sheet.obstacle_to_joining()):
        raise Refused(obstacle)
    if len(live) >= MOST_ENTRIES:
        raise Refused(_("The list is full: it takes %(limit)s names.") % {"limit": intcomma(MOST_ENTRIES)})
    if visitor and sum(map(visitor.sent, live)) >= MOST_BY_ONE_VISITOR:
        raise Refused(_("One phone can sign up at most %(limit)s people.") % {"limit": MOST_BY_ONE_VISITOR})


def _add(
    sheet: Sheet,
    names: Sequence[str],
    found: Sequence[Player | None],
    actor: audit.Actor,
    sender: dict[str, Any],
    claims: Sequence[str] = (),
) -> Party:
    """The first name is the sender's. Naming a partner gives the sender no hold on that partner's record."""
    party, at = Party(sheet, []), timezone.now()
    state = Entry.State.ASKING if sheet.is_fixed else Entry.State.WAITING
    for name, player in zip(names, found, strict=True):
        if player and (listing := sheet.listing(player)):
            if len(names) > 1 and not listing.is_claim:
                message = _("%(name)s has signed up already. Sign up alone, and ask an organiser to pair you.")
                raise Refused(message % {"name": name})
            state = Entry.State.ASKING if name in claims else state
        details = {"made_player": player is None, "claimed_name": tidy_name(name) if name in claims else ""}
        details |= {"is_named_by_partner": True} if party.entries else sender
        entry = add_entry(sheet, player or _new_player(sheet, name, actor), at=at, **details)
        party.entries.append(entry)
        audit.log(actor, "entry.claimed" if entry.is_claim else "entry.made", sheet.competition, after=facts(entry))
    party.set(state=state, is_here=sheet.sign_up.checks_in)
    if len(party.entries) > 1:
        pair_up(*party.entries)
    return party


def _new_player(sheet: Sheet, name: str, actor: audit.Actor) -> Player:
    try:
        return save_player(Player(name=name, is_team=sheet.names_teams), actor)
    except IntegrityError:
        raise Refused(_("Someone has just taken that name. Choose another.")) from None


def pair_up(one: Entry, other: Entry) -> None:
    one.partner, other.partner = other, one


def facts(entry: Entry) -> dict[str, object]:
    """For the change log, which must not give away the name behind a claim."""
    return {"entry": entry.pk} if entry.is_claim else {"player": entry.player_id}


def party_for(sheet: Sheet, pk: int, visitor: Visitor | None) -> Party:
    """`None` is an organiser, who may act for anyone."""
    party = sheet.party_of(pk)
    if not party or (visitor and not any(map(visitor.owns, party.entries))):
        raise Refused(_("That entry is no longer on the list."))
    return party


def check_in(competition: Competition, pk: int, visitor: Visitor | None, actor: audit.Actor, *, is_here: bool) -> None:
    """A pair checks in together."""
    with editing(competition, actor) as sheet:
        party = party_for(sheet, pk, visitor)
        if party.is_here == is_here and sheet.sign_up.checks_in:
            return
        if not party.can_check_in:
            if not party.is_live:
                raise Refused(_("That entry is no longer on the list."))
            raise Refused(_("Check-in is not open.") if sheet.is_before_draw else _("The draw has been made."))
        party.set(is_here=is_here)
        audit.log(actor, "entry.checked_in" if is_here else "entry.checked_out", competition, after=facts(party.first))


def withdraw(competition: Competition, pk: int, visitor: Visitor | None, actor: audit.Actor) -> None:
    """A partner whom they named goes with them. One who signed up in person stays, to be paired again."""
    with editing(competition, actor) as sheet:
        party = party_for(sheet, pk, visitor)
        if party.is_live:
            require_can_leave(party)
            own = [each for each in party.entries if (visitor.owns(each) if visitor else each.pk == pk)]
            leaving = [each for each in party.entries if each in own or each.is_named_by_partner]
            end_entries(party, leaving, Entry.State.WITHDRAWN)
            for entry in leaving:
                audit.log(actor, "entry.withdrawn", competition, after=facts(entry))


def require_can_leave(party: Party) -> None:
    if not party.can_leave:
        message = _("%(name)s is in the draw. An organiser can withdraw them on the competition's page.")
        raise Refused(message % {"name": party})


def invitation_for(sheet: Sheet, entry: Entry) -> Invitation | None:
    """An unsaved invitation that would give the sender of this entry its player, if they may have one."""
    host = entry.approved_by or sheet.sign_up.accounts_allowed_by
    if not host or entry.is_claim or entry.state not in Entry.LISTED:
        return None
    if not entry.approved_by:
        # An organiser may hand over a player whom they added, and this one was added by their link.
        entry.player.vouched_by = host
    invitation = Invitation(
        purpose=Invitation.Purpose.CLAIM,
        competition=sheet.competition,
        player=entry.player,
        invited_by=host,
        vouches=bool(entry.approved_by),
    )
    return None if obstacle_to_inviting(invitation) else invitation


def offers_account(sheet: Sheet, entry: Entry, visitor: Visitor) -> bool:
    is_allowed = sheet.sign_up.accounts_allowed_by_id and not sheet.competition.is_finished
    return bool(is_allowed and visitor.sent(entry) and invitation_for(sheet, entry))


def invite_sender(competition: Competition, pk: int, visitor: Visitor) -> Invitation:
    """Make the invitation with which someone who joined without an account can create one, or use one of theirs."""
    with editing(competition, visitor.user) as sheet:
        entry = next((each for each in sheet.entries if each.pk == pk and offers_account(sheet, each, visitor)), None)
        if not (entry and (invitation := invitation_for(sheet, entry))):
            raise Refused(_("An account cannot be made for this entry. Ask an organiser to invite you."))
        earlier = Invitation.objects.usable().filter(player=entry.player, competition=competition, vouches=False)
        earlier.delete()
        save_invitation(invitation, entry)
    return invitation


def save_invitation(invitation: Invitation, entry: Entry) -> None:
    entry.player.save(update_fields=["vouched_by"])
    entry.made_guest = True
    invite(invitation, invitation.invited_by)
