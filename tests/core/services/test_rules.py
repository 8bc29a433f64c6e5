import pytest

from league.core.models import Competition, Discipline
from league.core.queries.previews import who_would_move
from league.core.rules.ruleset import Difference, Ruleset
from league.core.services import rules
from league.core.services.competitions import create_competition
from league.core.services.disciplines import save_discipline
from league.core.services.recalculation import catch_up, replay_older_engines
from league.core.services.seasons import finish_competition, open_competition
from ratings import ENGINE_VERSION
from ratings.errors import Refused
from tests.support.factories import play, ratings, season

pytestmark = pytest.mark.django_db


def test_a_draft_follows_its_discipline_and_opening_freezes_it():
    discipline = save_discipline(Discipline(name="Darts"), None)
    draft = create_competition(Competition(name="D", slug="d", discipline=discipline, ruleset=Ruleset.choose()), None)
    discipline.outcome_types.update(multiplier=2)
    with pytest.raises(Refused, match="draft"):
        play(draft, "A>B")

    open_competition(draft, None)
    discipline.outcome_types.update(multiplier=3)
    assert draft.rules.outcomes[0].multiplier == 2
    assert draft.rules.settings["k"] == 32


def test_rules_and_numbers_switch_together_on_propagation():
    ladder = season()
    play(ladder, "A>B")
    ladder.discipline.outcome_types.filter(name="Normal").update(multiplier=2)

    assert ratings(ladder) == {"A": 1016, "B": 984}
    assert rules.discipline_differences(ladder) == [Difference("multiplier", 1, 2, "Normal")]
    assert [move.points for move in who_would_move(rules.propose_propagation(ladder)).moves] == [16, -16]
    rules.propagate(ladder, None)
    assert ladder.rules.outcomes[0].multiplier == 1
    assert ratings(ladder) == {"A": 1032, "B": 968}
    assert ladder.rules.outcomes[0].multiplier == 2


def test_settings_that_would_invalidate_a_match_are_refused_naming_it():
    ladder = season()
    draw = play(ladder, "A=B")
    with pytest.raises(Refused, match=f"Match {draw.pk} .* draw"):
        rules.change_settings(ladder, {"draws": False}, None)


def test_a_result_must_also_suit_rules_that_are_waiting():
    ladder = season()
    rules.change_settings(ladder, {"draws": False}, None)
    with pytest.raises(Refused, match="draw"):
        play(ladder, "A=B")


def test_the_system_is_fixed_at_opening():
    with pytest.raises(Refused, match="fixed"):
        rules.choose_rules(season(), Ruleset.choose("climb"), None)


def test_an_outcome_type_in_use_cannot_be_deleted():
    ladder = season()
    play(ladder, "A>B")
    with pytest.raises(Refused, match="Archive it instead"):
        save_discipline(ladder.discipline, None, deleted=[ladder.discipline.outcome_types.first()])


def test_only_unfinished_seasons_follow_a_new_engine():
    running, finished = season("running"), season("finished")
    finish_competition(finished, None)
    Competition.objects.update(engine_version=ENGINE_VERSION - 1)

    replay_older_engines()
    for competition in (running, finished):
        catch_up(competition)
    assert (running.engine_version, finished.engine_version) == (ENGINE_VERSION, ENGINE_VERSION - 1)


def test_an_unused_outcome_type_can_be_deleted_and_leaves_the_frozen_rules():
    ladder = season()
    normal, forfeit = ladder.discipline.outcome_types.all()
    with pytest.raises(Refused, match="was opened with Normal"):
        save_discipline(ladder.discipline, None, deleted=[normal])
    play(ladder, "A>B")
    save_discipline(ladder.discipline, None, deleted=[forfeit])
    assert ratings(ladder) == {"A": 1016, "B": 984}
    assert [each.name for each in ladder.ruleset.outcomes] == ["Normal"]
    assert rules.discipline_differences(ladder) == []


def test_the_usual_tiers_follow_a_new_base_rating_and_chosen_ones_stay():
    usual, chosen = season("usual"), season("chosen", tiers="Wood:0,Iron:1100")
    for ladder in (usual, chosen):
        rules.change_settings(ladder, {"base": 1500}, None)
        ratings(ladder)
    assert [tier.threshold for tier in usual.tiers] == [1200, 1400, 1600, 1800, 2000]
    assert [tier.threshold for tier in chosen.tiers] == [0, 1100]
    with pytest.raises(Refused, match="A tier must start within"):
        season(tiers=f"Wood:{10**30}")
