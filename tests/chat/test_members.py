import pytest
from django.contrib.auth.models import User
from django.test import Client

from league.accounts.models import Invitation
from league.accounts.services import accept_invitation, invite, request_password_reset
from league.arrangements.models import Preferences
from league.chat.commands.dispatch import answer
from league.chat.models import Channel, Member
from league.chat.rules.messages import Incoming, Person
from league.chat.services.channels import tie_channel, untie_channel
from league.core import hooks
from league.core.models import Match, Player
from league.core.models.player import is_stand_in
from league.core.services.recalculation import catch_up
from league.core.services.seasons import next_season
from league.infra.models import Message
from league.merging.services.anonymity import anonymise_player
from league.merging.services.merges import merge_players
from league.reporting.models import Report
from league.sign_ups.models import Entry
from league.sign_ups.services import organising
from league.stories.services.digests import choose_digest, wants_digest
from tests.chat.room import address_in, text_of
from tests.support.factories import play, player, season


@pytest.fixture
def ladder(room, olive):
    ladder = room.tie(season(visibility="private"))
    ladder.organisers.add(olive.user)
    room.link("Olive", olive.user)
    return ladder


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def test_a_name_on_the_roster_is_given_only_when_an_organiser_approves(room, ladder):
    play(ladder, "Ada>Bo")
    assert "on the roster already" in text_of(room.type("Ada", "me"))
    assert "@BO has to say who they are" in text_of(room.type("Cy", "report @Bo 1-0"))
    assert Member.objects.count() == 1
    room.type("Ada", "link ada")
    request = room.last
    assert "Only this competition's organisers" in text_of(room.tap("Ada", request, "Review, for organisers"))
    review = room.tap("Olive", request, "Review, for organisers")
    room.tap("Eve", review, "Approve 1")
    assert player("Ada").user is None
    assert text_of(room.tap("Olive", review, "Approve 1")) == "@ADA now plays as Ada."
    assert "won 1" in text_of(room.type("Ada", "me"))
    assert not room.last.buttons


def test_a_record_with_an_account_needs_the_sign_in_link(room, ladder, owner):
    Player.objects.filter(pk=player("Ada").pk).update(user=owner)
    player("Ada").external_ids.create(provider="slack", uid="ADA")
    assert "has an account" in text_of(room.type("Ada", "link Ada"))
    address = address_in(room.type("Ada", "me"))
    assert Client().post(address).url.startswith("/accounts/login/")
    assert "Link it to owner" in signed_in(owner).get(address).text
    assert not owner.chat_members.exists()
    signed_in(owner).post(address)
    assert "void" in text_of(room.type("Ada", "help"))
    assert "used already" in signed_in(User.objects.create_user("eve")).post(address, follow=True).text
    signed_in(owner).post("/chat/link/", {"unlink": owner.chat_members.get().pk})
    assert "void" not in text_of(room.type("Ada", "help"))


def test_an_account_takes_over_what_its_owner_did_in_the_chat(room, ladder):
    room.type("Ada", "report @Bo 1-0")
    choose_digest(player("Ada").user, wanted=False)
    Preferences.objects.create(user=player("Ada").user, wants_reminders=False)
    ada = User.objects.create_user("ada", "ada@example.com", "x")
    signed_in(ada).post(address_in(room.type("Ada", "link")))
    assert player("Ada").user == Report.objects.get().reporter == Preferences.objects.get().user == ada
    assert not wants_digest(ada)
    assert sum(map(is_stand_in, User.objects.all())) == 1
    request_password_reset(ada.email)
    assert not Message.objects.filter(user=ada).exists()


def test_a_second_record_is_left_ready_to_merge(room, ladder, owner):
    Player.objects.filter(pk=player("Ada Lovelace").pk).update(user=owner)
    room.type("Ada", "report @Bo 1-0")
    room.tap("Bo", room.type("Bo", "next"), "Confirm")
    assert "merge" in signed_in(owner).post(address_in(room.type("Ada", "link")), follow=True).text
    merge_players(player("Ada"), player("Ada Lovelace"), None)
    catch_up(ladder)
    assert "won 1" in text_of(room.type("Ada", "me"))


def test_a_name_that_differs_only_in_its_accents_is_asked_about(room, ladder):
    player("José")
    assert "“José” is on the roster" in text_of(room.type("Jose", "me"))
    assert text_of(room.type("Jose", "link Jose")) == "You play as Jose."


def test_a_chat_player_can_be_invited_and_must_then_sign_in(room, ladder, owner):
    room.type("Ada", "report @Bo 1-0")
    assert "chat:" not in signed_in(owner).get("/admin/auth/user/").text
    invitation = Invitation(purpose=Invitation.Purpose.CLAIM, competition=ladder, player=player("Ada"))
    invite(invitation, owner)
    accept_invitation(invitation, ada := User.objects.create_user("ada"))
    signed_in(ada).post(address_in(room.type("Ada", "me")))
    assert player("Ada").user == Report.objects.get().reporter == Member.objects.get(uid="ADA").user == ada


@pytest.mark.parametrize("names", [("Ada", "Countess"), ("Countess", "Ada")])
def test_a_merge_keeps_the_real_account_and_gives_the_member_none_of_its_rights(room, ladder, owner, names):
    Player.objects.filter(pk=player("Countess").pk).update(user=owner)
    room.type("Ada", "join")
    merge_players(*map(player, names), None)
    assert Player.objects.get(user__isnull=False) == Player.objects.get(name=names[1], user=owner)
    assert "has been merged" in text_of(room.type("Ada", "me"))
    assert "Only this competition's organisers" in text_of(room.type("Ada", "void"))


