"""Entrants see a private competition, so nobody may become one by choosing a name or by holding a link."""

import pytest
from django.contrib.auth.models import AnonymousUser, User
from django.core.management import CommandError

from league.admin.pages import page_url
from league.queries.access import visible_competitions
from league.queries.reporters import Reporter
from league.services.accounts import create_own_player
from league.services.adjustments import adjust_rating
from league.services.players import save_player
from league.services.reporting import replace_reporting_link, report_result
from league.services.seasons import start_competition
from league.services.tournaments.field import set_field
from ratings.errors import Refused
from tests.factories import play, player, result, season
from tests.importing.commands import bring, named, sheet
from tests.reporting_cast import account

DOUBT = "“Eve” is an account that chose that name itself"
SHEET = sheet("2024-01-01,eve,Bob,2,1")


@pytest.fixture
def eve(db):
    user = User.objects.create_user("eve")
    create_own_player(user, "Eve")
    return user


def test_a_self_made_record_is_not_entered_in_a_private_competition_by_any_way(eve, hers):
    cup = start_competition("cup", {"mode": "bracket"}, None)
    teams = season("teams", visibility="private", entrants="teams")
    play(teams, "Reds>Blues")
    save_player(player("Greens", team=True), None, [player("Eve")])
    for attempt in (
        lambda: play(hers, "Eve>Bob"),
        lambda: adjust_rating(hers, player("Eve"), 5, "Handicap", None),
        lambda: set_field(cup, [player("Eve").pk, player("Bob").pk], None),
        lambda: report_result(hers, result(hers, "Bob>Eve"), Reporter(account("Bob"))),
        lambda: save_player(player("Reds", team=True), None, [player("Eve")]),
        lambda: play(teams, "Greens>Blues"),
        lambda: bring(SHEET, "--create"),
        lambda: bring(SHEET, slug="hers"),
    ):
        with pytest.raises((Refused, CommandError), match=DOUBT):
            attempt()
    assert not visible_competitions(eve).exists()


def test_an_invitation_admits_it_to_that_competition_alone(eve, hers):
    hers.guests.add(eve)
    play(hers, "Eve>Bob")
    play(season("open"), "Eve>Cy")
    with pytest.raises(Refused, match=DOUBT):
        play(season("other", visibility="private"), "Eve>Cy")


def test_a_site_administrator_can_vouch_for_it(eve, admin):
    admin.visit(page_url(player("Eve"))).press("_save", self_made=None)
    bring(SHEET, "--create")
    assert list(visible_competitions(eve)) == [named()]


def test_no_link_lets_its_holder_become_an_entrant(hers, olive):
    replace_reporting_link(hers, olive.user)
    outsider, claim = account("Cy"), result(hers, "Cy>Bob")
    for reporter in (
        Reporter(outsider, view_tokens=[hers.view_token]),
        Reporter(outsider, link_token=hers.report_token),
        Reporter(AnonymousUser(), link_token=hers.report_token),
    ):
        with pytest.raises(Refused, match=r"invitation to play|not on the roster"):
            report_result(hers, claim, reporter)
    assert not visible_competitions(outsider).exists()


def test_the_code_still_takes_entrants_with_accounts_and_newcomers_without(hers, olive):
    replace_reporting_link(hers, olive.user)
    account("Bob")
    match = report_result(hers, result(hers, "Newcomer>Bob"), Reporter(AnonymousUser(), link_token=hers.report_token))
    assert match.status == "reported"
