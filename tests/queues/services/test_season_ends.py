"""A season ends while one of its queues has a match without a result."""

from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from league.core.admin.pages import page_url
from league.core.models import Competition, Match
from league.core.queries.calendar import end_of
from league.core.queries.verification import first_difference
from league.core.services.schedule import finish_ended_seasons
from league.core.services.seasons import finish_competition, next_season
from league.core.services.voids import void_matches
from league.reporting.services.reports import withdraw_report
from ratings.errors import Refused
from tests.queues.cast import playing, queue_for, set_clock
from tests.reporting.cast import account, confirm, report
from tests.support.factories import ratings, season
from tests.support.forms import Organiser

pytestmark = pytest.mark.django_db
NAMED = "has no result yet: .*(Ada.* against .*Bob|Bob.* against .*Ada)"


def duel(ladder):
    return playing(queue_for(ladder, team_size=1), "Ada", "Bob")


def test_finishing_names_the_match_and_waits_for_it(ladder, owner):
    lobby = duel(ladder)
    assert "has no result yet" in Organiser(owner).visit(page_url(ladder, "finish")).text
    with pytest.raises(Refused, match=NAMED):
        finish_competition(ladder, None)
    void_matches(ladder, [lobby.match_id], None)
    finish_competition(ladder, None)
    assert ladder.is_finished


def test_the_clock_waits_too_and_the_result_counts_in_its_own_season(monkeypatch):
    ladder = season(ends_on=str(timezone.localdate()))
    duel(ladder)
    set_clock(monkeypatch, end_of(ladder.ends_on) + timedelta(minutes=10))
    finish_ended_seasons()
    confirm(report(ladder, "Ada", "Ada>Bob"), "Bob")
    assert ratings(ladder)["Ada"] > ratings(ladder)["Bob"]
    finish_ended_seasons()
    assert Competition.objects.get().is_finished


@pytest.mark.parametrize("way", ["command", "clock"])
def test_the_next_season_takes_the_match_over_at_the_same_address(client, monkeypatch, way):
    ladder = season(ends_on=str(timezone.localdate()), rolls_over="on")
    pk = duel(ladder).match_id
    if way == "clock":
        set_clock(monkeypatch, end_of(ladder.ends_on) + timedelta(minutes=1))
        finish_ended_seasons()
    else:
        call_command("next_season", "ladder", "ladder-2")
    successor = ladder.successors.get()
    client.force_login(account("Ada"))
    assert client.get(f"/matches/{pk}/report/").status_code == 200
    assert confirm(report(successor, "Ada", "Ada>Bob"), "Bob").pk == pk
    assert set(Match.objects.get().participants.values_list("competition", flat=True)) == {successor.pk}
    assert first_difference(successor) is None


def test_a_season_that_has_not_begun_cannot_take_it_over(ladder):
    duel(ladder)
    with pytest.raises(Refused, match=NAMED):
        next_season(ladder, "next", {"starts_on": str(timezone.localdate() + timedelta(days=3))}, None)
    assert Competition.objects.get().is_open


def test_a_withdrawn_result_belongs_to_the_season_in_which_it_was_played(ladder):
    duel(ladder)
    withdraw_report(report(ladder, "Ada", "Ada>Bob"), account("Ada"))
    with pytest.raises(Refused, match=NAMED):
        next_season(ladder, "next", {}, None)
