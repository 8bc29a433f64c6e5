from collections import Counter, defaultdict
from random import Random

import pytest

from league.core.rules.ruleset import Outcome
from league.tournaments.rules.formats import Round, pair_swiss_round, swiss
from league.tournaments.rules.tables import LeagueSettings, Record, Result, Row, Tally, Withdrawal, build_tables
from ratings.events import Side

SWISS = LeagueSettings(fixtures="swiss", tiebreaks="buchholz")


def table_of(field, results=(), **facts):
    return build_tables(Record(results, groups=[field], **facts), SWISS)[0]


def play_out(size, count, random, places=((1, 2), (2, 1), (1, 1))):
    """Each round, with the table and the rounds that it was drawn from."""
    rounds, results = [], []
    for _ in range(count):
        table = table_of(range(size), results, byes=[each.idle for each in rounds if each.idle is not None])
        drawn = pair_swiss_round(table, rounds)
        yield drawn, table, rounds
        rounds = [*rounds, drawn]
        for home, away in drawn.pairings:
            first, second = random.choice(places)
            results.append(Result(None, [Side((home,), first), Side((away,), second)], Outcome(1, "Win")))


def met_in(rounds):
    return {frozenset(pairing) for each in rounds for pairing in each.pairings}


def can_pair(entrants, met):
    if not entrants:
        return True
    first, *rest = entrants
    return any({first, other} not in met and can_pair([each for each in rest if each != other], met) for other in rest)


def test_round_one_sets_the_top_half_against_the_bottom_half():
    assert pair_swiss_round(table_of(range(1, 8)), []) == Round([(1, 4), (5, 2), (3, 6)], 7, [])


def test_the_only_repeat_free_round_is_found_and_after_it_the_repeats_are_named():
    earlier = [Round([("A", "B"), ("C", "D")]), Round([("A", "C"), ("B", "D")])]
    third = pair_swiss_round(table_of("ABCD"), earlier)
    assert (met_in([third]), third.repeats) == ({frozenset("AD"), frozenset("BC")}, [])
    fourth = pair_swiss_round(table_of("ABCD"), [*earlier, third])
    assert len(fourth.repeats) == 2


def test_those_who_withdrew_are_not_paired():
    table = table_of("ABC", withdrawals={"B": Withdrawal.FORFEIT_REST})
    assert pair_swiss_round(table, []) == Round([("A", "C")], None, [])


@pytest.mark.parametrize("size", range(2, 12))
def test_repeats_and_byes_agree_with_brute_force(size):
    for seed in range(12):
        for drawn, table, earlier in play_out(size, size + 1, Random(seed)):
            met, field = met_in(earlier), [row.entrant for row in table]
            byes = Counter(each.idle for each in earlier)
            candidates = sorted(field, key=lambda who: (byes[who], -field.index(who))) if size % 2 else [None]
            valid = [bye for bye in candidates if can_pair([each for each in field if each != bye], met)]
            assert drawn.repeats == [pairing for pairing in drawn.pairings if set(pairing) in met]
            assert bool(drawn.repeats) == (not valid)
            assert drawn.idle == valid[0] if valid else len(drawn.pairings) == size // 2


