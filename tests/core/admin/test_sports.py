import pytest

from league.core.admin.pages import page_url
from league.core.labels import SCORING, SPORTS
from league.core.models import Competition, Discipline
from league.core.rules.ruleset import Ruleset, usual_settings
from league.core.rules.sports import Scoring, presets, scoring_options
from league.core.services.disciplines import usual_outcomes
from league.core.services.seasons import next_season
from ratings.errors import Refused
from ratings.systems import SYSTEMS
from tests.support.factories import season
from tests.support.forms import Organiser


@pytest.fixture
def admin(owner):
    return Organiser(owner)


def create(admin, name="New", **values):
    page = admin.visit(page_url(Competition, "add")).press(name=name, visibility="public", **values)
    return Competition.objects.filter(name=name).first() or page


def test_every_preset_has_a_name_and_suits_every_kind_of_competition():
    assert list(presets()) == list(SPORTS)
    assert scoring_options().keys() == SCORING.keys()
    assert (len(SPORTS), presets()["other"].scoring) == (19, Scoring())
    for sport, preset in presets().items():
        assert Scoring().with_options(preset.scoring.options()) == preset.scoring
        assert usual_outcomes(sport)[0].winner_points == preset.points[0]
        used = {name for system in (*SYSTEMS, "championship") for name in usual_settings(sport, system)}
        assert preset.settings.keys() <= used
        for system in (*SYSTEMS, "championship", "bracket"):
            Ruleset.choose(system, settings=usual_settings(sport, system))


@pytest.mark.django_db
@pytest.mark.parametrize("order", [1, -1])
def test_a_setting_beats_the_preset_in_any_order(order):
    options = {"sport": "golf", "lowest_wins": "off", "first_side": "home", "max_sides": 4, "winner_points": "2½"}
    rules = season(**dict(list(options.items())[::order])).ruleset
    assert (rules.scoring.negative_scores, rules.scoring.lowest_wins, rules.scoring.first_side) == (True, False, "home")
    assert (rules.engine.most_sides, rules.outcomes[0].winner_points) == (4, 2.5)


@pytest.mark.django_db
def test_points_for_a_win_beat_a_presets_points_by_place():
    rules = season(sport="racing", system="championship", winner_points=5).ruleset
    assert (rules.settings["place_points"], rules.engine.most_sides) == ("", 50)


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("options", "refusal"),
    [
        ({"sport": "quidditch"}, "sport must be one of tennis, padel"),
        ({"lowest_wins": "maybe"}, "lowest_wins must be on or off"),
        ({"system": "championship", "draw_points": "0.333"}, "at most two decimals"),
        ({"system": "championship", "place_points": "10,x"}, "place_points must be a number"),
        ({"sport": "tennis", "part_to": 9}, "cannot be above part_cap"),
    ],
)
def test_a_bad_setting_is_named(options, refusal):
    with pytest.raises(Refused, match=refusal):
        season(**options)
    assert not Discipline.objects.exists()


@pytest.mark.django_db
def test_a_next_season_with_other_scoring_gets_a_discipline_of_its_own():
    first = season(sport="volleyball", system="championship", draw_points=2)
    second = next_season(first, "second", {"sport": "volleyball"}, None)
    assert (second.discipline, second.ruleset.settings["draw_points"]) == (first.discipline, 2)
    third = next_season(second, "third", {"sport": "chess"}, None)
    assert [each.scoring.sport for each in Discipline.objects.order_by("pk")] == ["volleyball", "chess"]
    assert (third.ruleset.settings["close_win_points"], third.ruleset.outcomes[0].winner_points) == ("", 1)


@pytest.mark.django_db
def test_choosing_a_sport_is_enough_and_what_is_typed_beats_it(admin):
    league = create(admin, sport="tennis", mode="championship")
    assert league.ruleset.scoring == presets()["tennis"].scoring
    assert league.ruleset.settings["tiebreaks"] == "head_to_head,score_ratio,game_ratio"
    assert [each.name for each in league.ruleset.outcomes] == ["Normal", "Retirement", "Walkover"]
    assert "A set is played to 6." in admin.visit(league.get_absolute_url() + "rules/").text

    other = create(admin, "Other", mode="championship", championship_draw_points="1", championship_tiebreaks_0="wins")
    assert other.discipline == league.discipline
    assert (other.ruleset.settings["draw_points"], other.ruleset.settings["tiebreaks"]) == (1, "wins")

    night = create(admin, "Night", sport="board_game", discipline="Azul")
    assert (night.discipline.name, night.ruleset.engine.most_sides) == ("Azul", 50)
    assert "Choose what you play." in create(admin, "Nothing").text
    assert "Say what the game is called." in create(admin, "Nothing", sport="other").text


@pytest.mark.django_db
def test_a_discipline_takes_a_sport_and_its_competitions_follow_when_it_is_propagated(admin):
    ladder = season()
    differences = admin.visit(page_url(ladder.discipline)).press(sport="badminton", part_to=15).text
    assert "Sport Something else Badminton" in differences.replace("→ ", "")
    ladder.refresh_from_db()
    assert ladder.ruleset.scoring == Scoring()
    assert (ladder.discipline.scoring.part_to, ladder.discipline.scoring.part_cap) == (15, 30)
    assert "cannot be above Score that wins" in admin.visit(page_url(ladder.discipline)).press(part_to=31).text

    admin.visit(page_url(ladder.discipline)).press(part="none")
    admin.visit(page_url(ladder, "propagate")).press()
    ladder.refresh_from_db()
    assert ladder.next_rules.scoring == Scoring("badminton", draws=False, unit="point")
