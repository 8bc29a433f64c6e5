import pytest
from django.contrib.auth.models import User

from league.core.admin.pages import page_url
from league.core.models import AuditEntry, Event, LedgerRow, Player
from league.core.queries.verification import first_difference
from league.core.services.players import delete_player
from league.queues.services.tickets import record_queue_day
from ratings.errors import Refused
from tests.reporting.cast import account, report
from tests.support.factories import play, player, ratings, season


def test_a_player_who_only_ever_queued_can_be_deleted(db):
    arena = season(system="arena")
    play(arena, "Ada=Bo")
    record_queue_day(arena, [player("Cy").pk, player("Ada").pk])
    before = ratings(arena)
    delete_player(player("Cy"), None)
    assert (Player.objects.count(), Event.objects.count(), LedgerRow.objects.count()) == (2, 2, 2)
    assert (ratings(arena), first_difference(arena)) == (before, None)
    with pytest.raises(Refused, match="has results"):
        delete_player(player("Ada"), None)


def test_deleting_an_account_keeps_its_player_and_their_results(admin, hers):
    match = report(hers, "Ada", "Ada>Bob")
    admin.visit(page_url(account("Ada"), "delete")).press(post="yes")
    assert player("Ada").user is None
    assert admin.visit(match.get_absolute_url()).status == 200
    assert "Account deleted" in admin.visit(page_url(AuditEntry, "changelist")).text


def test_an_administrator_cannot_delete_themselves(admin):
    assert admin.client.post(page_url(admin.user, "delete"), {"post": "yes"}).status_code == 403
    assert User.objects.contains(admin.user)
