"""Queues to join, and a day of one's history for the health charts."""

from datetime import timedelta
from random import Random

from django.db.models import F
from django.utils import timezone

from league.core.models import Competition, Player
from league.demo.cast import GAMERS, Cast
from league.queues.models import Lobby, Queue, QueueRegion, Seat
from league.queues.queries.matcher_input import waiting_members
from league.queues.rules import Wishes
from league.queues.services import departures, endings, ready_check, setup, tickets
from league.queues.services.passes import match_queue

LOBBIES = 14
REGIONS = ("europe", "america")


def build(random: Random) -> None:
    seasons = Competition.objects.in_bulk(["foosball", "skirmish"], field_name="slug")
    setup.create_queue(Queue(name="Foosball pick-up", team_size=2, competition=seasons["foosball"]), None)
    ranked = setup.create_queue(Queue(name="Skirmish 5v5", team_size=5, competition=seasons["skirmish"]), None)
    setup.add_role_template(ranked, None)

    casual = Queue(name="Skirmish warm-up", team_size=2, competition=seasons["skirmish"], casual=True)
    setup.create_queue(casual, None)
    setup.change_queue(casual, None, [QueueRegion(queue=casual, name=name) for name in REGIONS])
    setup.change_queue_settings(casual, {"decline_penalty": 0}, None)
    players = Cast(GAMERS, random).players
    for hours_ago in sorted(random.choices(range(20), k=LOBBIES), reverse=True):
        _play(casual, random.sample(players, 4), random, timedelta(hours=hours_ago))
    setup.change_queue_settings(casual, {"decline_penalty": 60}, None)


def _play(queue: Queue, players: list[Player], random: Random, ago: timedelta) -> None:
    region = random.choice(REGIONS)
    for player in players:
        ticket = tickets.join(queue, player, Wishes(), {region: [random.randint(20, 70)] * 5})
        ticket.joined_at -= timedelta(seconds=random.randint(20, 240))
        ticket.save()
    match_queue(queue)
    if lobby := queue.lobbies.filter(ended_at=None).first():
        if random.random() < 0.15:
            departures.leave_lobby(lobby, players[0])
        else:
            for seat in Seat.objects.filter(lobby=lobby):
                ready_check.accept(lobby, seat.player)
            endings.finish_unrated(lobby)
        ended_at = timezone.now() - ago - timedelta(minutes=5)
        Lobby.objects.filter(pk=lobby.pk).update(
            created_at=F("created_at") - ago - timedelta(minutes=20), ended_at=ended_at
        )
    for member in waiting_members(queue):
        departures.leave_queue(queue, member.player)
