"""A lobby's draft, vote or bans as they stand. These read its seats, so load it `with_seats`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from league.queues.models import Lobby, Seat
from league.queues.rules.drafts import Draft, Party


class Option(NamedTuple):
    """Something to pick, vote for or ban."""

    value: int | str
    """A player's id, or a map's name."""
    seats: Sequence[Seat]
    """The party that would be picked, or those who have voted for the map."""


class Turn(NamedTuple):
    captain: Seat | None
    """None in a vote, which is everyone's turn."""
    options: list[Option]

    def is_for(self, seat: Seat) -> bool:
        return seat.live and self.captain in (None, seat)


def turn_in(lobby: Lobby) -> Turn | None:
    if not lobby.is_choosing:
        return None
    seats = list(lobby.seats.all())
    captains = {seat.side: seat for seat in seats if seat.is_captain}
    if lobby.is_drafting:
        draft, parties = draft_of(lobby), by_party(seats)
        return Turn(captains[draft.turn], [Option(parties[pk][0].player_id, parties[pk]) for pk, _ in draft.options])
    options = [Option(name, [seat for seat in seats if seat.map_vote == name]) for name in lobby.maps.left]
    return Turn(captains[lobby.maps.turn] if lobby.state == Lobby.State.BANNING else None, options)


def unpicked(lobby: Lobby) -> list[Seat]:
    """The strongest first."""
    seats = [seat for seat in lobby.seats.all() if seat.pick is None] if lobby.is_drafting else []
    return sorted(seats, key=lambda seat: (-seat.rating, seat.pk))


def will_be_drafted(lobby: Lobby) -> bool:
    """Whether the teams that the matcher found are only there to show that teams can be made."""
    return lobby.is_checking and lobby.queue.options.has_captains and lobby.queue.team_size > 1


def draft_of(lobby: Lobby) -> Draft:
    picked = sorted((seat for seat in lobby.seats.all() if seat.pick is not None), key=lambda seat: seat.pick or 0)
    first, second = (parties_of(seat for seat in picked if seat.side == side) for side in (0, 1))
    picked_last = picked[-1].side if picked[-1].pick else 0
    return Draft((first, second), parties_of(unpicked(lobby)), picked_last, lobby.queue.options.pick_order == "snake")


def parties_of(seats: Iterable[Seat]) -> tuple[Party, ...]:
    return tuple(Party(pk, tuple(seat.rating for seat in party)) for pk, party in by_party(seats).items())


def by_party(seats: Iterable[Seat]) -> dict[int, list[Seat]]:
    """By ticket, in the order in which each first appears."""
    parties = defaultdict(list)
    for seat in seats:
        parties[seat.member.ticket_id].append(seat)
    return dict(parties)
