"""Building the demo is slow, so one test builds it and tries everything."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from league.challenges.queries import CurrentList
from league.challenges.services.challenges import Agent, make_challenge
from league.challenges.services.deadlines import enforce_deadlines
from league.core.models import Competition, Event, Match, Player
from league.core.queries.verification import first_difference
from league.core.services.matches import Result
from league.core.services.recalculation import catch_up
from league.core.services.seasons import finish_competition
from league.demo.access import open_demo
from league.demo.bots import take_turn
from league.demo.cast import VISITOR
from league.demo.club import ensure_demo
from league.demo.guide import Scene, suggestions
from league.queues.models import Queue
from league.queues.services.timers import run_queues
from league.reporting.queries.reporters import Reporter
from league.reporting.services.confirmations import finalise_due_reports
from league.reporting.services.reports import report_result
from league.tournaments.services.draws import propose_draw, publish_draw
from league.tournaments.services.fixtures import enter_results
from ratings.events import Side, players_of
from ratings.systems import SYSTEMS


def test_the_demo_shows_every_system_with_right_numbers_is_built_once_and_can_be_tried_again(db, client, monkeypatch):
    ensure_demo()
    matches = Match.objects.count()
    ensure_demo()

    assert Match.objects.count() == matches
    assert {competition.ruleset.system for competition in Competition.objects.all()} >= set(SYSTEMS)
    assert {first_difference(competition) for competition in Competition.objects.all()} == {None}

    now, passed = timezone.now, []
    monkeypatch.setattr(timezone, "now", lambda: now() + sum(passed, timedelta()))
    open_demo(needs_key=False)
    visitor = Visitor(client, passed)
    visitor.try_everything()

    passed.append(timedelta(weeks=6))
    finalise_due_reports()
    enforce_deadlines()
    finish_competition(season(Scene.GAMES), None)
    visitor.try_everything()
    # This passes the Swiss's last round.
    for _round in range(2):
        visitor.pair()
    for name in suggestions().keys() - {"confirm", "challenge", "climb", "pair", "queue"}:
        visitor.choose(name)


def season(scene):
    return Competition.objects.get(slug=scene.slug)


class Visitor:
    def __init__(self, client, passed):
        self.client, self.passed, self.player = client, passed, Player.objects.get(name=VISITOR)

    def choose(self, name):
        page = self.client.post(f"/demo/{name}/", follow=True)
        assert (page.status_code, page.request["PATH_INFO"] != "/demo/") == (200, True), (name, page.text)
        return page

    def wait(self, seconds):
        self.passed.append(timedelta(seconds=seconds))
        take_turn()
        run_queues()

    def try_everything(self):
        self.confirm()
        self.climb()
        self.pair()
        self.queue()

    def confirm(self):
        self.choose("confirm")
        [match] = Match.objects.filter(competition=season(Scene.OFFICE), status=Event.Status.REPORTED)
        self.client.post(f"/matches/{match.pk}/confirm/", {"version": match.report.version})
        assert Match.objects.get(pk=match.pk).is_final_match

    def climb(self):
        self.choose("challenge")
        ladder, pk = season(Scene.TENNIS), self.player.pk
        opponent = CurrentList(ladder).options_of(pk).opponents[0]
        challenge = make_challenge(ladder, self.player, opponent.player, Agent(self.player.user, [pk]))
        self.wait(1)
        challenge.refresh_from_db()
        assert self.choose("climb").request["PATH_INFO"] == f"/matches/{challenge.match_id}/report/"
        win = Result([Side((pk,), 1), Side((opponent.player.pk,), 2)])
        report_result(ladder, win, Reporter(User.objects.get(player=pk)), Match.objects.get(pk=challenge.match_id))
        self.wait(5)
        assert CurrentList(ladder).places[pk].rank == opponent.rank

    def pair(self):
        self.choose("pair")
        swiss = season(Scene.CHESS)
        [last] = Match.objects.filter(competition=swiss, status=Event.Status.SCHEDULED)
        enter_results(swiss, {last.pk: Result([Side(side.players, 1, 0.5) for side in last.sides])}, None)
        publish_draw(swiss, propose_draw(swiss), None)

    def queue(self):
        self.choose("queue")
        queue = Queue.objects.get()
        self.client.post(f"/queues/{queue.slug}/join/")
        for _second in range(4):
            self.wait(1)
        lobby = queue.lobbies.get(ended_at=None)
        self.client.post(f"/lobbies/{lobby.pk}/accept/")
        self.wait(9)
        self.wait(5)
        catch_up(queue.competition)
        match = Match.objects.get(lobbies=lobby)
        assert match.is_final_match
        assert self.player.pk in players_of(match.sides)
