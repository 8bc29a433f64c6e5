"""Late entries, replacements, swaps and absences."""

import re
from collections import Counter
from contextlib import suppress
from io import StringIO
from random import Random

import pytest
from django.core.management import call_command

from league.core.admin.pages import page_url
from league.core.models import Competition, Match, Player
from league.core.services.entrants import enter, leave
from league.core.services.locks import locked
from league.core.services.seasons import finish_competition
from league.core.services.voids import void_matches
from league.tournaments.queries.amendments import Consequences
from league.tournaments.queries.placings import Placings, tournament_differences
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.trf import trf_export
from league.tournaments.services import amendments, rulings
from league.tournaments.services.draws import take_back_draw
from ratings.errors import Refused
from tests.support.factories import play, player
from tests.tournaments.building import bracket, draw, entered, play_out, play_round, round_robin, swiss, table, waiting

pytestmark = pytest.mark.django_db


def amend(competition, propose, *arguments):
    with locked(competition):
        amendments.amend(propose(competition, *arguments), None)


def add(competition, name, *options):
    amendments.enter_late(competition, [player(name)], None, *options)


def substitute(competition, leaver, newcomer):
    amend(competition, amendments.propose_replacement, player(leaver), player(newcomer))


def swap(competition, one, other):
    amend(competition, amendments.propose_swap, player(one), player(other))


def absent(competition, name, number, worth="nothing"):
    rulings.make_rulings(competition, rulings.absence(player(name), number, worth), None)


def undo(competition, kind):
    rulings.take_back_ruling(competition.rulings.filter(kind=kind).latest("pk"), None)


def points(competition):
    return {name: points for _rank, name, points in table(competition)}


def test_a_late_entrant_to_a_swiss_gets_points_only_for_the_rounds_that_they_missed():
    competition = swiss(sport="chess", swiss_rounds=4)
    play_round(competition)
    draw(competition)
    add(competition, "E", "draw")
    assert (points(competition)["E"], waiting(competition)) == (1, ["B-A", "C-D"])
    take_back_draw(competition, 2, None)
    assert points(competition)["E"] == 0.5
    assert "E" in "".join(waiting(draw(competition)))
    with pytest.raises(Refused, match="drawn to play"):
        undo(competition, "late")


@pytest.mark.parametrize(("names", "legs", "rounds"), [("ABC", 1, 3), ("ABCDE", 2, 10), ("ABCD", 1, 7)])
def test_a_late_entrant_to_a_round_robin_meets_everyone_and_fills_the_rests(names, legs, rounds):
    competition = round_robin(names, legs=legs)
    before = waiting(competition)
    add(competition, "Z")
    games = Tournament(competition).games
    assert Counter(frozenset(game.player_ids) for game in games).most_common()[-1][1] == legs
    assert len(games) == len(before) + legs * len(names) == len({(game.round, *game.pairing) for game in games})
    assert len({(game.round, pk) for game in games for pk in game.pairing}) == 2 * len(games)
    assert max(game.round for game in games) == rounds
    undo(competition, "late")
    assert (waiting(competition), len(table(competition))) == (before, len(names))


def test_a_late_entrant_joins_the_chosen_group_or_the_smallest():
    competition = round_robin("ABCDE", groups=2)
    add(competition, "Y")
    add(competition, "Z", "nothing", 1)
    assert [len(group) for group in Tournament(competition).groups] == [3, 4]


def test_a_knockout_takes_a_late_entrant_only_into_a_bye():
    competition = bracket("ABCDEF")
    play(competition, "D>E")
    add(competition, "G")
    assert sorted(waiting(competition)) == ["A-D", "B-G", "C-F"]
    play(competition, "A>D")
    with pytest.raises(Refused, match="have been played"):
        add(competition, "H")


def test_an_absence_before_the_draw_earns_its_points_once_the_round_is_drawn():
    competition = entered("open", "ABCDE", mode="championship", fixtures="swiss", sport="chess")
    absent(competition, "A", 1, "draw")
    absent(competition, "B", 2, "win")
    assert waiting(draw(competition)) == ["B-D", "E-C"]
    assert (points(competition)["A"], points(competition)["B"]) == (0.5, 0)
    play_round(competition)
    assert "B" not in "".join(waiting(draw(competition)))
    assert points(competition)["B"] == 2


