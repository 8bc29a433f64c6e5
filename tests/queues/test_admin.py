import re

import pytest

from league.core.admin.pages import page_url
from league.queues.labels import QUEUE_SETTINGS
from league.queues.models import Lobby, Queue, QueuePenalty, QueueRegion
from league.queues.rules import QueueSettings
from league.queues.services import departures, passes
from tests.queues.cast import FOUR, drawn, join, playing, queue_for
from tests.support.factories import player, season


@pytest.fixture
def ladder(olive):
    competition = season()
    competition.organisers.add(olive.user)
    return competition


def test_a_plain_queue_takes_a_name_and_a_team_size(olive, ladder, client):
    assert ">Play<" not in client.get(ladder.get_absolute_url()).text
    added = olive.visit(page_url(Queue, "add")).press(name="Lunch 5v5", team_size=5)
    assert "Players find it under Play" in added.text
    queue = Queue.objects.get()
    assert (queue.slug, queue.competition, queue.steps.count(), queue.options.rematch_wait) == (
        "lunch-5v5",
        ladder,
        8,
        0,
    )
    assert ">Play<" in client.get(ladder.get_absolute_url()).text
    olive.visit(page_url(queue, "roles")).press()
    assert queue.roles.count() == 3
    assert "has roles already" in olive.visit(page_url(queue, "roles")).press().text


def test_an_organiser_needs_a_season_of_their_own(olive, ladder):
    for competition in ("", season("other").pk):
        olive.visit(page_url(Queue, "add")).press(name="Mine", competition=competition)
    assert not Queue.objects.exists()


def test_the_schedule_can_be_edited_and_another_preset_replaces_it(olive, ladder):
    queue = queue_for(ladder)
    olive.visit(page_url(queue)).press(values={"steps-0-window": 99})
    assert queue.steps.first().window == 99
    olive.visit(page_url(queue)).press(preset="phased")
    assert ([step.window for step in queue.steps.all()], Queue.objects.get().settings) == ([200, 400, 600], {})


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"steps-0-after": 5}, "starts at 0 seconds"),
        ({"team_size": 0}, "from 1 to 32"),
        ({"regions-TOTAL_FORMS": 1, "regions-0-name": "eu", "regions-0-adjacent": "mars"}, "no region called"),
        ({"servers-TOTAL_FORMS": 2, "servers-0-name": "a", "servers-1-name": "a"}, "duplicate"),
        ({"casual": "on"}, "let its matches end"),
    ],
)
def test_a_queue_that_could_not_work_is_refused_whole(olive, ladder, values, complaint):
    queue = queue_for(ladder)
    join(queue, "Ada")
    assert complaint in olive.visit(page_url(queue)).press(values=values, name="Changed").text
    assert Queue.objects.get().rules == queue.rules
    assert Queue.objects.get().name == "Pick-up"


def test_every_setting_has_a_label_and_only_changes_are_stored(olive, ladder):
    assert QUEUE_SETTINGS.keys() == QueueSettings.settings().keys()
    page = olive.visit(page_url(queue_for(ladder, preset="quick", parts=[QueueRegion(name="eu")]), "settings"))
    assert "Ideal ping (900) cannot be above" in page.press(ideal_ping=900).text
    page.press(accept_seconds=45)
    assert Queue.objects.get().settings == {"accept_seconds": 45}


def test_a_review_is_on_the_home_page_until_it_is_closed_beside_the_charts(olive, ladder):
    queue = queue_for(ladder, parts=[QueueRegion(name="eu"), QueueRegion(name="us")], settings={"review_sample": 1})
    join(queue, *FOUR, region="eu")
    departures.leave_lobby(drawn(), player("Ada"))
    passes.raise_reviews()
    assert "Too few lobbies are accepted" in olive.visit("/admin/").text
    assert "No lobby was drawn" in olive.visit(page_url(queue, "health", region="us", hours="x")).text
    health = olive.visit(page_url(queue, "health", region="eu"))
    assert "it was 0%, against a limit of 85%" in health.text
    assert "Lobbies 1" in health.text
    health.press()
    assert "Too few lobbies" not in olive.visit("/admin/").text
    olive.visit(page_url(QueuePenalty.objects.get(), "delete")).press("post", button_value="yes")
    assert join(queue, "Ada")


def test_a_queue_can_be_deleted_once_its_matches_are_called_off(olive, ladder):
    queue = queue_for(ladder)
    lobby = playing(queue)
    assert "against" in olive.visit(page_url(Lobby, "changelist")).text
    assert "matches in progress" in olive.visit(page_url(queue, "delete")).press("post", button_value="yes").text
    olive.visit(page_url(lobby, "call_off")).press()
    olive.visit(page_url(queue, "delete")).press("post", button_value="yes")
    assert not Queue.objects.exists()


def test_what_has_not_been_set_up_is_out_of_sight_and_keeps_its_values(olive, ladder):
    assert "Queue penalties" not in olive.visit("/admin/").text
    queue = queue_for(ladder, preset="phased", settings={"ideal_ping": 70})
    assert "Queue penalties" in olive.visit("/admin/").text
    page = olive.visit(page_url(queue, "settings"))
    assert not re.findall(r"\b(?:ping|region|role|platform|server)s?\b", page.text, re.IGNORECASE)
    page.press(accept_seconds=45)
    assert "Own continent" not in olive.visit(page_url(queue)).text
    olive.visit(page_url(queue)).press(values={"steps-0-window": 99})
    assert Queue.objects.get().settings == {"accept_seconds": 45, "ideal_ping": 70}
    assert [step.reach for step in queue.steps.all()] == ["own", "continent", "anywhere"]
