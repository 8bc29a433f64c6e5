"""A private competition, and someone in every relation to it."""

from copy import deepcopy
from http.cookies import SimpleCookie

from django.contrib.auth.models import User
from django.test import Client

from league.core.models import Competition, Discipline, Event
from league.core.services.adjustments import adjust_rating
from league.core.services.api_tokens import create_token
from league.core.services.matches import record_match
from league.reporting.services.confirmations import contest_result
from tests.access.table import CONFIDENTIAL, PRIVATE
from tests.reporting.cast import account, organiser, report
from tests.support.factories import day, play, player, result, season

ADA, BOB, CY = (f"{PRIVATE} {name}" for name in ("Ada", "Bob", "Cy"))


class Site:
    def __init__(self):
        self.users = {
            "administrator": User.objects.create_superuser("administrator"),
            "organiser": User.objects.create_user("organiser"),
            "outsider": account("Olga"),
            "player": account(ADA),
            "opponent": account(BOB),
        }
        other = season("other")
        self.users["other organiser"] = organiser(other)
        play(other, "Olga>Otto")

        private = self.competition = self.private_season("private")
        final = play(private, f"{ADA}>{BOB}", at=day(0))
        adjustment = adjust_rating(private, player(ADA), 5, f"{CONFIDENTIAL} bonus", None)
        disputed = report(private, ADA, f"{ADA}>{CY}")
        contest_result(disputed, account(CY), f"{CONFIDENTIAL} objection")
        teams = self.private_season("private-teams", system="margin")
        play(teams, f"{PRIVATE} Reds>{PRIVATE} Blues", (1, 0))
        team = player(f"{PRIVATE} Reds", team=True)
        team.members.add(player(ADA), player(BOB))
        self.values = {
            "slug": private.slug,
            "competition": private.pk,
            "discipline": private.discipline_id,
            "match": final.pk,
            "reported": report(private, ADA, f"{ADA}>{BOB}").pk,
            "disputed": disputed.pk,
            "scheduled": record_match(private, result(private, f"{ADA}>{BOB}"), None, Event.Status.SCHEDULED).pk,
            "adjustment": adjustment.pk,
            "player": player(ADA).pk,
            "opponent": player(BOB).pk,
            "team": team.pk,
            "user": self.users["player"].pk,
            "view_token": private.view_token,
        }
        self.tokens = {role: create_token(user, "Tests", None) for role, user in self.users.items()}
        self.cookies = {role: self._cookies_of(user) for role, user in self.users.items()}
        self.cookies["link holder"] = Client().get(f"/view/{private.view_token}/").cookies

    def private_season(self, slug, **options):
        competition = season(slug, visibility="private", **options)
        Competition.objects.filter(pk=competition.pk).update(name=f"{PRIVATE} {slug}")
        Discipline.objects.filter(pk=competition.discipline_id).update(name=f"{PRIVATE} game of {slug}")
        competition.organisers.add(self.users["organiser"])
        competition.refresh_from_db()
        return competition

    def dress(self, client, role):
        """Set the role's cookies afresh, since a request may sign out, and return its headers."""
        client.cookies = deepcopy(self.cookies.get(role, SimpleCookie()))
        return {"Authorization": f"Bearer {self.tokens[role]}"} if role in self.tokens else {}

    @staticmethod
    def _cookies_of(user):
        client = Client()
        client.force_login(user)
        return client.cookies
