"""Whatever is done to a season's past, in whatever order, the stored numbers equal a fresh replay."""

from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from league.core.models import Adjustment, Event, LedgerRow, Match, Participant, PreviewJob
from league.core.models.event import Transition
from league.core.queries.calendar import day_of, end_of
from league.core.queries.history import counted_events
from league.core.queries.previews import Change, match_changes, who_would_move
from league.core.queries.rows import table_of
from league.core.queries.standings import Standings
from league.core.queries.states import starting_ratings, states_at
from league.core.queries.verification import first_difference
from league.core.services import adjustments, history, matches, rules, voids
from league.core.services.locks import locked
from league.core.services.recalculation import catch_up
from league.core.services.starting_ratings import propose_starting_ratings, set_starting_ratings
from league.infra.models import to_json
from league.queues.services.tickets import record_queue_day
from ratings.events import Side, Statistics, places_from_scores
from ratings.replay import replay
from ratings.state import Cause, States
from tests.support.factories import day, player, season

# Few distinct times, so that ties are common, and gaps long enough for decay and comebacks.
times = st.sampled_from([day(number) for number in (0, 1, 2, 11, 12, 30, 31, 70)]) | st.none()
seats = st.permutations(range(6))
scores = st.lists(st.integers(0, 5), min_size=3, max_size=3)
picks = st.integers(0, 1000)


def summary(rows):
    return {row.player.pk: (row.rating, row.rank) for row in rows}