def test_an_absence_after_the_draw_forfeits_the_match_until_it_is_taken_back():
    competition = swiss(sport="chess")
    absent(competition, "A", 1)
    assert points(competition)["C"] == 1
    with pytest.raises(Refused, match="marked absent"):
        play(competition, "A>C")
    undo(competition, "absent")
    play(competition, "A>C")
    with pytest.raises(Refused, match="has a result"):
        absent(competition, "A", 1)


def test_whoever_has_the_bye_can_take_the_seat_of_someone_who_has_not_come():
    competition = swiss("ABCDE")
    absent(competition, "A", 1)
    swap(competition, "A", "E")
    assert (waiting(competition), set(points(competition).values())) == (["E-C", "D-B"], {0})


def test_a_late_entrant_takes_the_seat_only_of_someone_who_is_absent_and_can_give_it_back():
    competition = swiss(sport="chess")
    add(competition, "E", "draw")
    with pytest.raises(Refused, match="Mark them absent first"):
        swap(competition, "A", "E")
    absent(competition, "A", 1)
    before = table(competition), waiting(competition)
    swap(competition, "A", "E")
    assert (waiting(competition), set(points(competition).values())) == (["E-C", "D-B"], {0})
    swap(competition, "A", "E")
    assert (table(competition), waiting(competition)) == before


def test_a_swap_keeps_the_matches_and_is_undone_by_another():
    competition = swiss()
    ids = set(Match.objects.values_list("pk", flat=True))
    swap(competition, "A", "B")
    assert (waiting(competition), set(Match.objects.values_list("pk", flat=True))) == (["B-C", "D-A"], ids)
    swap(competition, "A", "B")
    play(competition, "A>C")
    with pytest.raises(Refused, match="has a result"):
        swap(competition, "A", "B")


@pytest.mark.parametrize("start", [swiss, round_robin, bracket])
def test_an_entrant_without_results_is_replaced_without_a_trace(start):
    competition = start()
    before = waiting(competition)
    substitute(competition, "A", "Z")
    assert sorted(waiting(competition)) == sorted(each.replace("A", "Z") for each in before)
    assert "A" not in points(competition)


def test_a_replaced_entrant_keeps_their_results_in_a_league():
    competition = round_robin()
    play(competition, "A>B")
    before = waiting(competition)
    substitute(competition, "A", "Z")
    assert waiting(competition) == [each.replace("A", "Z") for each in before]
    assert points(competition) == {"A": 3, "B": 0, "C": 0, "D": 0, "Z": 0}
    undo(competition, "replaced")
    assert (waiting(competition), competition.rulings.count()) == (before, 0)


def test_a_stand_in_carries_on_through_a_knockout():
    competition = bracket()
    play(competition, "A>D")
    substitute(competition, "A", "Z")
    play(competition, "B>C")
    assert waiting(competition) == ["Z-B"]
    play(competition, "Z>B")
    finish_competition(competition, None)
    assert [row[:2] for row in table(competition)] == [(1, "Z"), (2, "B"), (3, "C"), (3, "D"), (None, "A")]


def test_someone_who_comes_back_to_a_swiss_has_still_forfeited_the_rounds_that_are_over():
    competition = swiss(swiss_rounds=3)
    leave(competition, [player("A")], None)
    play_round(competition)
    play_round(draw(competition))
    before = points(competition)
    enter(competition, [player("A")], None)
    assert points(competition) == before
    assert "A" in "".join(waiting(draw(competition)))


