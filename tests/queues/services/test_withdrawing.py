import pytest

from league.core.models import Match
from league.core.services.players import delete_player, save_player
from league.merging.services.merges import merge_players
from league.queues.models import Lobby, QueuePenalty, Ticket
from league.queues.services import departures, ready_check
from league.queues.services.timers import run_queues
from league.webhooks.models import Webhook
from tests.queues.cast import FOUR, drawn, join, playing, situation, waiting
from tests.support.factories import player, season


@pytest.fixture
def ladder(db):
    """Not an arena, where a day spent queueing is history that keeps a player from being deleted."""
    return season()


def retire(person):
    person.retired = True
    save_player(person, None)


every_way_out = pytest.mark.parametrize(
    "remove",
    [retire, lambda person: delete_player(person, None), lambda person: merge_players(person, player("Zed"), None)],
    ids=["retired", "deleted", "merged"],
)


@every_way_out
@pytest.mark.parametrize("is_matched", [False, True])
def test_someone_who_is_gone_is_not_matched_and_the_rest_keep_their_waiting_time(queue, remove, is_matched):
    join(queue, *FOUR)
    joined = dict(Ticket.objects.exclude(members__player=player("Ada")).values_list("pk", "joined_at"))
    if is_matched:
        drawn()
    remove(player("Ada"))
    run_queues()
    assert waiting() == ["Bob", "Cy", "Di"]
    assert dict(Ticket.objects.live().values_list("pk", "joined_at")) == joined
    assert not Lobby.objects.filter(ended_at=None).exists()
    assert not QueuePenalty.objects.exists()


@every_way_out
def test_a_seat_that_was_offered_to_someone_who_is_gone_goes_to_the_next(queue, remove):
    departures.leave_lobby(lobby := playing(queue), player("Ada"))
    join(queue, "Eve", "Fay")
    run_queues()
    remove(player("Eve"))
    run_queues()
    ready_check.accept(lobby, player("Fay"))
    assert set(Match.objects.get().player_ids) == {player(name).pk for name in ("Bob", "Cy", "Di", "Fay")}
    assert QueuePenalty.objects.get().player == player("Ada")


def test_two_duplicates_who_are_both_waiting_keep_one_ticket(queue):
    join(queue, "Ada", "Adah")
    merge_players(player("Adah"), player("Ada"), None)
    assert waiting() == ["Ada"]


def test_the_survivor_of_a_merge_takes_over_a_match_in_progress(queue):
    playing(queue)
    join(queue, "Zed")
    merge_players(player("Ada"), player("Zed"), None)
    assert (waiting(), situation(queue, "Zed").stage) == ([], "playing")


def test_with_redis_news_of_a_lobby_does_not_wait_for_the_sweep(
    queue, settings, monkeypatch, django_capture_on_commit_callbacks
):
    webhook = Webhook.objects.create(name="Bot", url="https://bot.invalid/", lobbies=True)
    join(queue, *FOUR)
    sent = []
    settings.REDIS_URL = "redis://redis.invalid"
    monkeypatch.setattr("league.celery.send", sent.extend)
    with django_capture_on_commit_callbacks(execute=True):
        drawn()
    assert sent == [("league.WebhookDelivery", webhook.deliveries.get(topic="lobby.found").pk)]
