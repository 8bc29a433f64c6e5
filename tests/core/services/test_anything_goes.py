"""Seeded runs of every way that a match can change, each checked against its preview and a count from scratch."""

from collections import Counter
from contextlib import suppress
from random import Random

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.db import transaction
from django.utils import timezone

from league.core.models import Match, Player
from league.core.queries.previews import who_would_move
from league.core.queries.standings import standings_of
from league.core.queries.verification import first_difference
from league.core.services import matches, rules, seasons, voids
from league.core.services.recalculation import catch_up
from league.importing.services import undo
from league.importing.services.undo import dismiss_newcomers, propose_undo
from league.merging.models import Merge
from league.merging.services import merges
from league.merging.services.anonymity import anonymise_player
from league.reporting.models import Report
from league.reporting.queries.reporters import Reporter
from league.reporting.services import confirmations, disputes, reports
from league.tournaments.queries.state import Tournament
from league.tournaments.services import rulings
from ratings.errors import Refused
from ratings.events import Side, places_from_scores
from tests.importing.commands import bring, named, run, sheet
from tests.reporting.cast import organiser, version
from tests.support.factories import day, player, season
from tests.tournaments.building import bracket, draw, round_robin, swiss

STEPS = 50


class Run:
    def __init__(self, club, seed):
        self.club, self.random, self.staff = club, Random(seed), organiser(club)
        self.rows, self.promised = [], None
        for name in "ABCDEFGH":
            player(name)

    def pick(self, rows):
        if not (found := list(rows.order_by("pk"))):
            raise Refused("There is none.")
        return self.random.choice(found)

    def matches(self, *statuses):
        return Match.objects.filter(competition=self.club, status__in=statuses)

    def reported(self):
        return self.pick(self.matches("reported", "disputed", "final").filter(report__isnull=False))

    def someone(self, **lookups):
        return self.pick(Player.objects.filter(alias_of=None, **lookups))

    def fixture(self):
        return self.pick(self.matches("scheduled")) if self.matches("scheduled").exists() else None

    def result(self, like, *outcomes):
        ids = like.player_ids if like and self.random.random() < 0.8 else [self.someone().pk, self.someone().pk]
        scores = self.random.choices(range(4), k=2)
        sides = [Side((pk,), *rest) for pk, *rest in zip(ids, places_from_scores(scores), scores, strict=True)]
        if not outcomes:
            return matches.Result(sides)
        return matches.Result(sides, day(self.random.randrange(40)), self.random.choice(outcomes))

    def account(self, match, side):
        person = Player.objects.get(pk=match.sides[side].players[0])
        person.user = person.user or User.objects.create_user(f"user{User.objects.count()}")
        person.save()
        return person.user

    def table(self):
        self.club.refresh_from_db()
        return {row.player.pk: (row.rating, row.rank) for row in standings_of(self.club)}

    def promise(self, *changes):
        for change in changes:
            self.promised = self.table()
            for move in who_would_move(change).moves:
                self.promised.pop(move.player.pk, None)
                self.promised |= {move.player.pk: move.new[1:]} if move.new else {}

    def do_record(self):
        result = self.result(fixture := self.fixture(), "Normal", "Normal", "Forfeit")
        if fixture:
            matches.edit_match(fixture, result, None)
        else:
            matches.record_match(self.club, result, None)

    def do_report(self):
        result = self.result(fixture := self.fixture())
        reports.report_result(self.club, result, Reporter(self.account(result, 0)), fixture)

    def do_confirm(self):
        match = self.reported()
        confirmations.confirm_result(match, self.account(match, 1), version(match))

    def do_time_out(self):
        Report.objects.exclude(due_at=None).update(due_at=timezone.now())
        confirmations.finalise_due_reports()

    def do_contest(self):
        match = self.reported()
        confirmations.contest_result(match, self.account(match, 1), "Wrong")

    def do_uphold(self):
        match = self.reported()
        disputes.uphold_result(match, self.staff, version(match))

    def do_correct(self):
        match = self.reported()
        disputes.correct_result(match, self.result(match), self.staff)

    def do_take_back(self):
        match = self.reported()
        reports.withdraw_report(match, self.account(match, 0))

    def do_edit(self):
        result = self.result(match := self.pick(self.matches("final")), "Normal", "Forfeit")
        self.promise(matches.propose_edit(match, result))
        matches.edit_match(match, result, None)

    def do_void(self):
        ids = {self.pick(self.matches("final", "reported", "disputed")).pk for _ in range(2)}
        self.promise(voids.propose_void(self.club, ids))
        voids.void_matches(self.club, ids, None)

    def do_merge(self):
        pair = self.someone(user=None), self.someone()
        self.promise(*(each.change() for each in merges.propose_merge(*pair) if self.club.is_open))
        merges.merge_players(*pair, None)

    def do_unmerge(self):
        merge = self.pick(Merge.objects.all())
        self.promise(*(each.change() for each in merges.propose_unmerge(merge)))
        merges.unmerge_players(merge, None)

    def do_import(self):
        rows = [row for row in self.rows if self.random.random() < 0.85]
        for _ in range(3):
            names = self.random.sample("ABCDEFGHIJKL", 2)
            if fixture := self.fixture():
                names = [Player.objects.get(pk=pk).name for pk in fixture.player_ids]
            score = self.random.choice(["2,1", "0,3", "1,1", ","])
            rows.append(",".join([str(day(self.random.randrange(40)).date()), *names, score]))
        bring(sheet(*rows), "--changed-rows", self.random.choice(["replace", "keep"]), slug=self.club.slug)
        self.rows = rows

    def do_undo(self):
        record = self.pick(self.club.imports.filter(undone_at=None))
        self.promise(propose_undo(record))
        if job := undo.begin_undoing(record, None):
            undo.run_undoing(job.pk)
            job.refresh_from_db()
            assert not job.is_live
            if job.error:
                raise Refused(job.error)

    def do_dismiss(self):
        dismiss_newcomers()

    def do_withdraw(self):
        if ruling := self.club.rulings.exclude(kind="bye").first():
            rulings.take_back_ruling(ruling, None)
        elif not self.club.is_rated:
            rulings.make_rulings(self.club, rulings.withdrawal(self.someone(), "annul"), None)

    def do_propagate(self):
        worth = self.random.randrange(1, 4)
        self.club.discipline.outcome_types.update(winner_points=worth + 1, multiplier=worth)
        self.promise(rules.propose_propagation(self.club))
        rules.propagate(self.club, None)

    def do_draw_next_round(self):
        if self.club.slug == "swiss":
            draw(self.club)

    def do_anonymise(self):
        anonymise_player(self.someone(), None)

    def do_merge_while_finished(self):
        catch_up(self.club)
        seasons.finish_competition(self.club, None)
        with suppress(Refused):
            self.do_merge()
        self.check()
        seasons.reopen_competition(self.club, None)

    def step(self):
        usual = ["do_record", "do_report", "do_report", "do_import", "do_merge"] * 2
        name = self.random.choice([each for each in dir(self) if each.startswith("do_")] + usual)
        self.club, self.promised = named(self.club.slug), None
        try:
            with transaction.atomic():
                getattr(self, name)()
        except (Refused, CommandError):
            self.promised = None
        with transaction.atomic():
            self.check()
            # So that owed work also piles up.
            transaction.set_rollback(self.random.random() < 0.5)

    def check(self):
        catch_up(self.club)
        assert first_difference(self.club) is None
        assert self.promised in (None, self.table())
        if tournament := not self.club.is_rated and Tournament(self.club):
            playing = {pk for each in self.matches("final", "scheduled") for pk in each.player_ids}
            assert playing <= tournament.players.keys()
        if self.club.mode == "championship":
            gone = set(self.club.rulings.filter(kind="annul").values_list("player", flat=True))
            shown = {pk: points for pk, (points, _rank) in self.table().items() if points and pk not in gone}
            assert shown == self.points(each for each in self.matches("final") if gone.isdisjoint(each.player_ids))

    def points(self, counted):
        points, outcomes = Counter(), {each.id: each for each in self.club.ruleset.outcomes}
        for match in counted:
            worth, (first, second) = outcomes[match.outcome_id], sorted(match.sides, key=lambda side: side.place)
            is_draw = first.place == second.place
            points[first.players[0]] += 1 if is_draw else worth.winner_points
            points[second.players[0]] += 1 if is_draw else worth.loser_points
        for bye in self.club.rulings.filter(kind="bye").exclude(player__rulings__kind="annul"):
            points[bye.player_id] += self.club.ruleset.outcomes[0].winner_points
        return +points


KINDS = {
    "free play": lambda: season(system="championship"),
    "round robin": lambda: round_robin("ABCDEF"),
    "swiss": lambda: swiss("ABCD"),
    "bracket": lambda: bracket("ABCDEF"),
    "transfer": lambda: season(placement_matches=2),
    "skill": lambda: season(system="skill", first_side="home", placement_matches=2),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(1))
def test_the_table_follows_every_change_and_survives_an_export(db, monkeypatch, kind, seed):
    monkeypatch.setattr(undo, "MOST_EVENTS_IN_A_REQUEST", 2)
    story = Run(KINDS[kind](), seed)
    for _ in range(STEPS):
        story.step()
    catch_up(story.club)
    bring(run("export_matches", story.club.slug, "--format", "json").out, "--create", slug="copy")
    table, story.club, story.promised = story.table(), named("copy"), None
    story.check()
    assert story.table() == table