class History(RuleBasedStateMachine):
    options = None

    def __init__(self):
        super().__init__()
        self.savepoint = transaction.savepoint()
        self.season = season(**self.options)
        self.players = [player(name, team=self.season.ruleset.rates_teams) for name in "ABCDEF"]
        self.promised = None

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    def result(self, order, score, at, shape):
        engine, ids = self.season.ruleset.engine, [self.players[index].pk for index in order]
        sizes = [(1, 1), (2, 2), (1, 2), (1, 1, 1)][shape % (4 if engine.most_sides > 2 else 2)]
        sizes = (1, 1) if self.season.ruleset.rates_teams else sizes
        score = score[: len(sizes)]
        if not engine.allows_draws and score[0] == score[1]:
            score = [score[0] + 1, score[1]]
        lineups = [tuple(ids.pop() for _ in range(size)) for size in sizes]
        statistics = dict.fromkeys(lineups[0], Statistics(kd=2, party=1)) if shape % 3 == 0 else {}
        sides = list(map(Side, lineups, places_from_scores(score), score))
        return matches.Result(sides, at, "Forfeit" if shape % 7 == 6 else "Normal", statistics)

    def promise(self, change):
        self.promised = summary(Standings(self.season))
        # As a job would be handed it.
        stored = PreviewJob._meta.get_field("change").decode(to_json(change.stored()))
        for move in who_would_move(Change.from_stored(self.season, stored)).moves:
            assert move.old != move.new
            assert self.promised.pop(move.player.pk, None) == (move.old and move.old[1:])
            self.promised |= {move.player.pk: move.new[1:]} if move.new else {}

    def pick(self, model, pick, status=Event.Status.FINAL):
        found = list(model.objects.filter(competition=self.season, status=status).order_by("pk"))
        if found:
            found[pick % len(found)].competition = self.season
            return found[pick % len(found)]
        return None

    @rule(order=seats, score=scores, at=times, shape=picks)
    def record(self, order, score, at, shape):
        result = self.result(order, score, at, shape)
        previewed = match_changes(matches.propose_match(self.season, result))
        self.promise(matches.propose_match(self.season, result))
        match = matches.record_match(self.season, result, None)
        if shape % 2:
            catch_up(self.season)
            official = [entry for entry in LedgerRow.objects.get(pk=match.pk).entries if entry.cause != Cause.DECAY]
            assert {each.player.pk: each.after for each in previewed} == {each.player: each.after for each in official}

    @rule(pick=picks, order=seats, score=scores, at=times, shape=picks)
    def edit(self, pick, order, score, at, shape):
        if match := self.pick(Match, pick):
            result = self.result(order, score, at, shape)
            self.promise(matches.propose_edit(match, result))
            matches.edit_match(match, result, None)

    @rule(order=seats, score=scores, at=times)
    def report(self, order, score, at):
        matches.record_match(self.season, self.result(order, score, at, 1), None, status=Event.Status.REPORTED)

    @rule(pick=picks)
    def confirm(self, pick):
        if match := self.pick(Match, pick, Event.Status.REPORTED):
            matches.edit_match(match, matches.Result(match.sides), None, transition=Transition.CONFIRM)
            self.promised = None

    @rule(chosen=st.lists(picks, min_size=1, max_size=3))
    def void(self, chosen):
        if ids := {match.pk for pick in chosen if (match := self.pick(Match, pick))}:
            self.promise(voids.propose_void(self.season, ids))
            voids.void_matches(self.season, ids, None)

    @rule(pick=picks, status=st.sampled_from([Event.Status.FINAL, Event.Status.REVERSED]))
    def remove(self, pick, status):
        if match := self.pick(Match, pick, status):
            with locked(self.season):
                history.remove(self.season, [match.pk], "Undone")
            self.promised = None

    @rule(who=st.integers(0, 5), amount=st.sampled_from([-3000, -40, 25, 4000]), at=times)
    def adjust(self, who, amount, at):
        self.promise(adjustments.propose_adjustment(self.season, self.players[who], amount, "Why not", at))
        adjustments.adjust_rating(self.season, self.players[who], amount, "Why not", None, at)

    @rule(who=st.integers(0, 5), kind=st.sampled_from([*Event.FREEZES, Event.Kind.RESET]), at=times, days=picks)
    def freeze_or_reset(self, who, kind, at, days):
        at = at or timezone.now()
        until = None if kind == Event.Kind.RESET else days % 4 and day_of(at) + days % 80
        sides = (Side((self.players[who].pk,), place=1),)
        event = Event(competition=self.season, kind=kind, at=at, day=day_of(at), sides=sides, amount=until)
        self.promise(Change(self.season, [event]))
        with locked(self.season):
            history.store(self.season, event, "Fair play")

    @rule(pick=picks)
    def overturn(self, pick):
        if found := list(
            self.season.events.filter(kind__in=[*Event.FREEZES, Event.Kind.RESET], status="final").order_by("pk")
        ):
            event = found[pick % len(found)]
            event.status = Event.Status.VOID
            self.promise(Change(self.season, [event]))
            with locked(self.season):
                history.store_freezes(self.season, [event])

    @rule(pick=picks)
    def withdraw_adjustment(self, pick):
        if adjustment := self.pick(Adjustment, pick):
            self.promise(adjustments.propose_withdrawal(adjustment))
            adjustments.withdraw_adjustment(adjustment, None)

    @rule(who=st.sets(st.integers(0, 5), min_size=1), at=times)
    def sit_in_queue(self, who, at):
        record_queue_day(self.season, [self.players[index].pk for index in sorted(who)], at)
        self.promised = None

    @rule(who=st.integers(0, 5), rating=st.sampled_from([None, 5, 1400]))
    def set_start(self, who, rating):
        self.promise(propose_starting_ratings(self.season, {self.players[who].pk: rating}))
        set_starting_ratings(self.season, {self.players[who].pk: rating}, None)

    @rule(multiplier=st.sampled_from([0, 0.5, 2]), mode=st.sampled_from(["individual", "shared_resource"]))
    def propagate(self, multiplier, mode):
        self.season.discipline.outcome_types.update(multiplier=multiplier)
        self.season.discipline.team_mode = mode
        self.season.discipline.save()
        self.promise(rules.propose_propagation(self.season))
        rules.propagate(self.season, None)

    @precondition(lambda self: self.season.recalculating)
    @rule()
    def recalculate(self):
        catch_up(self.season)

    @invariant()
    def the_numbers_equal_a_replay(self):
        # Rolled back, so that owed work also piles up across steps.
        savepoint = transaction.savepoint()
        catch_up(self.season)
        assert first_difference(self.season) is None
        events = {event.pk: event for event in self.season.events.all()}
        table = Standings(self.season)[:]
        assert self.promised in (None, summary(table))
        assert table == table_of(self.season, self.replayed(events))
        assert self.season.match_count == sum(event.is_final_match for event in events.values())
        assert set(Participant.objects.values_list("event", "player", "at")) == {
            (event.pk, each, event.at) for event in events.values() for each in event.player_ids
        }
        cutoff = end_of(day(12).date()) - timedelta(days=len(events) % 3)
        earlier = {pk: state for pk, state in states_at(self.season, cutoff).items() if state.step}
        assert earlier == self.replayed({pk: event for pk, event in events.items() if event.at <= cutoff})
        transaction.savepoint_rollback(savepoint)
        self.season.refresh_from_db()

    def replayed(self, ids):
        engine = self.season.ruleset.engine
        events = [event for event in counted_events(self.season) if event.id in ids]
        return replay(engine, events, States(engine.base, starting_ratings(self.season)))


@pytest.mark.django_db
@pytest.mark.parametrize(
    "options",
    [
        {"system": "transfer", "placement_matches": 2, "uneven_sides": "on", "max_sides": 3},
        {"system": "margin"},
        {"system": "climb"},
        {"system": "arena", "placement_matches": 2, "return_matches": 2},
    ],
    ids=lambda options: options["system"],
)
def test_a_cascade_always_equals_a_fresh_replay_and_its_preview(options):
    machine = type("History", (History,), {"options": options})
    run_state_machine_as_test(machine, settings=settings(max_examples=12, stateful_step_count=25))
