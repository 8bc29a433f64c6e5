"""Scores from the API to the pages and files that show them."""

import json
from dataclasses import replace

import pytest

from league.core.models import AuditEntry, Match, ScoreDoubt
from league.core.queries.new_rules import check_matches_fit
from league.core.services.disciplines import save_discipline
from league.core.services.recalculation import catch_up
from league.core.services.rules import propagate
from league.core.services.seasons import start_competition
from league.merging.services.merges import merge_players
from league.webhooks.models import Topic
from league.webhooks.queries import DESCRIBERS
from ratings.errors import Refused
from tests.importing.commands import bring, named, run, table
from tests.reporting.cast import organiser
from tests.support.api import Api, duel
from tests.support.factories import player, season
from tests.support.html import read
from tests.tournaments.building import bracket

pytestmark = pytest.mark.django_db
NAMES = ["Ada", "Bob", "Cy", "Di", *(f"Racer {letter}{other}" for letter in "ABCDEFG" for other in "hijklmn")]


def club(**options):
    return Api(organiser(season(**options)))


def body(*sides, **more):
    named_sides = [{"players": [player(name).name], **side} for name, side in zip(NAMES, sides, strict=False)]
    return {"sides": named_sides, **more}


def scored(*scores, **more):
    return body(*({"score": score} for score in scores), **more)


def shown(match):
    return [{name: value for name, value in side.items() if name != "players"} for side in match["sides"]]


def three_sets(**more):
    return body({"sets": [7, 3, 10]}, {"sets": [6, 6, 7], "tiebreaks": [5]}, **more)


def stored(slug):
    matches = Match.objects.filter(competition__slug=slug).order_by("at", "pk")
    return [match.sides for match in matches]


def test_sets_give_the_score_and_are_shown_everywhere(client):
    answer = club(sport="tennis").report(three_sets(neutral=True))
    assert shown(answer) == [
        {"place": 1, "score": 2, "sets": [7, 3, 10]},
        {"place": 2, "score": 1, "sets": [6, 6, 7], "tiebreaks": [5, None, None]},
    ]
    assert answer["neutral"] is True
    ladder, match = named("ladder"), Match.objects.get()
    for page in match, player("Ada"), "/competitions/ladder/matches/", "/competitions/ladder/tv/":
        assert "7–6(5) 3–6 10–7" in read(client, page)
    announced = DESCRIBERS[Topic.FINAL](ladder, [match.pk])
    assert announced.lines[0].endswith("7–6(5) 3–6 10–7")
    assert shown(announced.data["matches"][0]) == shown(answer)
    assert "details" not in json.dumps(AuditEntry.objects.get(event=match).after)


def test_a_correction_keeps_the_sets_unless_it_changes_the_score(client):
    api = club(sport="tennis")
    first = api.report(three_sets(neutral=True))
    address = f"/matches/{first['id']}"
    assert shown(api.post(address, duel(scores=(2, 1), played_at="2024-01-01"), method="put")) == shown(first)
    changed = api.post(address, duel(scores=(2, 0)), method="put")
    assert (shown(changed)[0], changed["neutral"]) == ({"place": 1, "score": 2}, True)
    assert "7–6(5) 3–6 10–7”, became" in read(client, Match.objects.get())


def test_a_retirement_keeps_the_sets_so_far():
    answer = club(sport="tennis").report(
        body({"sets": [6, 2], "place": 2}, {"sets": [4, 1], "place": 1}, outcome="Retirement")
    )
    assert shown(answer) == [{"place": 2, "score": 1, "sets": [6, 2]}, {"place": 1, "score": 0, "sets": [4, 1]}]
    assert not ScoreDoubt.objects.exists()


def test_a_knockout_shows_the_sets_of_a_retirement(client, admin_client):
    cup = bracket(NAMES[:2], sport="tennis", best_of=3)
    retired = body({"sets": [6, 2], "place": 1}, {"sets": [4, 1], "place": 2}, outcome="Retirement")
    Api(organiser(cup)).report(retired, slug="cup")
    for page in cup, "/competitions/cup/fixtures/", "/competitions/cup/print/":
        assert "6–4 2–1" in read(client, page)
    for page in "/admin/league/match/", "/admin/league/auditentry/":
        assert "6–4 2–1" in read(admin_client, page)


def test_a_merge_keeps_the_sets():
    answer = club(sport="tennis").report(three_sets())
    merge_players(player("Ada"), player("Adeline"), None)
    merged = Api().get(f"/matches/{answer['id']}")
    assert (merged["sides"][0]["players"][0]["name"], shown(merged)) == ("Adeline", shown(answer))


def test_impossible_scores_are_refused_and_unusual_ones_taken():
    api = club(sport="tennis")
    for sides, cause in [
        (({"sets": [6, 6, 3]}, {"sets": [4, 4, 6]}), "Set 3 was played after the match was won"),
        (({"sets": [6, 6]}, {"sets": [4]}), "both sides a score in every set"),
        (({"sets": [6, 6], "score": 12}, {"sets": [4, 4], "score": 8}), "sets won, which is 2–0"),
        (({"sets": [7], "tiebreaks": [3]}, {"sets": [6], "tiebreaks": [7]}), "tie-break in set 1"),
        (({"score": 1, "penalties": 4}, {"score": 1}), "both sides' penalties"),
        (({"score": -1}, {"score": 0}), "negative_scores"),
        (({"score": 0.1234}, {"score": 0}), "three decimals"),
        (({"score": 10**400}, {"score": 0}), "at most 1,000,000,000"),
        (({"score": True}, {"score": 0}), "must be a number"),
    ]:
        assert cause in json.dumps(api.report(body(*sides), 422), ensure_ascii=False)
    assert not Match.objects.exists()
    api.report(body({"sets": [6]}, {"sets": [5]}))


