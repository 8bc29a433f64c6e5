"""Keeping the sign-up sheet and the competition's entrants in step.

Every change happens inside `editing`, which then moves the waiting list and enters exactly those who should play.
During check-in that is those who are here, so a draw leaves the absent out however it is made.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count

from django.db.models import Count, Q
from django.urls import reverse
from django.utils.translation import gettext as _

from league.core.models import Competition, Player
from league.core.rules.names import MAX_NAME_LENGTH, distinct_names, name_key
from league.core.services import audit
from league.core.services.entrants import enter, leave
from league.core.services.locks import locked, require_unfinished
from league.core.services.players import delete_player, save_player
from league.infra import outbox
from league.infra.models import Message
from league.sign_ups import rules
from league.sign_ups.models import Entry
from league.sign_ups.queries import Party, Sheet, Status, sign_up_of
from ratings.errors import Refused

PLACE = "sign_ups.place"
FIELDS = [field.attname for field in Entry._meta.concrete_fields if not field.primary_key]

_is_editing: ContextVar[bool] = ContextVar("is_editing", default=False)


@contextmanager
def editing(competition: Competition, actor: audit.Actor) -> Iterator[Sheet]:
    """Change the sheet's entries in memory, and add new ones with `add_entry`. They are saved at the end."""
    with locked(competition) as competition:
        require_unfinished(competition)
        if not (sign_up := sign_up_of(competition)):
            raise Refused(_("This competition has no sign-up. Make its join link first."))
        token = _is_editing.set(True)
        try:
            sheet = Sheet(sign_up)
            stored = {each.pk: _values(each) for each in sheet.entries}
            waiting = {each.pk for each in sheet.entries if each.state != Entry.State.PLACED or each.is_claim}
            teams = {each.team for each in sheet.entries if each.team and each.made_team}
            _follow_entrants(sheet)
            yield sheet
            _settle(sheet, actor)
            _save(sheet, stored)
            _tell([each for each in sheet.parties([Entry.State.PLACED]) if each.first.pk in waiting], actor)
            for team in teams - {each.team for each in sheet.entries}:
                discard(team, actor)
        finally:
            _is_editing.reset(token)


def catch_up(competition: Competition, actor: audit.Actor) -> None:
    """Follow a change to the entrants that was made elsewhere."""
    if not (_is_editing.get() or competition.is_finished) and sign_up_of(competition):
        with editing(competition, actor):
            pass


def add_entry(sheet: Sheet, player: Player, **details: object) -> Entry:
    entry = Entry.objects.create(competition=sheet.competition, player=player, **details)
    sheet.entries.append(entry)
    return entry


def end_entries(party: Party, entries: Sequence[Entry], state: str) -> None:
    """A partner who is not among them stays, alone."""
    split(party)
    for entry in entries:
        entry.state, entry.is_here, entry.seed = state, False, None
        if entry.made_guest:
            party.sheet.competition.guests.remove(*filter(None, [entry.player.user_id]))
            entry.made_guest = False


def split(party: Party) -> None:
    party.set(partner=None, team=None, made_team=False, is_named_by_partner=False, is_entrant=False)


def discard(player: Player, actor: audit.Actor) -> bool:
    """Delete a player or team that signing up made, unless it has been used for anything else."""
    if not Entry.objects.filter(Q(player=player, state__in=Entry.LIVE) | Q(team=player)).exists():
        with suppress(Refused):
            delete_player(player, actor)
            return True
    return False


def _follow_entrants(sheet: Sheet) -> None:
    """An organiser can also add, remove and seed entrants on the competition's own pages. Their word stands."""
    if not sheet.entry_list.is_kept:
        return
    for party in sheet.parties(Entry.LIVE):
        # Anonymising has deleted their partner's entry. If the team is an entrant, it gets an entry of its own below.
        if party.first.team and len(party.entries) == 1:
            end_entries(party, party.entries if party.is_entrant else [], Entry.State.WITHDRAWN)
    field = dict.fromkeys(sheet.entry_list.players())
    parties = {each.entrant.pk: each for each in reversed(sheet.parties(Entry.LIVE)) if each.entrant}
    for pk, party in parties.items():
        if party.is_entrant and pk not in field:
            end_entries(party, party.entries, Entry.State.WITHDRAWN)
    # Whoever comes back can still use the phone that they signed up with.
    former = {each.player_id: each for each in sheet.entries if each.state == Entry.State.WITHDRAWN}
    for pk, player in Player.objects.in_bulk([pk for pk in field if pk not in parties]).items():
        entry = former[pk] if pk in former and not former[pk].is_claim else add_entry(sheet, player)
        parties[pk] = Party(sheet, [entry])
    for pk in field:
        if not parties[pk].is_entrant:
            parties[pk].set(state=Entry.State.PLACED, is_entrant=True, is_here=sheet.sign_up.checks_in)
    _keep_seeds(sheet, [parties[pk] for pk in field])


def _keep_seeds(sheet: Sheet, field: Sequence[Party]) -> None:
    """Share out the entrants' own numbers in their present order, so the absent keep theirs."""
    numbers = sorted(each.first.seed for each in field if each.first.seed)
    unused = count(1 + max((each.seed or 0 for each in sheet.entries), default=0))
    for index, party in enumerate(field):
        party.set(seed=numbers[index] if index < len(numbers) else next(unused))


