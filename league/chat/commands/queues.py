"""A queue's pinned message, with Join and Leave."""

from datetime import timedelta

from django.utils import timezone
from django.utils.timesince import timeuntil
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from league.chat.commands.context import Command, Context, say
from league.chat.models import Channel, Post
from league.chat.rules.messages import MOST_BUTTONS, Button, Line, Message, Strong, action, fill
from league.chat.services import posts
from league.core.rules.names import name_key
from league.core.services.locks import between_writes
from league.core.services.validation import require_staff
from league.queues.models import Queue, Ticket
from league.queues.queries.matcher_input import waiting_members
from league.queues.queries.permissions import live_member
from league.queues.rules import Wishes
from league.queues.services import departures, setup, tickets
from ratings.errors import Outdated, Refused

MOST_NAMED = 30


def pin(context: Context) -> Message:
    require_staff(context.organiser, context.competition)
    queues = list(context.competition.queues.order_by("name"))
    if not queues:
        raise Refused(_("%(name)s has no queue. Add one in the admin.") % {"name": context.competition})
    typed = name_key(context.arguments)
    named = [queue for queue in queues if typed in ("", name_key(queue.name), queue.slug)]
    if len(named) != 1:
        raise Refused(_("Add the name of one of these queues: %(names)s.") % {"names": ", ".join(map(str, queues))})
    setup.follow_queue(named[0])
    posts.show(context.channel, Post.QUEUE, named[0].pk, afresh=True)
    return say(_("%(name)s will be pinned in this channel in a moment.") % {"name": named[0]})


def queue_message(channel: Channel, queue_id: int) -> Message:
    queue = channel.competition.queues.filter(pk=queue_id).first()
    if queue is None:
        return Message([_("This queue is no longer here.")])
    size = _("%(size)sv%(size)s") % {"size": queue.team_size}
    lines: list[Line] = [(Strong(queue.name), f" · {size} · ", _("Ranked") if queue.ranked_season else _("Casual"))]
    waiting = waiting_members(queue).order_by("ticket__joined_at", "pk")
    if names := list(waiting.values_list("player__name", flat=True)[:MOST_NAMED]):
        count = waiting.count()
        listed = ", ".join(names + ["…"] * (count > len(names)))
        sentence = _("Waiting (%(count)s of %(seats)s): %(names)s")
        lines.append(fill(sentence, count=str(count), seats=str(2 * queue.team_size), names=listed))
    else:
        lines.append(_("Nobody is waiting.") if queue.active else _("This queue is closed."))
    # A season opens by the calendar, with no write that would bring the buttons back.
    buttons = [Button(_("Join"), action("queue-join", queue.pk), "primary")] if queue.active else []
    return Message(lines, buttons=[*buttons, Button(_("Leave"), action("queue-leave", queue.pk))], is_pinned=True)


def join(context: Context, queue_id: int, *answers: int) -> Message:
    """`answers` are positions in the lists of the questions that the player has been asked so far."""
    queue, player = _queue(context, queue_id), context.user.player
    with between_writes(context.competition):
        member = live_member(player)
        if member and member.ticket.queue_id == queue.pk and member.ticket.state != Ticket.State.FORMING:
            tickets.change_wishes(queue, player, {})
        else:
            wishes = _ask(queue, answers)
            if isinstance(wishes, Message):
                return wishes
            tickets.join(queue, player, wishes)
    now = timezone.now()
    lasts = timeuntil(now + timedelta(seconds=queue.options.ticket_lifetime), now)
    text = _("You are waiting in %(name)s. Your search ends in %(time)s, unless you tap Join again.")
    return Message([text % {"name": queue, "time": lasts}], replaces=bool(answers))


def leave(context: Context, queue_id: int) -> Message:
    queue = _queue(context, queue_id)
    departures.leave_queue(queue, context.user.player)
    return say(_("You have left %(name)s.") % {"name": queue})


def _ask(queue: Queue, answers: tuple[int, ...]) -> Wishes | Message:
    """The next thing that the queue needs to know, or else the wishes that the answers add up to."""
    questions = [
        (_("Which platform do you play on?"), queue.rules.platforms),
        (_("Which region are you in?"), tuple(region.name for region in queue.rules.regions)),
    ]
    chosen, unread = [], list(answers)
    for question, names in questions:
        if len(names) < 2:
            chosen.append("".join(names))
        elif not unread:
            buttons = [Button(name, action("queue-join", queue.pk, *answers, at)) for at, name in enumerate(names)]
            return Message([question], buttons=buttons[:MOST_BUTTONS], replaces=bool(answers))
        elif (position := unread.pop(0)) in range(len(names)):
            chosen.append(names[position])
        else:
            raise Outdated(_("This queue has just changed. Try again."))
    return Wishes(platform=chosen[0], region=chosen[1])


def _queue(context: Context, pk: int) -> Queue:
    if queue := context.competition.queues.filter(pk=pk).first():
        return queue
    raise Outdated(_("This queue is no longer here."))


COMMANDS = {
    "queue": Command(pin, "queue", gettext_lazy("Pin a queue in this channel"), writes=True, is_for_organisers=True)
}
BUTTONS = {"queue-join": join, "queue-leave": leave}
POSTS = {Post.QUEUE: queue_message}
