"""Who may know of a case, and who may still speak in one."""

import pytest
from django.contrib.auth.models import User
from django.test import Client

from league.core.admin.pages import page_url
from league.fair_play.models import Appeal, FairPlayCase, FairPlayRecord
from league.fair_play.services import penalties
from league.fair_play.services.cases import open_case
from league.fair_play.services.policy import set_trusted
from league.fair_play.services.verdicts import appeal_sanction, close_case, decide_sanction
from ratings.errors import NotAllowed
from tests.accounts.visitors import app_code, give_app
from tests.fair_play.cast import case_on, sanction
from tests.reporting.cast import account
from tests.support.api import Api
from tests.support.factories import play, player
from tests.support.forms import Organiser, Page

PASSWORD = "a long enough password"


def sign_in(name, password=PASSWORD):
    user, client = User.objects.get(pk=account(name).pk), Client()
    user.set_password(PASSWORD)
    user.save()
    return Page(client, client.post("/accounts/login/", {"login": user.username, "password": password}, follow=True))


def visit(client, url):
    return Page(client, client.get(url, follow=True))


def test_a_banned_player_appeals_and_reads_the_answer_without_being_signed_in(ladder, owner):
    account("Ada")
    ban, others = sanction(ladder, "Ada", 5, owner), sanction(ladder, "Bob", 1)
    notice = sign_in("Ada")
    assert (notice.url, "Account ban" in notice.text) == ("/fair-play/", True)
    assert visit(notice.client, "/inbox/").url.startswith("/accounts/login/")
    assert visit(notice.client, f"/fair-play/{others.pk}/appeal/").status == 404

    visit(notice.client, f"/fair-play/{ban.pk}/appeal/").press(reason="It was my sister")
    assert Appeal.objects.get().reason == "It was my sister"
    decide_sanction(ban, "rejected", owner, answer="She says not")
    assert "She says not" in sign_in("Ada").text

    decide_sanction(ban, "overturned", owner)
    assert visit(notice.client, "/fair-play/").url.startswith("/accounts/login/")
    assert visit(sign_in("Ada").client, "/inbox/").url == "/inbox/"


def test_a_banned_players_notice_needs_their_password_and_a_ban(ladder, owner):
    account("Ada")
    sanction(ladder, "Ada", 5, owner)
    assert visit(sign_in("Ada", "a guess").client, "/fair-play/").url.startswith("/accounts/login/")
    User.objects.filter(pk=account("Bob").pk).update(is_active=False)
    assert sign_in("Bob").url == "/accounts/inactive/"


def test_a_banned_players_notice_needs_their_second_step_too(ladder, owner):
    give_app(account("Ada"))
    sanction(ladder, "Ada", 5, owner)
    asked = sign_in("Ada")
    assert visit(asked.client, "/fair-play/").url.startswith("/accounts/login/")
    assert "Account ban" in asked.press(code=app_code()).text
    assert visit(asked.client, "/inbox/").url.startswith("/accounts/login/")


def test_an_organiser_can_neither_read_nor_touch_their_own_case(ladder, staff):
    play(ladder, "Ada>Bob")
    ladder.organisers.add(ada := account("Ada"))
    case, admin = open_case(ladder, player("Ada"), staff), Organiser(ada)
    assert {admin.visit(page_url(case, name)).status for name in ("change", "close", "void", "undo_reset")} == {404}
    for url in "/admin/", page_url(FairPlayCase, "changelist"), page_url(player("Ada")):
        assert page_url(case) not in (page := admin.visit(url)).html
        assert "case is open" not in page.text
    assert "Nothing has been logged" in admin.visit(page_url(ladder, "fair_play_log")).text
    for act in (
        lambda: open_case(ladder, player("Ada"), ada),
        lambda: set_trusted(ladder, player("Ada"), True, ada),
        lambda: penalties.undo_resets(case, ada),
        lambda: close_case(case, "dismissed", ada),
    ):
        with pytest.raises(NotAllowed, match="another organiser"):
            act()
    assert admin.visit(page_url(case_on(ladder, "Bob"))).status == 200


def test_only_the_player_and_organisers_are_told_why_a_gain_was_discarded(ladder, staff):
    sanction(ladder, "Ada", 1)
    match = play(ladder, "Ada>Bob")
    assert "on hold" not in visit(Client(), match.get_absolute_url()).text
    for reader, is_told in (account("Bob"), False), (account("Ada"), True), (staff, True):
        assert ("on hold that day" in Organiser(reader).visit(match.get_absolute_url()).text) == is_told
        changes = Api(reader).get(f"/matches/{match.pk}")["changes"]
        assert {each["name"]: bool(each["working"]) for each in changes} == {"Ada": is_told, "Bob": True}


def test_an_appeal_stands_out_until_it_is_answered(ladder, staff, travel):
    imposed = sanction(ladder, "Ada", 1)
    appeal_sanction(imposed, account("Ada"), "Not me")
    travel(days=5)
    admin = Organiser(staff)
    assert "Appeal waiting" in admin.visit(page_url(FairPlayCase, "changelist")).text
    form = admin.visit(page_url(imposed.case, "decide", sanction=imposed.pk))
    assert "Reinstate" not in form.text
    form.press(decision="rejected")
    assert not FairPlayCase.objects.get().urgent


def test_lifting_one_sanction_warns_of_the_others(ladder, staff):
    sanction(ladder, "Ada", 1)
    hard = sanction(ladder, "Ada", 3)
    form = Organiser(staff).visit(page_url(hard.case, "decide", sanction=hard.pk))
    assert "until you lift them too: Tier 1: soft." in form.text


def test_a_bot_passes_on_the_notice_and_the_appeal_of_a_player_without_an_account(ladder, staff):
    play(ladder, "Di>Bob")
    watch, imposed = sanction(ladder, "Di", 0), sanction(ladder, "Di", 1)
    bot, plea = Api(staff), {"reason": "Not me"}
    assert [each["id"] for each in bot.get("/sanctions", as_player="Di")["items"]] == [imposed.pk]
    bot.post(f"/sanctions/{watch.pk}/appeal?as_player=Di", plea, 404)
    bot.post(f"/sanctions/{imposed.pk}/appeal?as_player=Bob", plea, 404)
    assert not bot.post(f"/sanctions/{imposed.pk}/appeal?as_player=Di", plea)["can_appeal"]
    assert FairPlayRecord.objects.get(action="appeal.made").reviewer_id == staff.pk
