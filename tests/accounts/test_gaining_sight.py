"""Entrants see a private competition, so nobody may become one by choosing a name or by holding a link."""

import pytest
from django.contrib.auth.models import AnonymousUser, User

from league.accounts.models import Invitation
from league.accounts.services import accept_invitation, create_own_player, invite
from league.core.admin.pages import page_url
from league.core.models import Player
from league.core.queries.admissions import kept_out
from league.core.queries.permissions import can_see, visible_competitions
from league.core.services.competitions import change_options
from league.core.services.players import save_player
from league.core.services.seasons import next_season, start_competition
from league.fair_play.queries.notices import notices_for
from league.infra.models import Message
from league.infra.outbox import send_message
from league.merging.services import merges
from league.merging.services.anonymity import anonymise_player
from league.reporting.queries.inbox import inbox_of
from league.reporting.queries.reporters import Reporter
from league.reporting.services.reports import replace_reporting_link, report_result
from league.tournaments.services.field import set_field
from ratings.errors import Refused
from tests.fair_play.cast import guarded_season, sanction
from tests.importing.commands import bring, named, sheet
from tests.reporting.cast import account, count_to_confirm, organiser, report
from tests.support.factories import play, player, result, season
from tests.support.forms import Organiser

SHEET = sheet("2024-01-01,eve,Bob,2,1")


def hand_over(name, sender, competition, user):
    invitation = Invitation(purpose="claim", competition=competition, player=player(name))
    invite(invitation, sender)
    accept_invitation(invitation, user)


def signs_up_as_eve():
    user = User.objects.create_user("eve")
    create_own_player(user, "Eve")
    return user


def invites_themselves_as_eve():
    user = organiser(own := season("own"))
    save_player(Player(name="Eve"), user)
    hand_over("Eve", user, own, user)
    return user


def invites_a_friend_as_eve():
    sender, friend = organiser(own := season("own")), User.objects.create_user("friend")
    play(own, "Eve>Zed")
    hand_over("Eve", sender, own, friend)
    return friend


def renames_themselves_eve():
    user, record = account("Mal"), player("Mal")
    record.name = "Eve"
    save_player(record, user)
    return user


def is_merged_into_eve():
    user = User.objects.create_user("eve")
    create_own_player(user, "Eva")
    merges.merge_players(player("Eva"), player("Eve"), None)
    return user


WAYS = [signs_up_as_eve, invites_themselves_as_eve, invites_a_friend_as_eve, renames_themselves_eve, is_merged_into_eve]


@pytest.mark.parametrize("way", WAYS)
def test_a_name_that_its_staff_did_not_vouch_for_shows_nothing_of_a_private_competition(hers, way):
    user = way()
    cup, teams = (
        start_competition("cup", {"mode": "bracket"}, None),
        season("t", visibility="private", entrants="teams"),
    )
    play(hers, "Eve>Bob")
    bring(SHEET, "--create")
    set_field(cup, [player("Eve").pk, player("Bob").pk], None)
    play(teams, "Reds>Blues")
    save_player(player("Reds", team=True), None, [player("Eve")])
    play(closing := season("closing"), "Eve>Bob")
    change_options(closing, {"visibility": "private"}, None)
    for competition in hers, named(), cup, teams, closing:
        assert list(kept_out(competition)) == [player("Eve")]
    next_season(hers, "next", {}, None)
    assert not visible_competitions(user).filter(visibility="private")


@pytest.mark.parametrize("is_merged", [False, True])
def test_nor_does_a_place_that_somebody_gave_themselves_in_a_team(db, is_merged):
    mal, teams = account("Mal"), season("teams", visibility="private", entrants="teams")
    team = save_player(Player(name="Red" if is_merged else "Reds", is_team=True), mal, [player("Mal")])
    play(teams, "Reds>Blues")
    if is_merged:
        merges.merge_players(team, player("Reds", team=True), None)
    assert not can_see(mal, teams)
    assert list(kept_out(teams)) == [player("Mal")]