def test_a_race_of_fifty_reads_as_a_finishing_order(client):
    answer = club(sport="racing").report(scored(90, "1:23.456", *range(100, 148)))
    assert shown(answer)[:2] == [{"place": 2, "score": 90}, {"place": 1, "score": 83.456}]
    assert not ScoreDoubt.objects.exists()
    page = read(client, Match.objects.get())
    assert page.index("1st Bob") < page.index("1:23.456") < page.index("2nd Ada") < page.index("50th")
    assert "See all 50" in read(client, "/competitions/ladder/matches/")


def test_settings_that_a_stored_score_would_break_are_refused():
    club(sport="golf", system="margin", entrants="players").report(scored(-2, 1))
    ladder = named("ladder")
    for change, cause in ({"negative_scores": False}, "negative_scores"), ({"lowest_wins": False}, "higher one"):
        with pytest.raises(Refused, match=f"would no longer be valid.*{cause}"):
            check_matches_fit(ladder, replace(ladder.ruleset, scoring=replace(ladder.ruleset.scoring, **change)))


def test_turning_the_scores_round_asks_for_the_stored_winners_to_be_checked():
    api = club()
    wrong = api.report(scored(72, 70))
    api.report(body({"score": 70, "place": 1}, {"score": 72, "place": 2}))
    discipline = named("ladder").discipline
    discipline.scoring = replace(discipline.scoring, lowest_wins=True)
    save_discipline(discipline, None)
    propagate(named("ladder"), None)
    assert ScoreDoubt.objects.get().pk == wrong["id"]


@pytest.mark.parametrize("format", ["json", "csv"])
@pytest.mark.parametrize("sport", ["tennis", "football", "golf", "racing"])
def test_an_export_imports_back_whole(sport, format):
    api = club(sport=sport)
    results = {
        "tennis": lambda: [
            three_sets(),
            scored(2, 0),
            body({"sets": [7], "tiebreaks": [10]}, {"sets": [6], "tiebreaks": [5]}),
            body({"sets": [6, 2], "place": 2}, {"sets": [4, 1], "place": 1}, outcome="Retirement"),
        ],
        "football": lambda: [
            body({"score": 1, "penalties": 3}, {"score": 1, "penalties": 4}, extra_time=True),
            scored(2, 1, extra_time=True, neutral=True),
            scored(2.5, 1.5),
        ],
        "golf": lambda: [scored(-3, 2), scored(1, -2, 1, 0.5), body({"place": 2}, {"place": 3}, {"place": 1})],
        "racing": lambda: [scored(83.456, 59, 3723.5), scored(61, 60.001), scored(*range(150, 100, -1))],
    }
    for number, result in enumerate(results[sport](), 1):
        api.report(result | {"played_at": f"2024-01-0{number}"})
    exported = run("export_matches", "ladder", "--format", format).out
    settings = [] if format == "json" else ["--set", f"sport={sport}", "--set", "placement_matches=0"]
    bring(exported, "--create", *settings)
    assert stored("club") == stored("ladder")
    assert (table("club"), named("club").ruleset.scoring) == (table("ladder"), named("ladder").ruleset.scoring)
    bring(exported)
    assert stored("club") == stored("ladder")


def test_a_retirement_is_one_whatever_it_is_called():
    api = club(sport="tennis")
    ladder = named("ladder")
    outcome = ladder.discipline.outcome_types.get(name="Retirement")
    outcome.name = "Ritiro"
    save_discipline(ladder.discipline, None, [outcome])
    propagate(ladder, None)
    catch_up(ladder)
    answer = api.report(body({"sets": [6, 2], "place": 2}, {"sets": [4, 1], "place": 1}, outcome="Ritiro"))
    assert [side["score"] for side in answer["sides"]] == [1, 0]
    assert not ScoreDoubt.objects.exists()

    outcome.stops_early = False
    save_discipline(ladder.discipline, None, [outcome])
    with pytest.raises(Refused, match="number of sets won"):
        propagate(named("ladder"), None)


@pytest.mark.parametrize("options", [{"system": "skill"}, {"system": "transfer"}, {"mode": "championship"}])
def test_a_race_keeps_its_times_when_someone_does_not_finish(client, options):
    api = Api(organiser(start_competition("ladder", {"visibility": "public", "sport": "racing", **options}, None)))
    answer = api.report(scored("DNF", "1:23.456", "59.9", "d.n.s."))
    assert [(side["place"], side["score"]) for side in answer["sides"]] == [
        (3, None),
        (2, 83.456),
        (1, 59.9),
        (3, None),
    ]
    assert client.get(f"/matches/{answer['id']}/").text.partition("<body")[2].count("DNF") == 2
    if "mode" in options:
        assert {row["name"]: row["points"] for row in api.get("/competitions/ladder/standings")["items"]} == {
            "Cy": 25, "Bob": 18, "Ada": 0, "Di": 0,
        }  # fmt: skip
    api.report(scored(60, 61, None), expects=422)
    api.report(scored("DNF", "DNF", "DNF"), expects=422)
    api.report(body({"place": 1, "score": 60}, {"place": 2}, {"place": 3}), expects=422)
    api.report(body({"place": 1, "score": "DNF"}, {"place": 2, "score": 60}, {"place": 3, "score": 61}), expects=422)