@pytest.mark.parametrize("seed", range(6))
def test_any_changes_do_what_was_previewed_and_survive_an_export(seed, tmp_path):
    random = Random(seed)
    competition = [lambda names: swiss(names, swiss_rounds=9), round_robin, bracket][seed % 3]("ABCDE")
    for step in range(14):
        now = Tournament(competition)
        one, other = random.sample(list(now.players.values()), 2)
        results = set(Match.objects.filter(status="final").values_list("pk", flat=True))
        ruling = random.choice([*now.rulings, None])
        with suppress(Refused), locked(competition):
            match random.randrange(8):
                case 0:
                    change = amendments.propose_late_entry(competition, [player(f"Late {step}")])
                case 1:
                    change = amendments.propose_replacement(competition, one, player(f"New {step}"))
                case 2:
                    change = amendments.propose_swap(competition, one, other)
                case 3 if ruling and ruling.kind in rulings.UNDONE_BY_AMENDMENT:
                    change = rulings.propose_taking_back(ruling)
                case 4:
                    absent(competition, one.name, max(1, now.latest_round))
                    continue
                case 5 if results:
                    void_matches(competition, [max(results)], None, "Wrong")
                    continue
                case _:
                    play_round(competition, random.choice) or draw(competition)
                    continue
            shown = [(row.rank, row.player.name, row.rating) for row in Placings(Consequences(change).after)]
            amendments.amend(change, None)
            assert table(competition) == shown
            assert set(Match.objects.filter(status="final").values_list("pk", flat=True)) == results
        competition.refresh_from_db()
        assert not list(tournament_differences(competition))

    call_command("export_matches", competition.slug, "--format", "json", stdout=(out := StringIO()))
    (tmp_path / "copy.json").write_text(out.getvalue())
    call_command("import_matches", str(tmp_path / "copy.json"), "--competition", "copy", "--create", stdout=out)
    copy = Competition.objects.get(slug="copy")
    assert (table(copy), sorted(waiting(copy))) == (table(competition), sorted(waiting(competition)))


def test_a_trf_file_has_every_kind_of_round_in_its_columns():
    competition = swiss(["Ada", "Bob", "Cy", "Di", "Łukasz Żak"], sport="chess")
    play(competition, "Ada=Cy")
    absent(competition, "Di", 1)
    add(competition, "Fay", "draw")
    absent(competition, "Cy", 2, "win")
    draw(competition)
    lines = [line for line in trf_export(competition).split("\r\n") if line.startswith("001")]
    assert [(line[4:8], line[14:47].strip(), line[80:84], line[91:99]) for line in lines] == [
        ("   1", "Ada", " 0.5", "   3 w ="),
        ("   2", "Bob", " 1.0", "   4 b +"),
        ("   3", "Cy", " 1.5", "   1 b ="),
        ("   4", "Di", " 1.0", "   2 w -"),
        ("   5", "Lukasz Zak", " 1.0", "0000 - U"),
        ("   6", "Fay", " 0.5", "0000 - H"),
    ]
    assert (lines[2][85:89], lines[2][101:], {len(line) for line in lines}) == ("   1", "0000 - F", {109})
    with pytest.raises(Refused, match="Swiss or a round robin"):
        trf_export(play_out(bracket()))


def test_the_admin_previews_a_new_name_without_storing_it_and_a_form_sent_twice_counts_once(admin):
    competition = round_robin("ABC")
    preview = admin.visit(page_url(competition, "late_entry")).preview(newcomer="Zoe")
    assert "Zoe is not on the roster yet" in preview.text
    assert "New pairings" in preview.text
    assert not Player.objects.filter(name="Zoe").exists()
    preview.press()
    assert len(waiting(competition)) == 6

    before, (first, second) = waiting(competition), (str(player(name).pk) for name in "AB")
    preview = admin.visit(page_url(competition, "swap")).preview(one=first, other=second)
    preview.press()
    swapped = waiting(competition)
    preview.press()
    assert waiting(competition) == swapped != before

    admin.visit(page_url(competition, "take_back_ruling", ruling=competition.rulings.get().pk)).press()
    assert len(waiting(competition)) == 3


def test_the_pages_of_a_chess_swiss_show_who_had_white(client):
    competition = swiss(sport="chess", visibility="public")
    play(competition, "A>C")
    pages = {page: client.get(f"/competitions/swiss/{page}/").text for page in ("cross-table", "fixtures")}
    assert re.search(r'<small>\d<span class="colour white"[^>]*></span></small> 1</a>', pages["cross-table"])
    assert pages["fixtures"].count('aria-label="White"') == pages["fixtures"].count('aria-label="Black"') == 2
    assert 'aria-label="Black"' in client.get(f"/players/{player('C').pk}/?in=swiss").text