def test_an_account_that_is_kept_out_hears_nothing_and_can_still_play_elsewhere(hers, with_email, mailoutbox):
    eve = signs_up_as_eve()
    User.objects.filter(pk=eve.pk).update(email="eve@example.com")
    match = report(hers, "Bob", "Bob>Eve")
    for notice in Message.objects.all():
        send_message(notice.pk)
    assert mailoutbox == []
    assert (count_to_confirm(eve), any(inbox_of(eve))) == (0, False)
    assert Organiser(eve).client.post(f"/matches/{match.pk}/confirm/", {"version": 1}).status_code == 404
    assert report(season("open"), "Eve", "Eve>Zed").status == "reported"


def test_whom_an_organiser_invited_sees_all_that_they_organise_and_no_more(olive, hers):
    hand_over("Ada", olive.user, hers, ada := User.objects.create_user("ada"))
    play(second := season("second", visibility="private"), "Ada>Bob")
    second.organisers.add(olive.user)
    play(season("theirs", visibility="private"), "Ada>Bob")
    assert set(visible_competitions(ada)) == {hers, second}
    assert not kept_out(second)


def test_whom_a_site_administrator_invited_sees_whatever_they_play_in(admin, hers):
    hand_over("Ada", admin.user, None, ada := User.objects.create_user("ada"))
    bring(sheet("2024-01-01,ada,Bob,2,1"), "--create")
    assert set(visible_competitions(ada)) == {hers, named()}


@pytest.mark.parametrize(("staff", "is_for_good"), [("olive", False), ("admin", True)])
def test_staff_are_asked_whether_to_let_an_account_in(hers, request, staff, is_for_good):
    staff, eve = request.getfixturevalue(staff), signs_up_as_eve()
    play(hers, "Eve>Bob")
    assert "1 player in Hers has an account that cannot see it" in staff.visit("/admin/").text
    asking = staff.visit(page_url(hers, "let_in"))
    assert "Eve: the account eve, which chose that name itself" in asking.text
    assert "valid choice" in asking.press(players=player("Bob").pk).text
    asking.press(players=player("Eve").pk)
    play(other := season("other", visibility="private"), "Eve>Cy")
    assert (can_see(eve, hers), can_see(eve, other)) == (True, is_for_good)
    assert "in Hers" not in staff.visit("/admin/").text


def test_a_site_administrator_can_vouch_on_the_players_page_but_does_not_by_renaming(admin, hers):
    eve = signs_up_as_eve()
    play(hers, "Eve>Bob")
    admin.visit(page_url(player("Eve"))).press(name="Eve B")
    assert not can_see(eve, hers)
    admin.visit(page_url(player("Eve B"))).press(vouched_everywhere="on")
    assert can_see(eve, hers)


@pytest.mark.parametrize("visibility", ["public", "private"])
def test_an_import_says_once_that_a_name_is_somebodys_own_choice(db, visibility):
    signs_up_as_eve()
    warning = "“Eve” is on the roster already, with the account eve"
    assert bring(SHEET, "--create", "--set", f"visibility={visibility}").err.count(warning) == 1
    assert warning not in bring(sheet("2024-01-01,eve,Bob,2,1", "2024-01-02,eve,Bob,2,1")).err


def test_anonymising_forgets_which_account_chose_the_name(db):
    signs_up_as_eve()
    anonymise_player(player("Eve"), None)
    assert Player.objects.values_list("user", "vouched_by").get() == (None, None)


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


def test_a_sanction_does_not_name_the_competition_to_an_account_that_is_kept_out(db, with_email, mailoutbox):
    eve, private = signs_up_as_eve(), guarded_season(visibility="private")
    User.objects.filter(pk=eve.pk).update(email="eve@example.com")
    play(private, "Eve>Bob")
    sanction(private, "Eve", 2)
    send_message(Message.objects.get().pk)
    assert (notices_for(eve), mailoutbox) == ([], [])
    private.guests.add(eve)
    assert len(notices_for(eve)) == 1
