"""Shorthand for a sign-up, and for people who come by its link."""

from django.test import Client

from league.core.admin.pages import page_url
from league.core.models import Competition, Player
from league.core.services.entrants import entry_list_of
from league.sign_ups.models import Entry
from league.sign_ups.queries import sign_up_of
from league.sign_ups.services.organising import change_sign_up, replace_link
from tests.support.factories import season
from tests.support.forms import Page

SWISS = {"system": "championship", "fixtures": "swiss"}
DOUBLES = {"system": "bracket", "entrants": "teams", "sport": "padel"}


def signing_up(organiser, kind=SWISS, slug="open", **options):
    """A private competition with a join link. One that needs a draw is still a draft."""
    competition = season(slug, visibility="private", **kind)
    competition.organisers.add(organiser)
    if competition.ruleset.needs_a_draw:
        Competition.objects.filter(pk=competition.pk).update(status="draft")
    replace_link(competition, organiser)
    change_sign_up(competition, options, organiser)
    return competition


def link(competition):
    return f"/join/{sign_up_of(competition).token}/"


def field(competition):
    competition.refresh_from_db()
    return [Player.objects.get(pk=pk).name for pk in entry_list_of(competition).players()]


def entry(name):
    return Entry.objects.filter(player__name=name).latest("pk").pk


def tap(organiser, competition, button, name=None):
    page = organiser.visit(page_url(competition, "sign_up"))
    return page.press(button, button_value=entry(name) if name else "")


class Phone:
    def __init__(self, competition, user=None):
        self.client, self.address = Client(), link(competition)
        if user:
            self.client.force_login(user)

    def look(self, address=None):
        return Page(self.client, self.client.get(address or self.address, follow=True))

    def join(self, name=None, **more):
        return self.look().press("_join", name=name, entry=None, **more)

    def claim(self, name=None, **more):
        return self.join(name, **more).press("_claim", entry=None)

    def press(self, button):
        return self.look().press(button)


def phones(competition, *names):
    found = [Phone(competition) for _name in names]
    for phone, name in zip(found, names, strict=True):
        phone.join(name)
    return found
