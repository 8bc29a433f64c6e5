"""What a webhook delivery says, as things stand when it is sent."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext as _

from league.core.models import Competition, Match
from league.core.queries.courts import rounds_and_courts
from league.core.queries.results import Listed, listed, result_in_words
from league.core.queries.standings import standings_of
from league.core.rules.names import isolated
from league.core.rules.scores import match_details, side_details
from league.queues.models import Lobby
from league.queues.queries.choices import will_be_drafted
from league.queues.queries.lobbies import described, in_words, teams_of, with_seats
from league.webhooks.models import SWITCHES, Topic, WebhookDelivery

MOST_LINES = 10
MOST_PLACES = 100
PODIUM = 3


class Announcement(NamedTuple):
    lines: Sequence[str]
    path: str
    data: dict[str, Any]


def announcement(delivery: WebhookDelivery) -> Announcement:
    competition = delivery.competition
    if SWITCHES.get(Topic(delivery.topic)) == "lobbies":
        return _lobbies(delivery)
    if competition is None:
        return Announcement([_("A test from Ladderhouse. It works!")], reverse("home"), {})
    heading = f"{delivery.get_topic_display()} · {isolated(competition.name)}"
    lines, path, data = DESCRIBERS[Topic(delivery.topic)](competition, delivery.subjects)
    about = {"slug": competition.slug, "name": competition.name, "url": _url(competition)}
    return Announcement([heading, *lines], path, {"competition": about, **data})


def _matches(competition: Competition, ids: Sequence[int]) -> Announcement:
    matches = listed(competition, Match.objects.filter(competition=competition, pk__in=ids).order_by("at", "pk"))
    lines = [_line(each) for each in matches[:MOST_LINES]]
    if more := len(matches[MOST_LINES:]):
        lines.append(_("and %(count)s more") % {"count": more})
    path = matches[0].event.get_absolute_url() if len(matches) == 1 else reverse("matches", args=[competition.slug])
    planned = rounds_and_courts(matches)
    return Announcement(lines, path, {"matches": [_match(each) | planned[each.event.pk] for each in matches]})


def _season(competition: Competition, ids: Sequence[int]) -> Announcement:
    rows = standings_of(competition)[:MOST_PLACES]
    podium = [f"{row.rank}. {isolated(row.player.name)}" for row in rows[:MOST_LINES] if 0 < (row.rank or 0) <= PODIUM]
    standings = [{"id": row.player.pk, **row.facts()} for row in rows]
    return Announcement(podium, competition.get_absolute_url(), {"standings": standings})


def _lobbies(delivery: WebhookDelivery) -> Announcement:
    """They are of one queue, which need not have a competition."""
    lobbies = Lobby.objects.filter(pk__in=delivery.subjects, queue__competition=delivery.competition).order_by("pk")
    listed = list(with_seats(lobbies)[:MOST_LINES])
    heading = [delivery.get_topic_display(), *(isolated(each.queue.name) for each in listed[:1])]
    lines = [" · ".join(heading), *(line for each in listed for line in _lobby_lines(each, delivery.topic))]
    path = listed[0].queue.get_absolute_url() if listed else reverse("queues")
    return Announcement(lines, path, {"lobbies": described(lobbies, with_external_ids=True)})


def _lobby_lines(lobby: Lobby, topic: str) -> Iterator[str]:
    """A team a line."""
    if topic == Topic.LOBBY_ENDED:
        yield f"{lobby.get_state_display()}: {in_words(lobby, isolated)}"
        return
    if will_be_drafted(lobby):
        yield ", ".join(isolated(seat.player.name) for seat in lobby.seats.all())
    for team in () if will_be_drafted(lobby) else teams_of(lobby):
        names = ", ".join(
            isolated(f"{seat.player} ({seat.role})" if seat.role else seat.player.name) for seat in team.seats
        )
        yield _("Team %(number)s: %(names)s") % {"number": team.side + 1, "names": names}
    if lobby.map:
        yield _("Map: %(name)s") % {"name": isolated(lobby.map)}
    if lobby.is_choosing:
        yield lobby.get_state_display()
    if lobby.is_checking:
        yield _("Everyone has %(seconds)s s to accept.") % {"seconds": lobby.queue.options.accept_seconds}


def _line(match: Listed) -> str:
    players = {each.pk: each for side in match.sides for each in side.players}
    words = result_in_words(match.event.sides, players, match.competition.ruleset.scoring)
    return f"{words} ({isolated(match.unusual_outcome)})" if match.unusual_outcome else words


def _match(match: Listed) -> dict[str, Any]:
    event = match.event
    changes = match.changes if event.is_final_match and not match.competition.recalculating else {}
    return {
        "id": event.pk,
        "url": _url(event),
        "status": "void" if event.is_void else event.status,
        "played_at": event.at,
        "outcome": match.competition.ruleset.outcome(event.outcome_id).name,
        **match_details(event.sides),
        "sides": [
            {
                "place": side.place,
                "score": side.score,
                **side_details(side),
                "players": [{"id": each.pk, "name": each.name, "delta": changes.get(each.pk)} for each in side.players],
            }
            for side in match.sides
        ],
    }


def _url(subject: Any) -> str:
    return f"{settings.SITE_URL}{subject.get_absolute_url()}"


DESCRIBERS = {
    Topic.FINAL: _matches,
    Topic.CORRECTED: _matches,
    Topic.VOIDED: _matches,
    Topic.DISPUTED: _matches,
    Topic.FINISHED: _season,
}
