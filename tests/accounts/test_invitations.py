import pytest
from django.contrib.auth.models import User
from django.core import serializers
from django.utils import timezone

from league.accounts.models import Invitation
from league.accounts.services import create_own_player, sign_up
from league.core.admin.pages import page_url
from league.core.models import AuditEntry, ExternalId, Player
from league.core.services.players import save_player
from ratings.errors import Refused
from tests.accounts.visitors import Stranger, invite, link_in, send_owed_mail
from tests.reporting.cast import account
from tests.support.factories import play, player, season
from tests.support.forms import Organiser


def follower(link):
    stranger = Stranger()
    stranger.visit(link)
    return stranger


def accept(visitor, link):
    return visitor.visit(link).press("invitation", button_value=Invitation.objects.latest("pk").pk)


def test_a_link_lets_one_person_sign_up_as_the_player(olive, hers):
    link = link_in(invite(olive, hers, player="ada").html)
    stored = serializers.serialize("json", [*Invitation.objects.all(), *AuditEntry.objects.all()])
    assert link.split("/")[2] not in stored
    ada, late = follower(link), follower(link)
    assert ada.sign_up("ada", player_name="Someone else").url == "/competitions/hers/"
    assert ada.user.player == player("Ada")
    assert Player.objects.count() == 2
    assert "need an invitation" in late.sign_up("late").text
    assert late.visit(link).status == 404


def test_of_two_sign_ups_at_once_the_second_leaves_nothing_behind(olive, hers):
    invite(olive, hers, "view")
    invitation = Invitation.objects.get()
    sign_up(User(username="first"), "", invitation)
    with pytest.raises(Refused, match="no longer works"):
        sign_up(User(username="second"), "Second", invitation)
    assert not User.objects.filter(username="second").exists()


@pytest.mark.parametrize(("purpose", "admin_status"), [("view", 403), ("organise", 200)])
def test_an_existing_account_can_accept(olive, hers, purpose, admin_status):
    cy = Organiser(User.objects.create_user("cy"))
    link = link_in(invite(olive, hers, purpose).html)
    cy.visit(link)
    assert cy.visit("/competitions/hers/").status == 404
    assert "You have accepted" in accept(cy, link).text
    assert (cy.visit("/competitions/hers/").status, cy.visit(page_url(hers)).status) == (200, admin_status)


@pytest.mark.parametrize(
    "ending",
    [
        lambda olive, hers: olive.visit(page_url(Invitation.objects.get(), "revoke")).press(),
        lambda olive, hers: Invitation.objects.update(expires_at=timezone.now()),
        lambda olive, hers: hers.organisers.clear(),
        lambda olive, hers: User.objects.update(is_active=False),
        lambda olive, hers: play(season("secret", visibility="private"), "Ada>Sam"),
    ],
    ids=["revoked", "expired", "its sender steps down", "its sender is switched off", "the player joins elsewhere"],
)
def test_a_link_stops_working(olive, hers, ending):
    link = link_in(invite(olive, hers, player="Ada").html)
    ada = follower(link)
    ending(olive, hers)
    ada.sign_up("ada")
    assert ada.user.is_anonymous
    assert ada.visit(link).status == 404


def test_an_organiser_cannot_reach_anothers_competition_through_a_player(olive, admin, hers):
    secret, teams = season("secret", visibility="private"), season("teams", visibility="private", system="margin")
    play(secret, "Ada>Sam")
    play(teams, "Reds>Blues", (1, 0))
    player("Reds", team=True).members.add(player("Bob"))
    save_player(Player(name="Not yet playing"), admin.user)
    for name in ("Ada", "Bob", "Not yet playing"):
        assert "site administrator must invite them" in invite(olive, hers, player=name).text
    assert "Nobody here is called" in invite(olive, hers, player="Sam").text
    assert "valid choice" in invite(olive, secret, "view").text
    assert not Invitation.objects.exists()

    invite(admin, secret, player="Ada")
    assert "Ada" not in olive.visit(page_url(Invitation, "changelist")).text
    assert olive.client.post(page_url(Invitation.objects.get(), "revoke")).status_code == 404


def test_an_organiser_can_invite_someone_they_have_just_added(olive, hers):
    olive.visit(page_url(Player, "add")).press(name="Newt")
    assert "Invite them" in olive.visit(page_url(player("Newt"))).text
    assert follower(link_in(invite(olive, hers, player="Newt").html)).sign_up("newt").url == "/competitions/hers/"


def test_an_unused_record_gives_way_to_the_claimed_one_but_a_used_one_does_not(olive, hers):
    ada = Organiser(User.objects.create_user("ada"))
    create_own_player(ada.user, "Ada L")
    ExternalId.objects.create(player=player("Ada L"), provider="steam", uid="7")
    accept(ada, link_in(invite(olive, hers, player="Ada").html))
    assert Player.objects.get(user=ada.user) == ExternalId.objects.get().player == player("Ada")
    assert "You already play as Ada" in accept(ada, link_in(invite(olive, hers, player="Bob").html)).text
    assert Invitation.objects.usable().count() == 1


def test_a_form_left_open_does_not_accept_a_later_invitation(olive, hers):
    cy = Organiser(User.objects.create_user("cy"))
    stale = cy.visit(link_in(invite(olive, hers, "view").html))
    cy.visit(link_in(invite(olive, hers, player="Ada").html))
    stale.press("invitation", button_value=Invitation.objects.earliest("pk").pk)
    assert Invitation.objects.usable().count() == 2


def test_a_worker_emails_the_link(olive, hers, with_email, mailoutbox):
    assert "/invitation/" not in invite(olive, hers, player="Ada", email="ada@example.com").html.replace(
        "league/inv", ""
    )
    assert mailoutbox == []
    send_owed_mail()
    [mail] = mailoutbox
    assert (mail.to, mail.subject) == (["ada@example.com"], "Invitation: Play as Ada")
    assert "Play as Ada" in Stranger().visit(link_in(mail.body)).text


@pytest.mark.parametrize("fields", [{"purpose": ""}, {"player": ""}, {"player": "\0"}, {"purpose": "view"}])
def test_an_incomplete_invitation_is_refused(admin, hers, fields):
    assert "errorlist" in invite(admin, None, **fields).html
    assert not Invitation.objects.exists()


def test_all_of_a_competitions_own_players_are_invited_at_once_and_only_once(olive, hers):
    play(hers, "Cy>Di")
    play(season("theirs"), "Di>Ed")
    account("Cy")
    links = olive.visit(page_url(hers, "invite_players")).press()
    assert sorted(Invitation.objects.values_list("player__name", flat=True)) == ["Ada", "Bob"]
    assert "an invitation already" in olive.visit(page_url(hers, "invite_players")).press().text

    (ada := Stranger()).visit(link_in(links.html))
    ada.sign_up("ada")
    assert ada.user.player == player("Ada")


@pytest.mark.parametrize(("site", "warns"), [("http://127.0.0.1:8000", True), ("http://office-pc:8000", False)])
def test_links_that_no_phone_could_open_come_with_a_warning(olive, hers, settings, site, warns):
    settings.SITE_URL = site
    pages = [olive.visit(page_url(hers, name)) for name in ("reporting_link", "view_link")]
    pages += [invite(olive, hers, player="Ada"), olive.visit(page_url(hers, "invite_players")).press()]
    assert {"only on this computer" in each.text for each in pages} == {warns}
