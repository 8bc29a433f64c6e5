"""A lobby's one message, which follows it from the ready check to the rematch."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from django.utils.translation import gettext as _

from league.chat.commands.context import Context, Tap, mentions, say
from league.chat.commands.results import result_buttons
from league.chat.models import Channel, Post
from league.chat.rules.messages import MOST_BUTTONS, Button, Line, Message, Piece, Strong, action, fill, joined
from league.core.models import Competition, Match, Player
from league.core.services.locks import between_writes
from league.queues.models import Lobby, Seat
from league.queues.queries.choices import Turn, turn_in, unpicked
from league.queues.queries.lobbies import offers_rematch, sides_gone, teams_of, with_seats
from league.queues.rules.ready_check import Answer
from league.queues.services import choices, departures, endings, ready_check
from league.queues.services.departures import Exit
from league.queues.services.starts import seat_in
from ratings.errors import Outdated, Refused

AT_FAULT = (Answer.DECLINED, Answer.MISSED, Answer.LEFT)


def lobby_message(channel: Channel, lobby_id: int) -> Message | None:
    lobby = _lobby_in(channel.competition, lobby_id)
    return LobbyMessage(channel, lobby).message() if lobby else None


class LobbyMessage:
    def __init__(self, channel: Channel, lobby: Lobby) -> None:
        self.lobby, self.seats, self.options = lobby, list(lobby.seats.all()), lobby.queue.options
        self.names = mentions(channel, (seat.player for seat in self.seats))

    def message(self) -> Message:
        lobby = self.lobby
        if lobby.is_checking:
            parts = self._ready_check()
        elif turn := turn_in(lobby):
            parts = self._turn(turn)
        else:
            parts = self._match() if lobby.started_at else self._failure()
        said = list(parts)
        heading = (Strong(lobby.queue.name), f" · {lobby} · {lobby.get_state_display()}")
        lines = [heading, *(each for each in said if not isinstance(each, Button))]
        return Message(lines, buttons=[each for each in said if isinstance(each, Button)])

    def _ready_check(self) -> Iterator[Line | Button]:
        yield from self._offer(_("Accept within %(seconds)s s: %(names)s"))
        yield from self._listing(_("Ready: %(names)s"), (seat for seat in self.seats if not seat.is_pending))

    def _offer(self, sentence: str) -> Iterator[Line | Button]:
        if pending := [seat for seat in self.seats if seat.is_pending]:
            yield fill(sentence, seconds=str(self.options.accept_seconds), names=self._named(pending))
            yield Button(_("Accept"), action("lobby-accept", self.lobby.pk), "primary")
            yield Button(_("Decline"), action("lobby-decline", self.lobby.pk), "danger")

    def _turn(self, turn: Turn) -> Iterator[Line | Button]:
        lobby, seconds = self.lobby, str(self.options.turn_seconds)
        yield from self._teams()
        yield from self._listing(_("Still to be picked: %(names)s"), unpicked(lobby))
        if not turn.captain:
            yield _("Everyone has %(seconds)s s to vote.") % {"seconds": seconds}
        else:
            sentence = (
                _("%(name)s has %(seconds)s s to pick.")
                if lobby.is_drafting
                else _("%(name)s has %(seconds)s s to ban a map.")
            )
            yield fill(sentence, name=self.names[turn.captain.player_id], seconds=seconds)
        for value, seats in turn.options[: MOST_BUTTONS - 1]:
            if lobby.is_drafting:
                label = " + ".join(f"{seat.player} ({seat.rating})" for seat in seats)
                yield Button(label, action("lobby-pick", lobby.pk, value))
            else:
                tap = action("lobby-ban" if turn.captain else "lobby-vote", lobby.pk, lobby.maps.offered.index(value))
                yield Button(f"{value} ({len(seats)})" if seats else str(value), tap)
        yield Button(_("Leave"), action("lobby-leave", lobby.pk), "danger")

    def _match(self) -> Iterator[Line | Button]:
        lobby = self.lobby
        yield from self._teams()
        if lobby.map:
            yield fill(_("Map: %(name)s"), name=Strong(lobby.map))
        if lobby.is_playing:
            yield from self._listing(_("Left: %(names)s"), (s for s in self.seats if s.is_in_team and not s.live))
            yield from self._offer(_("A substitute is needed. Accept within %(seconds)s s: %(names)s"))
        if lobby.match and lobby.match.is_scheduled:
            yield _("To give the score, type it with your own team's first, such as /ladder report 13-9.")
            yield from result_buttons(Match.objects.get(pk=lobby.match.pk))
        elif lobby.is_playing and not lobby.match:
            yield Button(_("We have finished"), action("lobby-finish", lobby.pk), "primary")
        if lobby.is_playing:
            if lobby.server:
                yield Button(_("Show the server"), action("lobby-server", lobby.pk))
            yield Button(_("Leave"), action("lobby-leave", lobby.pk), "danger")
        elif offers_rematch(lobby):
            yield _("A rematch starts if everyone asks within %(seconds)s s.") % {
                "seconds": self.options.rematch_within
            }
            yield from self._listing(_("Asked so far: %(names)s"), (seat for seat in self.seats if seat.wants_rematch))
            yield Button(_("Rematch"), action("lobby-rematch", lobby.pk), "primary")

    def _failure(self) -> Iterator[Line | Button]:
        at_fault = [seat for seat in self.seats if seat.answer in AT_FAULT]
        yield from self._listing(_("Not playing: %(names)s. The others keep their place in the queue."), at_fault)

    def _teams(self) -> Iterator[Line]:
        for team in teams_of(self.lobby):
            names = joined((self.names[seat.player_id], *_notes(seat, self.lobby)) for seat in team.seats)
            yield fill(_("Team %(number)s: %(names)s"), number=str(team.side + 1), names=names)

    def _listing(self, sentence: str, seats: Iterable[Seat]) -> Iterator[Line]:
        if names := self._named(seats):
            yield fill(sentence, names=names)

    def _named(self, seats: Iterable[Seat]) -> Line:
        return joined(self.names[seat.player_id] for seat in seats)


def _notes(seat: Seat, lobby: Lobby) -> list[Piece]:
    notes = [_("captain") if seat.is_captain else "", "" if lobby.is_drafting else seat.role]
    return [f" ({note})" for note in notes if note]


def _lobby_in(competition: Competition, pk: int) -> Lobby | None:
    return with_seats(Lobby.objects.filter(pk=pk, queue__competition=competition)).first()


def _tap(act: Callable[..., Message]) -> Tap:
    """`act` is given the lobby, the player and the button's other arguments."""

    def tap(context: Context, lobby_id: int, *arguments: int) -> Message:
        player = context.user.player
        # A tap is one transaction, which must have the season's lock before any service takes the queue's.
        with between_writes(context.competition):
            if not (lobby := _lobby_in(context.competition, lobby_id)):
                raise Outdated(_("That match is over, or has fallen through."))
            try:
                return act(lobby, player, *arguments)
            except Refused as refusal:
                # Letting it through would also undo the pardon of a player whose answer was held up.
                return say(str(refusal))

    return tap


