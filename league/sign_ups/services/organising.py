"""What an organiser does with the link and the list."""

from collections.abc import Collection, Mapping, Sequence
from copy import copy
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from league.accounts.models import Invitation
from league.accounts.services import accept_invitation
from league.core.models import Competition, Player
from league.core.models.competition import new_token
from league.core.services import audit
from league.core.services.entrants import enter, entry_list_of
from league.core.services.locks import locked, require_unfinished
from league.core.services.players import require_known
from league.core.services.validation import validate
from league.sign_ups.models import Entry, SignUp
from league.sign_ups.queries import Party, Sheet, sign_up_of
from league.sign_ups.services import joining
from league.sign_ups.services.sheet import catch_up, discard, editing, end_entries, split
from ratings.errors import Refused

PAIR = 2


def replace_link(competition: Competition, actor: audit.Actor) -> None:
    """The first link starts the sign-up. No earlier link works, but those who joined by one keep their places."""
    with locked(competition) as competition:
        require_unfinished(competition)
        rules = competition.rules
        in_pairs = rules.rates_teams and rules.scoring.side_size == PAIR
        token = {"token": new_token()}
        SignUp.objects.update_or_create(token, token | {"in_pairs": in_pairs}, competition=competition)
        audit.log(actor, "join_link.replaced", competition)
        catch_up(competition, actor)


def revoke_link(competition: Competition, actor: audit.Actor) -> None:
    with locked(competition) as competition:
        if SignUp.objects.filter(competition=competition).exclude(token="").update(token=""):
            audit.log(actor, "join_link.revoked", competition)


def options_of(sign_up: SignUp) -> dict[str, Any]:
    plain = {name: getattr(sign_up, name) for name in ("closes_at", "limit", "in_pairs", "checks_in")}
    return plain | {"allows_accounts": bool(sign_up.accounts_allowed_by_id)}


def change_sign_up(competition: Competition, options: Mapping[str, Any], actor: User) -> None:
    """Set some of `options_of`."""
    with editing(competition, actor) as sheet:
        sign_up, before = sheet.sign_up, options_of(sheet.sign_up)
        changed = {name: value for name, value in options.items() if before[name] != value}
        _check_options(sheet, changed)
        for name, value in changed.items():
            if name == "allows_accounts":
                sign_up.accounts_allowed_by = actor if value else None
                _unused_invitations(competition).filter(vouches=False).delete()
            else:
                setattr(sign_up, name, value)
        if changed:
            validate(sign_up)
            sign_up.save()
            audit.log(
                actor, "sign_up.changed", competition, before={key: before[key] for key in changed}, after=changed
            )


def _check_options(sheet: Sheet, changed: Mapping[str, Any]) -> None:
    if changed.get("checks_in") and not sheet.is_before_draw:
        raise Refused(_("Check-in can be opened only before a draw."))
    if "in_pairs" in changed:
        if not sheet.competition.ruleset.rates_teams:
            raise Refused(_("A pair becomes a team, and this competition is for players."))
        if any(not each.player.is_team and each.state in Entry.LIVE for each in sheet.entries):
            raise Refused(_("People have signed up to play in pairs. Remove their entries first."))


def _unused_invitations(competition: Competition) -> QuerySet[Invitation]:
    return Invitation.objects.filter(competition=competition, accepted_at=None, revoked_at=None)


def approve(competition: Competition, pk: int, actor: User) -> None:
    """Agree that those who claimed these names are those people. After the draw, they must then be let in."""
    with editing(competition, actor) as sheet:
        party = _live_party(sheet, pk)
        if not party.has_claim:
            return
        claims = [each for each in party.entries if each.is_claim]
        require_known(actor, {each.claimed_name: each.player for each in claims})
        listings = [(each, sheet.listing(each.player)) for each in party.entries]
        rivals = [(each, listing) for each, listing in listings if listing and listing != each]
        if len(party.entries) > 1 and any(not listing.is_claim for _entry, listing in rivals):
            raise Refused(_("One of this pair is on the list already. Remove one of the two entries."))
        for entry in claims:
            entry.claimed_name, entry.approved_by = "", actor
            audit.log(actor, "entry.approved", competition, after=joining.facts(entry))
        for entry, listing in rivals:
            if not listing.is_claim:
                _hand_over(sheet, entry, listing)
                _give_record(sheet, listing)
                return
        for entry in claims:
            _give_record(sheet, entry)


def _hand_over(sheet: Sheet, claim: Entry, listing: Entry) -> None:
    """The claim was to someone who is on the list, so its sender now looks after that entry."""
    if claim.device or claim.user:
        for name in ("device", "user", "email", "approved_by"):
            setattr(listing, name, getattr(claim, name))
        listing.is_named_by_partner = False
    sheet.entries.remove(claim)
    claim.delete()


def _give_record(sheet: Sheet, entry: Entry) -> None:
    """An account that claimed a player becomes that player, if the organiser could have invited it to."""
    user = entry.user
    if user and not Player.objects.filter(user=user).exists() and (invitation := joining.invitation_for(sheet, entry)):
        was_guest = sheet.competition.guests.filter(pk=user.pk).exists()
        joining.save_invitation(invitation, entry)
        accept_invitation(invitation, user)
        entry.player.user, entry.made_guest = user, not was_guest


