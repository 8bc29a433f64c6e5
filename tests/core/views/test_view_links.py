"""One link opens a run of seasons and its play-offs, and replacing it closes them all."""

import pytest
from django.test import Client

from league.core.admin.pages import page_url
from league.core.models import Competition
from league.core.models.competition import OlderViewLink, new_token
from league.core.services.seasons import next_season
from league.core.services.view_links import replace_view_link
from league.tournaments.queries.qualifiers import seed_from
from league.tournaments.services.field import enter_field
from ratings.errors import Refused
from tests.reporting.cast import organiser
from tests.support.factories import play, season
from tests.support.forms import Organiser
from tests.tournaments.building import play_out, round_robin

pytestmark = pytest.mark.django_db


@pytest.fixture
def run():
    play(first := season(visibility="private"), "Ada>Bo")
    play(second := next_season(first, "second", {}, None), "Cy>Di")
    return [first, second, next_season(second, "third", {}, None)]


@pytest.fixture
def groups():
    return play_out(round_robin(visibility="private"))


def holder_of(link):
    (client := Client()).get(link)
    return client


def seen_by(client):
    """The competitions that any page gives them."""
    pages = ("/competitions/{}/", "/competitions/{}/standings.csv", "/api/v1/competitions/{}/standings")
    slugs = Competition.objects.order_by("pk").values_list("slug", flat=True)
    return [slug for slug in slugs if any(client.get(page.format(slug)).status_code == 200 for page in pages)]


@pytest.mark.parametrize("replaced", range(3))
def test_replacing_the_link_on_any_season_shuts_its_holders_out_of_all(run, replaced):
    [old] = {each.view_link for each in run}
    spectator = holder_of(old)
    assert seen_by(spectator) == ["ladder", "second", "third"]
    replace_view_link(run[replaced], None)
    assert seen_by(spectator) == []
    assert {spectator.get(f"/competitions/{each.slug}/tv/").status_code for each in run} == {404}
    assert spectator.get(old).status_code == 404
    assert seen_by(holder_of(run[replaced].view_link)) == ["ladder", "second", "third"]


def test_seasons_with_one_link_do_not_share_their_cached_pages(run):
    Competition.objects.update(revision=7)
    spectator = holder_of(run[0].view_link)
    assert ["Ada" in spectator.get(each.get_absolute_url()).text for each in run] == [True, False, False]


def test_the_link_opens_the_play_offs_and_lands_on_the_groups(groups, owner):
    spectator = holder_of(groups.view_link)
    Organiser(owner).visit(page_url(groups, "play_offs")).press().press()
    cup = Competition.objects.get(mode="bracket")
    assert spectator.get(f"{groups.get_absolute_url()}other-stage/").url == cup.get_absolute_url()
    assert Client().get(cup.view_link).url == groups.get_absolute_url()
    replace_view_link(cup, None)
    assert seen_by(spectator) == []


def test_a_bracket_seeded_from_someone_elses_groups_neither_gets_nor_replaces_their_link(groups):
    cup = season("cup", system="bracket", visibility="private")
    olive, spectator = organiser(cup), holder_of(groups.view_link)
    enter_field(cup, [], lambda _named: seed_from(groups, count=2), olive)
    replace_view_link(cup, olive)
    assert (seen_by(spectator), seen_by(holder_of(cup.view_link))) == (["groups"], ["cup"])


def test_an_organiser_of_past_seasons_only_is_not_given_the_link_to_the_present_one(run):
    former = Organiser(organiser(run[0]))
    page = former.visit(page_url(run[0], "view_link"))
    assert "Ask its organisers" in page.text
    assert run[0].view_token not in page.html
    former.client.post(page_url(run[0], "view_link"))
    assert Competition.objects.filter(view_token=run[0].view_token).count() == 3


def test_an_older_link_leads_on_until_any_is_replaced(owner):
    second = next_season(first := season(visibility="private"), "second", {}, None)
    Competition.objects.filter(pk=second.pk).update(view_token=new_token())
    OlderViewLink.objects.create(competition=second, token=first.view_token)
    third = next_season(second, "third", {}, None)
    early, late = holder_of(first.view_link), holder_of(third.view_link)
    assert (seen_by(early), seen_by(late)) == (["ladder", "second", "third"], ["second", "third"])
    assert "It does not open Ladder." in Organiser(owner).visit(page_url(third, "view_link")).text

    replace_view_link(third, organiser(third))
    assert (seen_by(early), seen_by(late)) == ([], [])
    assert seen_by(holder_of(third.view_link)) == ["second", "third"]


def test_replacing_from_a_stale_page_does_not_end_the_link_that_was_just_given_out(run, owner):
    stale = Organiser(owner).visit(page_url(run[2], "view_link"))
    replace_view_link(run[0], None)
    assert "out of date" in stale.press().text
    assert Competition.objects.filter(view_token=run[0].view_token).count() == 3


def test_nor_is_one_who_still_takes_part(run):
    former = organiser(run[0])
    run[2].guests.add(former)
    run[1].guests.add(former)
    assert run[2].view_token not in Organiser(former).visit(page_url(run[0], "view_link")).html
    with pytest.raises(Refused, match="Ask its organisers"):
        replace_view_link(run[0], former)


def test_nor_one_who_adds_play_offs_to_a_past_season(groups):
    present, former = next_season(groups, "present", {}, None), Organiser(organiser(groups))
    former.visit(page_url(groups, "play_offs")).press().press()
    cup = Competition.objects.get(mode="bracket")
    assert present.view_token not in former.visit(page_url(cup, "view_link")).html
    with pytest.raises(Refused, match="Ask its organisers"):
        replace_view_link(cup, former.user)