def _settle(sheet: Sheet, actor: audit.Actor) -> None:
    _list_everyone_once(sheet)
    limit = sheet.sign_up.limit
    if not sheet.is_fixed:
        for party in rules.moving_up(sheet.parties(), limit):
            party.set(state=Entry.State.PLACED)
    for party in sheet.parties(Entry.LIVE):
        if len(party.entries) > 1 and not (party.has_claim or party.first.team):
            _make_team(party, actor)
    if not sheet.is_fixed:
        ready = [each for each in sheet.parties() if each.entrant]
        staying = [] if sheet.is_before_draw else [each for each in ready if each.is_entrant]
        _enter_exactly(sheet, rules.playing(ready, limit, checks_in=sheet.sign_up.checks_in, staying=staying), actor)
    _let_accounts_see(sheet)


def _list_everyone_once(sheet: Sheet) -> None:
    """A second claim to a name holds no place until the first has gone. A merge can leave a second entry, too."""
    listed: set[int] = set()
    for party in sorted(sheet.parties(Entry.LIVE), key=lambda each: (each.has_claim, not each.is_entrant)):
        ids = {each.player_id for each in party.entries}
        if not listed.isdisjoint(ids):
            if party.has_claim:
                party.set(state=Entry.State.ASKING)
            else:
                end_entries(party, [each for each in party.entries if each.player_id in listed], Entry.State.WITHDRAWN)
        elif party.first.state == Entry.State.ASKING and not sheet.is_fixed and not _is_in_a_team(sheet, party):
            party.set(state=Entry.State.WAITING)
        listed |= ids


def _is_in_a_team(sheet: Sheet, party: Party) -> bool:
    return sheet.in_pairs and any(sheet.listing(each.player) for each in party.entries)


def _make_team(party: Party, actor: audit.Actor) -> None:
    """A pair who have played together before keep their team, with its results."""
    one, other = members = [each.player for each in party.entries]
    shared = Player.objects.filter(pk__in=one.teams.values("pk")).filter(pk__in=other.teams.values("pk"), retired=False)
    if team := shared.annotate(size=Count("members")).filter(size=2).order_by("pk").first():
        party.set(team=team)
        return
    name = str(party)[:MAX_NAME_LENGTH]
    taken = Player.objects.filter(is_team=True, key__startswith=name_key(name)[: MAX_NAME_LENGTH - 10])
    name = distinct_names([*taken.values_list("key", flat=True), name])[-1]
    party.set(team=save_player(Player(name=name, is_team=True), actor, members), made_team=True)


def _enter_exactly(sheet: Sheet, playing: Sequence[Party], actor: audit.Actor) -> None:
    seeded = sorted(playing, key=lambda each: (each.first.seed is None, each.first.seed or 0))
    wanted = {each.entrant.pk: each.entrant for each in seeded if each.entrant}
    present = sheet.entry_list.players()
    if sheet.is_before_draw:
        if present != list(wanted):
            sheet.entry_list.replace(list(wanted), actor)
    elif sheet.entry_list.is_kept and set(present) != wanted.keys():
        leave(sheet.competition, list(Player.objects.filter(pk__in=set(present) - wanted.keys())), actor)
        enter(sheet.competition, list(wanted.values()), actor)
    for entry in sheet.entries:
        entry.is_entrant = False
    for party in playing:
        party.set(is_entrant=True)
    _keep_seeds(sheet, seeded)


def _let_accounts_see(sheet: Sheet) -> None:
    """An account that has joined a private competition can follow it, even a ladder in which it has yet to play.

    It must have joined in person: a name that someone else typed or claimed says nothing of the account behind it.
    """
    joined = [each for each in sheet.entries if each.is_entrant and each.user_id == each.player.user_id]
    accounts = {each.user_id: each for each in joined if each.user_id and not each.made_guest}
    if accounts and not sheet.competition.is_public:
        for pk in accounts.keys() - set(sheet.competition.guests.values_list("pk", flat=True)):
            sheet.competition.guests.add(pk)
            accounts[pk].made_guest = True


def _values(entry: Entry) -> dict[str, object]:
    return {name: getattr(entry, name) for name in FIELDS}


def _save(sheet: Sheet, stored: dict[int, dict[str, object]]) -> None:
    """Entries that changed alike, as when check-in opens, share one query."""
    alike: dict[tuple[tuple[str, object], ...], list[int]] = {}
    for entry in sheet.entries:
        was = stored.get(entry.pk, {})
        if changed := tuple((name, now) for name, now in _values(entry).items() if name not in was or was[name] != now):
            alike.setdefault(changed, []).append(entry.pk)
    for changed, ids in alike.items():
        Entry.objects.filter(pk__in=ids).update(**dict(changed))


def _tell(placed: Sequence[Party], actor: audit.Actor) -> None:
    if outbox.is_set_up():
        entries = [entry for party in placed if not party.has_claim for entry in party.entries]
        accounts = [(each.user or each.player.user, each) for each in entries]
        outbox.post(PLACE, [(user, each.pk) for user, each in accounts if (user != actor if user else each.email)])


def draft_place(message: Message) -> outbox.Draft | None:
    """It leaves out the name that was typed, so that the link cannot be used to send words to a stranger."""
    entry = Entry.objects.filter(pk=message.subject or 0).select_related("competition").first()
    sign_up = sign_up_of(entry.competition) if entry else None
    party = Sheet(sign_up).party_of(entry.pk) if entry and sign_up else None
    if not (entry and party and party.status in (Status.IN, Status.UNPAIRED)):
        return None
    page = reverse("sign-up", args=[entry.competition.slug])
    return outbox.Draft({"competition": entry.competition, "page": page}, entry.email)