def give_place(competition: Competition, pk: int, actor: User) -> None:
    """Let in someone who is waiting, even past the limit, or someone who is too late for the draw."""
    with editing(competition, actor) as sheet:
        party = _live_party(sheet, pk)
        if party.has_claim:
            raise Refused(_("Approve the name first."))
        if sheet.is_fixed and party.entrant:
            enter(competition, [party.entrant], actor)
            party.set(is_entrant=True, is_here=sheet.sign_up.checks_in)
        party.set(state=Entry.State.PLACED)
        audit.log(actor, "entry.let_in", competition, after=joining.facts(party.first))


def _live_party(sheet: Sheet, pk: int) -> Party:
    party = joining.party_for(sheet, pk, None)
    if not party.is_live:
        raise Refused(_("That entry is no longer on the list."))
    return party


def remove_entries(competition: Competition, ids: Collection[int], actor: User, *, with_players: bool) -> list[Player]:
    """Take entries off the list. Returns the players that they made but that are in use, and so were not deleted."""
    with locked(competition) as competition:
        with editing(competition, actor) as sheet:
            removed = []
            for party in sheet.parties(Entry.State):
                if entries := [each for each in party.entries if each.pk in ids]:
                    if party.is_live:
                        joining.require_can_leave(party)
                    end_entries(party, entries, Entry.State.REMOVED)
                    removed += entries
            for entry in removed:
                audit.log(actor, "entry.removed", competition, after=joining.facts(entry))
            own = [each.player_id for each in removed if not each.is_claim]
            _unused_invitations(competition).filter(player__in=own).update(revoked_at=timezone.now())
        made = [each.player for each in removed if with_players and each.made_player]
        return [player for player in made if not discard(player, actor)]


def make_pairs(competition: Competition, pairs: Sequence[Sequence[int]], actor: User) -> None:
    """Pair entries that came alone. If either has a place, the pair has it."""
    with editing(competition, actor) as sheet:
        for ids in pairs:
            one, other = (_live_party(sheet, pk) for pk in ids)
            if ids[0] == ids[1]:
                raise Refused(_("A pair needs two different people."))
            if one.first == other.first:
                continue
            for party in (one, other):
                if not party.is_alone or party.has_claim or party.first.state not in Entry.LISTED:
                    raise Refused(_("%(name)s cannot be paired: the list has changed.") % {"name": party})
            if one.has_place or other.has_place:
                one.first.state = other.first.state = Entry.State.PLACED
            joining.pair_up(one.first, other.first)
            audit.log(actor, "entry.paired", competition, after=joining.facts(one.first))


def split_pair(competition: Competition, pk: int, actor: User) -> None:
    with editing(competition, actor) as sheet:
        party = _live_party(sheet, pk)
        if len(party.entries) > 1:
            joining.require_can_leave(party)
            split(party)
            audit.log(actor, "entry.split", competition, after=joining.facts(party.first))


def release(player: Player) -> None:
    """A player who retires or is deleted gives up any place that is not in a draw."""
    entries = Entry.objects.filter(player=player, state__in=Entry.LIVE).select_related("competition")
    for entry in entries.exclude(competition__status=Competition.Status.FINISHED).order_by("competition"):
        with editing(entry.competition, None) as sheet:
            if (party := sheet.party_of(entry.pk)) and party.can_leave:
                end_entries(party, [each for each in party.entries if each == entry], Entry.State.WITHDRAWN)


def carry_over(season: Competition, successor: Competition, actor: audit.Actor) -> None:
    """The link, the limit, the entrants' phones and the waiting list go on. The deadline and check-in do not."""
    if not (last := sign_up_of(season)):
        return
    with locked(successor) as successor:
        SignUp.objects.filter(pk=last.pk).update(token="")
        sign_up = copy(last)
        sign_up.competition, sign_up.closes_at, sign_up.checks_in = successor, None, False
        sign_up.save(force_insert=True)
        if successor.ruleset.rates_teams == season.ruleset.rates_teams:
            _copy_entries(Sheet(last), successor)
        catch_up(successor, actor)


def _copy_entries(sheet: Sheet, successor: Competition) -> None:
    """Whoever had a place and did not play must sign up again."""
    # If the new season has not taken over any entrants, these are entered in it afresh.
    has_entrants = bool(entry_list_of(successor).players())
    going_on = [each for each in sheet.parties(Entry.LIVE) if each.is_entrant or each.has_claim or not each.has_place]
    for party in going_on:
        state = Entry.State.PLACED if party.is_entrant else party.first.state
        party.set(pk=None, competition=successor, state=state, partner=None, is_here=False, seed=None, made_team=False)
        party.set(is_entrant=party.is_entrant and has_entrants)
    Entry.objects.bulk_create(entry for party in going_on for entry in party.entries)
    pairs = [party.entries for party in going_on if len(party.entries) > 1]
    for pair in pairs:
        joining.pair_up(*pair)
    Entry.objects.bulk_update([entry for pair in pairs for entry in pair], ["partner"])


def hand_link_back(season: Competition, heir: Competition) -> None:
    if (sign_up := sign_up_of(season)) and sign_up.token:
        SignUp.objects.filter(pk=season.pk).update(token="")
        SignUp.objects.filter(pk=heir.pk, token="").update(token=sign_up.token)