@pytest.mark.parametrize("size", range(7, 65))
def test_a_tournament_of_the_usual_length_is_fair(size):
    rounds = [drawn for drawn, *_ in play_out(size, swiss.Swiss(SWISS).count_rounds(size), Random(size))]
    assert len(met_in(rounds)) == len(rounds) * (size // 2)
    assert len({each.idle for each in rounds}) == (len(rounds) if size % 2 else 1)
    for each in rounds:
        assert len({entrant for pairing in each.pairings for entrant in pairing} - {each.idle}) == size - size % 2
    homes, aways = (Counter(pairing[end] for each in rounds for pairing in each.pairings) for end in (0, 1))
    assert max(abs(homes[entrant] - aways[entrant]) for entrant in range(size)) <= 2


def test_opponents_are_on_equal_points_when_they_can_be():
    for drawn, table, _earlier in play_out(64, 4, Random(1), places=((1, 2), (2, 1))):
        points = {row.entrant: row.points for row in table}
        assert all(points[home] == points[away] for home, away in drawn.pairings)


def test_a_repeat_is_avoided_even_if_the_only_new_opponent_is_far_down_the_table():
    earlier = [Round([(0, other)]) for other in range(1, 99)]
    drawn = pair_swiss_round(table_of(range(100)), earlier)
    assert (set(drawn.pairings[0]), drawn.repeats) == ({0, 99}, [])


@pytest.mark.parametrize("size", [12, 13])
def test_matching_among_likely_opponents_keeps_the_promises_on_repeats_and_byes(size, monkeypatch):
    monkeypatch.setattr(swiss, "REACH", 1)
    for exact, table, earlier in play_out(size, size + 1, Random(size)):
        with monkeypatch.context() as patch:
            patch.setattr(swiss, "SMALL_FIELD", 0)
            quick = pair_swiss_round(table, earlier)
        assert (len(quick.pairings), len(quick.repeats), quick.idle) == (size // 2, len(exact.repeats), exact.idle)


def sides_of(rounds):
    """Each entrant's sides in the matches that were played, as a string such as `WBW`."""
    had = defaultdict(str)
    for each in rounds:
        for white, black in each.pairings:
            if (white, black) not in each.forfeited:
                had[white], had[black] = had[white] + "W", had[black] + "B"
    return had


def is_unfair(sides):
    return sides.endswith(("WWW", "BBB")) or 2 * sides.count(sides[-1]) - len(sides) > 2


def can_pair_fairly(entrants, met, had):
    if not entrants:
        return True
    first, *rest = entrants
    return any(
        {first, other} not in met
        and any(not (is_unfair(had[first] + own) or is_unfair(had[other] + theirs)) for own, theirs in ("WB", "BW"))
        and can_pair_fairly([each for each in rest if each != other], met, had)
        for other in rest
    )


def play_a_club_swiss(size, count, random, sides_matter):
    """With two late entrants, and absences and forfeits at random. Yields each round, its field and those before."""
    rounds, points = [], Counter()
    for number in range(count):
        entered = range(size if number > 1 else size - 2 * (size > 5))
        field = sorted((who for who in entered if who < 2 or random.random() > 0.05), key=lambda who: -points[who])
        table = [Row(who, None, points[who], Tally(), 0, 0, False) for who in field]
        drawn = pair_swiss_round(table, rounds, sides_matter=sides_matter)
        yield drawn, field, rounds
        forfeited = [pairing for pairing in drawn.pairings if random.random() < 0.07]
        rounds = [*rounds, drawn._replace(forfeited=forfeited, won_by_forfeit=[each[0] for each in forfeited])]
        points[drawn.idle] += 2
        for white, black in drawn.pairings:
            won = 2 if (white, black) in forfeited else random.randrange(3)
            points.update({white: won, black: 2 - won})


@pytest.mark.parametrize("sides_matter", [True, False])
@pytest.mark.parametrize(("size", "count", "seeds"), [(4, 3, 30), (6, 5, 60), (7, 7, 60), (9, 8, 30), (14, 7, 200)])
def test_sides_are_uneven_only_if_brute_force_finds_no_better_round(size, count, seeds, sides_matter):
    for seed in range(seeds):
        for drawn, field, earlier in play_a_club_swiss(size, count, Random(seed), sides_matter):
            after = sides_of([*earlier, drawn])
            if any(is_unfair(after[who]) for pairing in drawn.pairings for who in pairing):
                # Nobody is given a second win without playing for the sake of the sides.
                gifts = Counter(who for each in earlier for who in (each.idle, *each.won_by_forfeit))
                may_choose = sides_matter and drawn.idle is not None
                byes = [who for who in field if gifts[who] <= gifts[drawn.idle]] if may_choose else [drawn.idle]
                met, had = met_in(earlier), sides_of(earlier)
                assert not any(can_pair_fairly([who for who in field if who != bye], met, had) for bye in byes)


def test_a_forfeit_gives_nobody_a_side():
    earlier = [Round([("A", "C"), ("D", "B")]), Round([("D", "A"), ("B", "C")], forfeited=[("D", "A"), ("B", "C")])]
    assert set(pair_swiss_round(table_of("ABCD"), earlier).pairings) == {("B", "A"), ("C", "D")}


def test_a_large_field_keeps_its_sides_even(monkeypatch):
    monkeypatch.setattr(swiss, "REACH", 1)
    monkeypatch.setattr(swiss, "SMALL_FIELD", 0)
    for drawn, _field, earlier in play_a_club_swiss(60, 9, Random(1), sides_matter=True):
        assert not any(map(is_unfair, sides_of([*earlier, drawn]).values()))
