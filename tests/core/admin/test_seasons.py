import pytest
from django.contrib.auth.models import User

from league.core.admin.pages import page_url
from league.core.models import AuditEntry, Competition, Discipline, Player, Team
from league.core.services.seasons import finish_competition
from tests.support.factories import day, play, player, ratings, season

NEW = {"name": "Office darts", "discipline": "Darts", "visibility": "private"}


@pytest.fixture
def ladder(db):
    ladder = season()
    play(ladder, "A>B", at=day(1))
    return ladder


def create(admin, **values):
    return admin.visit(page_url(Competition, "add")).press(values=NEW | values)


def test_a_competition_needs_only_a_name_a_game_and_a_visibility(admin):
    assert "This field is required" in create(admin, visibility=None).text
    assert not Discipline.objects.exists()
    create(admin)
    ladder = Competition.objects.get(slug="office-darts", status="open")
    assert [each.name for each in ladder.rules.outcomes] == ["Normal", "Forfeit"]
    assert "is taken" in create(admin).text


@pytest.mark.parametrize("values", [{"stays_draft": "on"}, {"mode": "bracket"}])
def test_it_stays_a_draft_if_asked_or_if_a_field_comes_first(admin, values):
    create(admin, **values)
    assert "Office darts is still a draft" in admin.visit("/admin/").text


def test_only_the_chosen_systems_settings_count(admin):
    assert (
        "Smallest move (200) cannot be above Largest move" in create(admin, system="margin", margin_min_move=200).text
    )
    assert "Enter a number" in create(admin, system="arena", arena_return_weight="NaN").text
    create(admin, system="margin", margin_k=50, transfer_k="nonsense", stays_draft="on")
    draft = Competition.objects.get()
    assert (draft.ruleset.entrants, draft.ruleset.settings["k"]) == ("teams", 50)
    admin.visit(page_url(draft, "rules")).press(system="climb")
    assert Competition.objects.get().ruleset.system == "climb"


def test_an_open_seasons_settings_change_through_the_preview(admin, ladder):
    shown = admin.visit(page_url(ladder, "rules")).press(transfer_k=64)
    assert "Points at stake (K) 32 64" in shown.text
    assert "A 1016 → 1032" in shown.text
    assert ratings(ladder)["A"] == 1016
    shown.press()
    assert ratings(ladder)["A"] == 1032
    assert "Points at stake (K) 32 64" in admin.visit(page_url(AuditEntry, "changelist")).text


def test_settings_that_would_invalidate_a_match_are_refused_by_naming_it(admin, ladder):
    draw = play(ladder, "A=B")
    assert f"Match {draw.pk} of" in admin.visit(page_url(ladder, "rules")).preview(transfer_draws=None).text


def test_a_discipline_edited_after_the_preview_is_previewed_again(admin, ladder):
    discipline = admin.visit(page_url(ladder.discipline))
    assert "Normal: multiplier 1 2" in discipline.press(values={"outcome_types-0-multiplier": 2}).text
    assert "See the differences" in admin.visit("/admin/").text
    shown = admin.visit(page_url(ladder, "propagate"))
    admin.visit(page_url(ladder.discipline)).press(values={"outcome_types-0-multiplier": 3})
    shown = shown.press()
    assert "A 1016 → 1048" in shown.text
    assert ratings(ladder)["A"] == 1016
    shown.press()
    assert ratings(ladder)["A"] == 1048


def test_the_propagate_action_offers_open_competitions_only(admin, ladder):
    ladder.discipline.outcome_types.update(multiplier=2)
    chosen = {"action": "propagate", "_selected_action": ladder.discipline_id}
    disciplines = admin.visit(page_url(Discipline, "changelist"))
    assert "See who would move" in disciplines.press("index", chosen, "0").text
    finish_competition(ladder, None)
    assert "nothing to propagate" in disciplines.press("index", chosen, "0").text