def test_one_person_without_an_account_can_play_in_slack_and_discord(room, ladder, olive):
    play(ladder, "Ada>Bo")
    tie_channel(ladder, "discord", "1", "2", None)
    Member.objects.create(platform="discord", uid="9", user=olive.user)

    def discord(uid, **details):
        return answer(Incoming("discord", "1", "2", Person(uid, "Ada"), str(details), **details))

    room.type("Ada", "link Ada")
    room.tap("Olive", room.type("Olive", "claims"), "Approve 1")
    discord("3", text="link Ada")
    review = discord("9", text="claims")
    assert "Somebody else in a chat" in text_of(review)
    discord("9", action=review.buttons[0].action)
    assert "won 1" in text_of(discord("3", text="me"))
    assert "won 1" in text_of(room.type("Ada", "me"))


def test_untying_the_last_channel_shows_out_those_whom_only_the_chat_let_in(room, ladder):
    ladder.guests.add(invited := User.objects.create_user("bo"))
    room.link("Bo", invited)
    room.link("Ada", User.objects.create_user("ada"))
    for name in "Ada", "Bo", "Cy":
        room.type(name, "join")
    successor = room.tie(next_season(ladder, "next", {}, None), "C2")
    untie_channel(Channel.objects.get(uid="C2"), None)
    assert successor.guests.count() == 3
    untie_channel(Channel.objects.get(), None)
    assert list(successor.guests.all()) == [invited]


def test_a_member_follows_a_merge_and_is_forgotten_when_anonymised(room, ladder):
    play(ladder, "Ada Lovelace>Cy")
    room.type("Ada", "me")
    merge_players(player("Ada"), player("Ada Lovelace"), None)
    assert "Ada Lovelace" in text_of(room.type("Ada", "me"))
    anonymise_player(player("Ada Lovelace"), None)
    assert not Member.objects.filter(uid="ADA").exists()
    assert not User.objects.filter(username__contains="Ada").exists()


def test_nothing_of_another_private_competition_shows(room, ladder, olive):
    other = season("hush", visibility="private")
    other.organisers.add(olive.user)
    match = play(other, "Secret>Hidden")
    for text in f"void {match.pk}", "me Secret", "vs Secret", "report Secret 1-0", "next", "table", "tie":
        reply = room.type("Olive", text)
        assert not reply.buttons
        assert "Hidden" not in text_of(reply)
        assert "ush" not in text_of(reply)
    assert "no match" in text_of(room.send("Olive", action=f"confirm:{match.pk}:0"))
    assert "not tied" in text_of(room.send("Eve", "D1", action=f"confirm:{match.pk}:0"))
    assert Match.objects.count() == 1


def test_an_organiser_ties_a_channel_after_a_warning_and_it_follows_the_seasons(room, ladder):
    assert "Only an organiser" in text_of(room.type("Eve", "tie ladder", channel="C2"))
    question = room.type("Olive", "tie ladder", channel="C2")
    assert "Everyone in the channel will see" in text_of(question)
    assert "not tied" in text_of(room.type("Eve", "table", channel="C2"))
    room.tap("Olive", question, "Tie this channel", channel="C2")
    successor = next_season(ladder, "next", {}, None)
    assert [each.competition for each in Channel.objects.all()] == [successor] * 2


def test_a_restored_copy_is_silent(room, ladder):
    room.type("Ada", "report @Bo 1-0")
    assert sum(hooks.restored_elsewhere()) == 1
    room.work()
    assert room.calls == []


def test_joining_and_checking_in(room, owner):
    cup = room.tie(season("cup", system="championship", fixtures="swiss"))
    assert "not open" in text_of(room.type("Ada", "join"))
    organising.replace_link(cup, owner)
    for name in "Ada", "Ada", "Bo":
        assert text_of(room.type(name, "join")) == "You have a place in Cup."
    assert "not open" in text_of(room.type("Ada", "checkin"))
    organising.change_sign_up(cup, {"checks_in": True}, owner)
    room.type("Ada", "checkin")
    assert list(Entry.objects.order_by("pk").values_list("is_here", flat=True)) == [True, False]


def test_a_challenge_from_start_to_finish(room, owner):
    ladder = room.tie(season(system="challenge"))
    organising.replace_link(ladder, owner)
    for name in "Ada", "Bo":
        room.type(name, "join")
    room.type("Bo", "challenge @Ada")
    made = room.last
    assert "Only Ada" in text_of(room.tap("Bo", made, "Accept"))
    assert "forfeit" in text_of(room.tap("Ada", made, "Decline"))
    assert "has accepted" in text_of(room.tap("Ada", room.type("Ada", "next"), "Accept"))
    assert (text_of(room.last), room.last.buttons) == ("Ada has accepted a challenge from Bo.", ())
    assert "Against Ada" in text_of(room.type("Bo", "next"))
    room.type("Bo", "report @Ada 3-1")
    room.tap("Ada", room.type("Ada", "next"), "Confirm")
    assert "Bo: Up 1" in text_of(room.last)
    assert "Up 1" in text_of(room.type("Bo", "why"))
    assert text_of(room.type("Bo", "table")).endswith("1 Bo 1–0–0\n2 Ada 0–0–1")


def test_only_opponents_get_buttons_in_a_direct_message(room):
    room.tie(season())
    room.type("Ada", "report @Cy vs @Bo @Di 6-4")
    room.work()
    assert {uid: bool(message.buttons) for uid, message in room.direct} == {"CY": False, "BO": True, "DI": True}
