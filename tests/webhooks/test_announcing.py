import base64
import hashlib
import hmac

import pytest
from django.core.management import call_command
from django.db import transaction

from league.core.models import Player
from league.core.services.competitions import change_options
from league.core.services.matches import edit_match, record_match
from league.core.services.seasons import next_season
from league.core.services.voids import void_matches
from league.reporting.queries.reporters import Reporter
from league.reporting.services.confirmations import confirm_result, contest_result
from league.reporting.services.reports import report_result, withdraw_report
from league.webhooks.models import WebhookDelivery
from tests.reporting.cast import account
from tests.support.factories import day, play, player, ratings, result, season


def test_a_final_result_arrives_with_its_changes_and_a_signature(receiver):
    webhook, ladder = receiver.webhook(), season()
    match = play(ladder, "Ada>Bob", (10, 4))
    [body] = receiver.collect()
    [told] = body["data"]["matches"]
    assert (body["type"], body["data"]["competition"]["slug"], told["id"]) == ("match.final", "ladder", match.pk)
    ada = {"id": player("Ada").pk, "name": "Ada", "delta": ratings(ladder)["Ada"] - 1000}
    assert told["sides"][0] == {"place": 1, "score": 10, "players": [ada]}

    [request] = receiver.requests
    signed = f"{request.headers['webhook-id']}.{request.headers['webhook-timestamp']}.".encode() + request.body
    digest = hmac.new(base64.b64decode(webhook.secret[6:]), signed, hashlib.sha256).digest()
    assert request.headers["webhook-signature"] == "v1," + base64.b64encode(digest).decode()


def test_corrections_voids_and_the_end_of_a_season_arrive_in_order(receiver):
    receiver.webhook()
    ladder = season()
    first, second = play(ladder, "Ada>Bob"), play(ladder, "Cy>Bob")
    edit_match(first, result(ladder, "Bob>Ada"), None, "a private reason")
    void_matches(ladder, [second.pk], None, "a private reason")
    ratings(ladder)
    next_season(ladder, "next", {}, None)
    bodies = receiver.collect()
    kinds = ["match.final", "match.final", "match.corrected", "match.voided", "season.finished"]
    assert [each["type"] for each in bodies] == kinds
    assert [row["name"] for row in bodies[-1]["data"]["standings"]] == ["Bob", "Ada"]
    assert "private" not in str(bodies)


def test_a_report_is_news_only_once_it_is_confirmed_or_disputed(receiver):
    receiver.webhook()
    ladder, ada, bob = season(), account("Ada"), account("Bob")
    agreed, contested, withdrawn = (report_result(ladder, result(ladder, "Ada>Bob"), Reporter(ada)) for _ in range(3))
    withdraw_report(withdrawn, ada)
    assert receiver.collect() == []
    confirm_result(agreed, bob, agreed.report.version)
    contest_result(contested, bob, "She cheated")
    bodies = receiver.collect()
    assert [each["type"] for each in bodies] == ["match.final", "match.disputed"]
    assert "cheated" not in str(bodies)


def test_a_private_competition_reaches_only_its_own_webhooks(receiver):
    public, private = season("public"), season("private", visibility="private")
    receiver.webhook("/all")
    receiver.webhook("/public", competition=public)
    receiver.webhook("/private", competition=private)
    receiver.webhook("/off", competition=private, active=False)
    receiver.webhook("/no-results", competition=private, results=False)
    play(private, "Ada>Bob")
    receiver.collect()
    assert [each.path for each in receiver.requests] == ["/private"]


def test_what_was_owed_is_held_back_if_the_competition_has_gone_private(receiver):
    receiver.webhook()
    ladder = season()
    play(ladder, "Ada>Bob")
    change_options(ladder, {"visibility": "private"}, None)
    assert receiver.collect() == []
    assert "made private" in WebhookDelivery.objects.get().error


@pytest.mark.parametrize(("visibility", "carried"), [("public", 1), ("private", 0)])
def test_the_next_season_keeps_the_webhooks_unless_it_is_more_private(receiver, visibility, carried):
    ladder = season()
    receiver.webhook(competition=ladder)
    assert next_season(ladder, "next", {"visibility": visibility}, None).webhooks.count() == carried


def test_many_voids_make_one_message(receiver):
    ladder = season()
    matches = [play(ladder, "Ada>Bob", at=day(number)) for number in range(12)]
    receiver.webhook(format="discord")
    void_matches(ladder, [each.pk for each in matches], None)
    [body] = receiver.collect()
    assert body["content"].count("Ada beat Bob") == 10
    assert "and 2 more" in body["content"]
    assert receiver.requests[0].path == "/hook?wait=true"


def test_nothing_is_owed_for_a_match_that_was_rolled_back(receiver):
    receiver.webhook()
    ladder = season()
    with transaction.atomic():
        play(ladder, "Ada>Bob")
        assert WebhookDelivery.objects.exists()
        transaction.set_rollback(True)
    assert not WebhookDelivery.objects.exists()


def test_an_import_announces_nothing(receiver, tmp_path):
    receiver.webhook()
    sheet = tmp_path / "results.csv"
    sheet.write_text("date,winner,loser\n2024-01-01,Ada,Bob\n")
    call_command("import_matches", str(sheet), "--competition=old", "--create", "--set=visibility=public")
    assert Player.objects.count() == 2
    assert not WebhookDelivery.objects.exists()


def test_recording_stays_within_twelve_queries_however_many_webhooks(receiver, django_assert_max_num_queries):
    ladder = season()
    for _ in range(5):
        receiver.webhook()
    entered = result(ladder, "A+B>C+D")
    with django_assert_max_num_queries(12):
        record_match(ladder, entered, None)
    assert WebhookDelivery.objects.count() == 5
