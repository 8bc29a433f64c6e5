"""Queues, tickets and lobbies as the API takes and gives them."""

from typing import Annotated, Any

from pydantic import Field

from league.core.api.lookups import PlayerRef
from league.core.api.schemas import Input, Named, Output, Time
from league.core.models import Player
from league.queues.models import Lobby, Queue
from league.queues.models.queue import MAX_LABEL_LENGTH
from league.queues.queries.lobbies import described
from league.queues.queries.situation import situation_of, why_waiting
from league.queues.rules import Wishes
from league.queues.rules.roles import MAX_ROLES

Label = Annotated[str, Field(max_length=MAX_LABEL_LENGTH)]


class WishesIn(Input):
    """Whatever the queue has not set up is ignored."""

    roles: list[Label] = Field(default=[], max_length=MAX_ROLES)
    """Favourite first. Empty accepts any."""
    platform: str = Field(default="", max_length=200)
    crossplay: bool = False
    own_window: int | None = None
    """A tighter rating window, which always holds."""
    region: Label = ""
    """By default, the one with the lowest ping."""
    region_locked: bool = False
    ping_limit: int | None = None
    accepts_high_ping: bool = False
    cross_region: bool = False
    """Take up the offer to play in any region, whatever the ping."""
    by_mail: bool = False
    pings: dict[Label, list[float]] = {}
    """Five samples for each region, oldest first, in milliseconds."""

    @property
    def changes(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in self.model_fields_set.intersection(Wishes._fields)}
        return given | ({"roles": tuple(self.roles)} if "roles" in given else {})


class JoiningIn(WishesIn):
    party: Label | None = None
    """`new` to start a party, or a party's code. Without it, the search starts at once."""


class QueueOut(Output):
    slug: str
    name: str
    team_size: int
    competition: str | None
    ranked: bool
    open: bool
    players_waiting: int


class QueueDetail(QueueOut):
    usual_wait: float | None
    roles: list[str]
    regions: list[str]
    platforms: list[str]
    maps: list[str]


class SeatOut(Named):
    external_ids: list[str]
    """For organisers only."""
    rating: int
    role: str | None
    party: int | None
    platform: str | None
    ping: float | None
    high_latency: bool
    answer: str
    """pending, accepted, declined, missed or left."""
    substitute: bool
    wants_rematch: bool
    votes_to_move: bool
    captain: bool
    map_vote: str | None


class TurnOut(Output):
    captain: int | None
    """The player who must pick or ban. In a vote it is null, and everyone may answer."""
    players: list[int]
    """Who can be picked."""
    maps: list[str]
    """What can be voted for or banned."""


class PickIn(Input):
    player: PlayerRef


class MapIn(Input):
    map: Label


class SubstitutionIn(Input):
    player: PlayerRef
    substitute: PlayerRef


class TeamOut(Output):
    mean_rating: int
    handicap: float
    """What the game server should give this team: 0.05 is 5%."""
    players: list[SeatOut]


class LobbyOut(Output):
    id: int
    queue: str
    state: str
    """checking, drafting, voting, banning, playing, finished, failed or abandoned."""
    created_at: Time
    due_at: Time | None
    """The end of the ready check, then of each turn or vote, and then the time at which it is abandoned."""
    match: int | None
    """The scheduled match to report, in a ranked queue."""
    rematches: int
    rematch_on_offer: bool
    gap: float
    region: str | None
    server: dict[str, str] | None
    teams: list[TeamOut]
    """In a queue with captains, they are settled only once the draft is over."""
    unpicked: list[SeatOut]
    turn: TurnOut | None
    map: str | None
    banned_maps: list[str]


class SearchOut(Output):
    joined_at: Time
    expires_at: Time
    rating: int
    window: int | None
    """Rating points either way. null is no limit."""
    estimate: int
    """Seconds still to wait, roughly."""
    hold_up: str
    why: str
    players_needed: int
    offer_cross_region: bool


class SwapOut(Output):
    player: Named
    role: str


class PartyOut(Output):
    code: str
    players: list[Named]
    spans_many_tiers: bool
    role_swaps: list[SwapOut]


class TicketOut(Output):
    stage: str
    """out, elsewhere (in another queue), forming, waiting, checking, choosing (the teams or the map) or playing."""
    bar: str | None
    """Why they cannot join."""
    barred_until: Time | None
    party: PartyOut | None
    search: SearchOut | None
    accept_by: Time | None
    lobby: LobbyOut | None
    """The live one, or one that has just ended."""


class GameOut(Output):
    at: Time
    match: int | None
    wait: float
    ping: float | None
    rating: int
    opponents_rating: int


def queue_summary(queue: Any) -> dict[str, Any]:
    return {
        "slug": queue.slug,
        "name": queue.name,
        "team_size": queue.team_size,
        "competition": queue.competition and queue.competition.slug,
        "ranked": bool(queue.ranked_season),
        "open": queue.is_open,
        "players_waiting": queue.crowd,
    }


def lobby_detail(lobby: Lobby, *, for_staff: bool) -> dict[str, Any]:
    return described(Lobby.objects.filter(pk=lobby.pk), with_external_ids=for_staff)[0]


def ticket_detail(player: Player, queue: Queue, *, for_staff: bool) -> dict[str, Any]:
    now = situation_of(player, queue)
    party = search = None
    if now.member and now.party and now.member.ticket.code:
        party = {
            "code": now.member.ticket.code,
            "players": [each.player for each in now.party],
            "spans_many_tiers": now.spans_many_tiers,
            "role_swaps": [{"player": who, "role": role} for who, role in now.role_swaps],
        }
    if now.member and now.search:
        times = {"joined_at": now.member.ticket.joined_at, "expires_at": now.member.ticket.expires_at}
        search = now.search._asdict() | times | {"rating": now.rating, "why": why_waiting(now.search)}
    return {
        "stage": now.stage,
        "bar": now.conduct.bar or None,
        "barred_until": now.conduct.barred_until,
        "party": party,
        "search": search,
        "accept_by": now.accept_by,
        "lobby": now.lobby and lobby_detail(now.lobby, for_staff=for_staff),
    }