def test_a_refusal_comes_back_as_an_error_on_djangos_own_form(admin, ladder):
    archived = {"name": "Renamed", "outcome_types-0-archived": "on", "outcome_types-1-archived": "on"}
    assert "It cannot be archived" in admin.visit(page_url(ladder.discipline)).press(values=archived).text
    assert Discipline.objects.get().name == "Ladder"
    assert "already belongs to B" in admin.visit(page_url(player("A"))).press(name="b").text
    assert "Retire them instead" in admin.visit(page_url(player("A"), "delete")).press().text
    assert "can be finished but not deleted" in admin.visit(page_url(ladder, "delete")).text
    assert "lock yourself out" in admin.visit(page_url(admin.user)).press(is_superuser=None).text


def test_a_corrected_season_reaches_its_successor_only_when_asked(admin, ladder):
    admin.visit(page_url(ladder, "next_season")).press(carry_over="True").press()
    successor = Competition.objects.get(slug="ladder-2", status="open")
    assert "A 1008 Carried over" in admin.visit(page_url(successor, "starting_ratings")).text
    admin.visit(page_url(ladder, "reopen")).press(reason="A match was missed")
    play(ladder, "A>B")
    ratings(ladder)
    admin.visit(page_url(ladder, "finish")).press()
    shown = admin.visit(page_url(successor, "derive"))
    assert "A 1008 1016" in shown.text
    shown.press()
    assert successor.starting_ratings.get(player__name="A").rating == 1016


def test_a_starting_rating_is_previewed_once_there_are_matches(admin, ladder):
    admin.visit(page_url(ladder, "starting_ratings")).preview(player="A", rating=1200).press()
    assert ratings(ladder) == {"A": 1208, "B": 992}


def test_tiers_can_be_edited_in_any_order_or_fitted(admin, ladder):
    admin.visit(page_url(ladder, "tiers")).press(name4="", name5="Wood", from5=0)
    assert [tier.name for tier in Competition.objects.get().tiers] == ["Wood", "Bronze", "Silver", "Gold", "Platinum"]
    admin.visit(page_url(ladder, "tiers", fit=1)).press()
    assert [tier.threshold for tier in Competition.objects.get().tiers] == [984, 984, 1016, 1016, 1016]


def test_options_are_checked_saved_and_logged_in_words(admin, ladder):
    form = admin.visit(page_url(ladder, "options"))
    assert "outside these dates" in form.press(starts_on="2025-01-01").text
    assert "too far in the future" in form.press(ends_on="9999-12-31").text
    form.press(visibility="private", organisers=User.objects.create_user("olive").pk)
    log = admin.visit(page_url(AuditEntry, "changelist")).text
    assert "Who can see it public private" in log
    assert "Organisers – olive" in log


def test_replacing_the_view_link_shows_a_new_one(admin, ladder):
    shown = admin.visit(page_url(ladder, "view_link"))
    assert ladder.view_token in shown.html
    assert ladder.view_token not in shown.press().html


def test_a_team_is_saved_with_its_roster(admin, ladder):
    admin.visit(page_url(Team, "add")).press(name="Reds", members=[player("A").pk, player("B").pk])
    assert Player.objects.get(name="Reds", is_team=True).members.count() == 2
    assert "Reds" not in admin.visit(page_url(Player, "changelist")).text


def test_an_outcome_type_can_be_deleted_until_a_match_has_it(admin, ladder):
    form = admin.visit(page_url(ladder.discipline))
    assert "Archive it instead" in form.press(values={"outcome_types-0-DELETE": "on"}).text
    form.press(values={"outcome_types-1-DELETE": "on"})
    assert [each.name for each in ladder.discipline.outcome_types.all()] == ["Normal"]


def test_a_system_without_carry_over_is_not_asked_about_it(admin):
    climb = season(system="climb")
    assert "Carry ratings over" not in admin.visit(page_url(climb, "options")).text
    form = admin.visit(page_url(climb, "next_season"))
    assert "Carry ratings over" not in form.text
    assert "The new season is open" in form.press().text