def accept(lobby: Lobby, player: Player) -> Message:
    ready_check.accept(lobby, player)
    return say(_("You are ready."))


def decline(lobby: Lobby, player: Player) -> Message:
    departures.leave_lobby(lobby, player, Exit.DECLINE)
    return say(
        _("You have declined, and can join again in %(seconds)s s.") % {"seconds": lobby.queue.options.decline_penalty}
    )


def pick(lobby: Lobby, captain: Player, player_id: int) -> Message:
    choices.pick(lobby, captain, player_id)
    chosen = next(seat.player for seat in lobby.seats.all() if seat.player_id == player_id)
    return say(_("You have picked %(name)s.") % {"name": chosen})


def choose_map(lobby: Lobby, player: Player, position: int, *, is_ban: bool) -> Message:
    name = dict(enumerate(lobby.maps.offered if lobby.maps else ())).get(position, "")
    (choices.ban_map if is_ban else choices.vote_for_map)(lobby, player, name)
    return say((_("You have banned %(name)s.") if is_ban else _("You have voted for %(name)s.")) % {"name": name})


def show_server(lobby: Lobby, player: Player) -> Message:
    """As on the site, only a lobby's players are told where it is played."""
    seat_in(lobby, player)
    return say(f"{lobby.server} {lobby.server.address}" if lobby.server else _("That match has no game server."))


def ask_about_leaving(lobby: Lobby, player: Player) -> Message:
    """The button says what it will cost, and `leave` refuses if it has come to cost more."""
    seat, seconds = seat_in(lobby, player), lobby.queue.options.leave_penalty
    if seat.is_pending:
        meant, seconds = Exit.DECLINE.value, lobby.queue.options.decline_penalty
    elif not lobby.is_playing:
        meant = Exit.BACK_OUT.value
    else:
        meant, seconds = (Exit.FOLLOW.value, 0) if 1 - seat.side in sides_gone(lobby) else (0, seconds)
    lines = [
        _("If you leave, you cannot queue for %(seconds)s s.") % {"seconds": seconds}
        if seconds
        else _("Leaving costs you no wait.")
    ]
    if lobby.match and not seat.is_pending:
        lines.append(_("The result still counts for you, unless a substitute takes your seat."))
    return Message(lines, buttons=[Button(_("Leave the match"), action("lobby-quit", lobby.pk, meant), "danger")])


def leave(lobby: Lobby, player: Player, meant: int) -> Message:
    departures.leave_lobby(lobby, player, next((each for each in Exit if each.value == meant), None))
    return Message([_("You have left the match.")], replaces=True)


def finish(lobby: Lobby, player: Player) -> Message:
    endings.finish_unrated(lobby, player)
    return say(_("The match is over."))


def ask_for_rematch(lobby: Lobby, player: Player) -> Message:
    if not any(seat.wants_rematch and seat.player_id == player.pk for seat in lobby.seats.all()):
        endings.ask_for_rematch(lobby, player)
    return say(_("You are in. The rematch starts once everyone has asked."))


BUTTONS = {
    "lobby-accept": _tap(accept),
    "lobby-decline": _tap(decline),
    "lobby-pick": _tap(pick),
    "lobby-vote": _tap(partial(choose_map, is_ban=False)),
    "lobby-ban": _tap(partial(choose_map, is_ban=True)),
    "lobby-server": _tap(show_server),
    "lobby-leave": _tap(ask_about_leaving),
    "lobby-quit": _tap(leave),
    "lobby-finish": _tap(finish),
    "lobby-rematch": _tap(ask_for_rematch),
}
POSTS = {Post.LOBBY: lobby_message}
