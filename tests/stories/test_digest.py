from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from django.contrib.auth.models import User
from django.test import Client

from league.core.models import Player
from league.core.services.seasons import next_season
from league.infra import outbox
from league.infra.models import Message
from league.stories.models import Digest
from league.stories.services.digests import send_digests, switch_digest
from tests.reporting.cast import account, organiser
from tests.stories.reading import bring, work
from tests.support.factories import play, player, season

ZONE = ZoneInfo("Pacific/Auckland")


def january(day, hour=9, minute=0):
    return datetime(2024, 1, day, hour, minute, tzinfo=ZONE)


@pytest.fixture
def ladder(settings, travel):
    settings.EMAIL_URL, settings.TIME_ZONE = "smtp://mail.example", ZONE.key
    travel(january(4))
    account("Ada")
    User.objects.update(email="ada@example.org")
    bring(ladder := season(visibility="private"), ["Ada>Bob"] * 5)
    return ladder


@pytest.fixture
def sent(travel, mailoutbox):
    def sent(at, meanwhile=lambda: None):
        mailoutbox.clear()
        travel(at)
        work()
        send_digests()
        send_digests()
        meanwhile()
        Message.objects.update(due_at=at)
        for message in Message.objects.due():
            outbox.send_message(message.pk)
        assert not Message.objects.unfinished().exists()
        return list(mailoutbox)

    return sent


def test_nothing_is_sent_until_an_organiser_switches_it_on_and_then_not_before_monday(ladder, sent, client):
    assert sent(january(8)) == []
    client.force_login(organiser(ladder))
    client.post(f"/admin/league/competition/{ladder.pk}/digest/", {"is_on": "on", "_save": ""})
    assert Digest.objects.filter(competition=ladder).exists()
    assert sent(january(9)) == []


def test_it_comes_once_on_monday_morning_for_all_competitions_and_never_empty(ladder, sent):
    teams, quiet = season("teams", system="margin"), season("quiet")
    bring(others := season("others"), ["Cy>Di"])
    play(teams, "Reds>Blues", (2, 0))
    player("Reds", team=True).members.add(player("Ada"))
    for each in ladder, teams, quiet, others:
        switch_digest(each, None, on=True)
    assert sent(january(8, 8, 59)) == []
    [mail] = sent(january(8))
    assert mail.to == ["ada@example.org"]
    assert all(each in mail.body for each in ("Won 5 matches in a row.", "/ladder/weeks/2024-01-01/", "Reds"))
    assert not any(each in mail.body for each in ("Quiet", "Others"))
    assert sent(january(9)) == sent(january(15)) == []


def test_it_tells_only_of_what_the_reader_may_see_when_it_is_sent(ladder, sent):
    switch_digest(ladder, None, on=True)
    assert sent(january(8), lambda: Player.objects.update(vouched_everywhere=False)) == []
    assert Message.objects.count() == 1


def test_its_link_stops_it_without_signing_in_and_the_next_season_keeps_it(ladder, sent):
    switch_digest(ladder, None, on=True)
    [mail] = sent(january(8))
    link, stranger = mail.body.split()[-1], Client(enforce_csrf_checks=True)
    assert "Stop the weekly digest" in stranger.get(link).text
    assert stranger.post(link[:-2] + "x/").status_code == 404
    assert "is off" in stranger.post(link, {"stop": ""}, follow=True).text
    bring(successor := next_season(ladder, "next", {}, None), ["Ada>Bob"], first_day=8)
    assert sent(january(15)) == []
    stranger.post(link, {"resume": ""})
    bring(successor, ["Ada>Bob"], first_day=15)
    assert "had 1 match." in sent(january(22))[0].body
