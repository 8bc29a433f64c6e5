"""What a lobby settles between its ready check and its match: the captains' picks, and then the map.

Any move may be the last, which starts the match, so each takes the season's lock as well as the queue's.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from random import SystemRandom

from django.utils import timezone
from django.utils.translation import gettext as _

from league.core.models import Player
from league.queues.models import Lobby, Seat
from league.queues.queries.choices import by_party, draft_of, parties_of, turn_in
from league.queues.queries.lobbies import load_seats
from league.queues.queries.matcher_input import tickets_in
from league.queues.rules.drafts import Draft
from league.queues.rules.maps import Maps
from league.queues.rules.parties import team_gap
from league.queues.services.absence import give_more_time
from league.queues.services.locks import locked_lobby
from league.queues.services.news import LobbyNews, announce_lobby
from league.queues.services.starts import can_go_ahead, fall_through, seat_in, start
from ratings.errors import Outdated, Refused

random = SystemRandom()


def pick(lobby: Lobby, captain: Player, player_id: int) -> None:
    """Pick a player, and with them their party. Picking the same one twice does no harm."""
    with _move(lobby, captain) as (lobby, own):
        chosen = next((seat for seat in lobby.seats.all() if seat.player_id == player_id), None)
        if chosen is None:
            raise Refused(_("That player is not in this match."))
        if own.is_captain and chosen.pick and chosen.side == own.side:
            return
        _require_turn(lobby, own, Lobby.State.DRAFTING)
        if chosen.pick is not None:
            raise Outdated(_("%(name)s is in a team already.") % {"name": chosen.player})
        draft = draft_of(lobby)
        if not (party := next((each for each in draft.options if each.id == chosen.member.ticket_id), None)):
            raise Refused(_("Parties stay together, and after that pick they would not fit into two teams."))
        _store_draft(lobby, draft, draft.after(party))


def vote_for_map(lobby: Lobby, player: Player, name: str) -> None:
    """A player can change their vote until everyone has voted or the time is up."""
    with _move(lobby, player) as (lobby, own):
        name = _offered(lobby, name)
        if own.map_vote == name:
            return
        _require_turn(lobby, own, Lobby.State.VOTING)
        own.map_vote = name
        own.save(update_fields=["map_vote"])
        if all(seat.map_vote for seat in lobby.seats.all()):
            _count_votes(lobby)
        else:
            announce_lobby(lobby, LobbyNews.CHANGED)


def ban_map(lobby: Lobby, captain: Player, name: str) -> None:
    """Banning the same one twice does no harm."""
    with _move(lobby, captain) as (lobby, own):
        name = _offered(lobby, name)
        if own.is_captain and lobby.maps.banned_by(name) == own.side:
            return
        _require_turn(lobby, own, Lobby.State.BANNING)
        if name not in lobby.maps.left:
            raise Outdated(_("%(name)s has been banned already.") % {"name": name})
        _ban(lobby, name)


def choose_for_the_absent(lobby: Lobby) -> None:
    """Once the time is up: pick the strongest player, ban a map by lot, or count the votes that there are."""
    with locked_lobby(lobby, with_season=True) as lobby:
        load_seats(lobby)
        if not (turn := turn_in(lobby)) or lobby.due_at > timezone.now():
            return
        if give_more_time(lobby.queue, [seat for seat in lobby.seats.all() if turn.is_for(seat) and not seat.map_vote]):
            return
        if lobby.is_drafting:
            draft = draft_of(lobby)
            _store_draft(lobby, draft, draft.after(draft.options[0]))
        elif turn.captain:
            _ban(lobby, random.choice(lobby.maps.left))
        else:
            _count_votes(lobby)


def choose_teams(lobby: Lobby) -> None:
    """What follows the ready check. Needs both locks."""
    options = lobby.queue.options
    if not options.has_captains or lobby.queue.team_size == 1:
        choose_map(lobby)
        return
    load_seats(lobby)
    seats = list(lobby.seats.all())
    random.shuffle(seats)
    if options.team_choice == "top_captains":
        seats.sort(key=lambda seat: -seat.rating)
    draft, parties = Draft.begin(parties_of(seats), snake=options.pick_order == "snake"), by_party(seats)
    for side, [party] in enumerate(draft.teams):
        parties[party.id][0].is_captain = True
        for seat in parties[party.id]:
            seat.side, seat.pick = side, 0
    # It made up for the difference between teams that will not now play.
    lobby.handicap = 0
    _store_draft(lobby, draft, draft)


def choose_map(lobby: Lobby) -> None:
    """What follows once the teams are settled. Needs both locks."""
    names, way = lobby.queue.rules.maps if lobby.queue.maps else (), lobby.queue.options.map_choice
    if len(names) < 2 or way == "lot":
        lobby.map = random.choice(names) if names else ""
        start(lobby)
        return
    lobby.maps = Maps(names)
    if way == "bans" and not lobby.seats.filter(is_captain=True).exists():
        for side in (0, 1):
            strongest = lobby.seats.filter(side=side).order_by("-rating", "pk")[0]
            lobby.seats.filter(pk=strongest.pk).update(is_captain=True)
    _next_turn(lobby, Lobby.State.BANNING if way == "bans" else Lobby.State.VOTING)


@contextmanager
def _move(lobby: Lobby, player: Player) -> Iterator[tuple[Lobby, Seat]]:
    with locked_lobby(lobby, with_season=True) as lobby:
        own = seat_in(lobby, player)
        load_seats(lobby)
        yield lobby, next(seat for seat in lobby.seats.all() if seat == own)


def _require_turn(lobby: Lobby, seat: Seat, state: Lobby.State) -> None:
    if lobby.state != state or not (turn := turn_in(lobby)):
        raise Outdated(_("That is not being chosen now."))
    if turn.captain and not turn.is_for(seat):
        raise Outdated(_("It is %(name)s's turn.") % {"name": turn.captain.player})


def _offered(lobby: Lobby, typed: str) -> str:
    if not lobby.maps:
        raise Outdated(_("That is not being chosen now."))
    names: dict[str, str] = {name.casefold(): name for name in lobby.maps.offered}
    if name := names.get(typed.strip().casefold()):
        return name
    raise Refused(_("The map must be one of %(names)s.") % {"names": ", ".join(lobby.maps.left)})


def _store_draft(lobby: Lobby, was: Draft, draft: Draft) -> None:
    """Seat the parties that have been picked since `was`, and any that then have only one place to go."""
    seats, draft = list(lobby.seats.all()), draft.hurried()
    parties = by_party(seats)
    while len(was.pool) > len(draft.pool):
        side, number = was.turn, sum(map(len, was.teams)) - 1
        party = draft.teams[side][len(was.teams[side])]
        for seat in parties[party.id]:
            seat.side, seat.pick = side, number
        was = was.after(party)
    if not can_go_ahead(lobby, seats):
        fall_through(lobby)
        return
    if not draft.pool:
        _settle_teams(lobby, seats)
    Seat.objects.bulk_update(seats, ["side", "pick", "is_captain", "role"])
    if draft.pool:
        _next_turn(lobby, Lobby.State.DRAFTING)
    else:
        choose_map(lobby)


def _settle_teams(lobby: Lobby, seats: list[Seat]) -> None:
    """Work out the gap and the roles again, as they were those of the matcher's teams."""
    rules, by_player = lobby.queue.rules, {seat.player_id: seat for seat in seats}
    tickets, lineups = tickets_in(lobby), rules.lineups
    teams = [[each for each in tickets if by_player[each.players[0]].side == side] for side in (0, 1)]
    lobby.gap = team_gap(teams, rules.settings)
    for team in teams if rules.roles else ():
        members = [member for ticket in team for member in ticket.members]
        sufficient = sum(lineups.is_self_sufficient([each.roles for each in ticket.members]) for ticket in team)
        roles = lineups.assign([each.roles for each in members], [lineups.any_role] * len(members), sufficient)
        for member, role in zip(members, roles, strict=True):
            by_player[member.player].role = role.name


def _ban(lobby: Lobby, name: str) -> None:
    lobby.maps = lobby.maps.without(name)
    if len(lobby.maps.left) > 1:
        _next_turn(lobby, Lobby.State.BANNING)
    else:
        _play_on(lobby, lobby.maps.left[0])


def _count_votes(lobby: Lobby) -> None:
    _play_on(lobby, lobby.maps.elected([seat.map_vote for seat in lobby.seats.all()], random))


def _play_on(lobby: Lobby, name: str) -> None:
    if can_go_ahead(lobby, lobby.seats.all()):
        lobby.map = name
        start(lobby)
    else:
        fall_through(lobby)


def _next_turn(lobby: Lobby, state: Lobby.State) -> None:
    lobby.state, lobby.due_at = state, timezone.now() + timedelta(seconds=lobby.queue.options.turn_seconds)
    lobby.save()
    announce_lobby(lobby, LobbyNews.CHANGED)
