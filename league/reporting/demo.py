"""Results that are still with their players or with staff, a QR code, and bots who report and confirm."""

from datetime import timedelta
from random import Random

from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.core.admin.pages import page_url
from league.core.models import Competition, Event, Match, Player
from league.core.models.competition import new_token
from league.core.services.locks import locked
from league.core.services.matches import Result
from league.demo.access import Role
from league.demo.bots import bots
from league.demo.cast import PEOPLE, VISITOR, Cast
from league.demo.guide import Scene, Suggestion, still_there
from league.queues.models import Lobby
from league.reporting.queries.reporters import Reporter
from league.reporting.queries.reports import case_of
from league.reporting.services.confirmations import confirm_result, contest_result
from league.reporting.services.reports import report_result
from ratings.events import players_of

# Long enough to read the page that comes before.
THINKING, PLAYING = timedelta(seconds=4), timedelta(seconds=8)


def build(random: Random) -> None:
    season, cast = Competition.objects.get(slug=Scene.OFFICE.slug), Cast([*PEOPLE[3:5], VISITOR], random)
    with locked(season):
        season.report_token = new_token()
    reporter, objector, visitor = cast.players
    contest_result(
        _report(season, reporter, objector, cast),
        still_there(objector.user),
        "That was only the warm-up. We never finished the real game.",
    )
    _waiting_result(season, visitor)


def act() -> None:
    now = timezone.now()
    played = Lobby.objects.filter(ended_at=None, started_at__lt=now - PLAYING)
    for match in Match.objects.filter(pk__in=played.values("match"), status=Event.Status.SCHEDULED):
        if bot := bots().filter(pk__in=players_of(match.sides)).first():
            sides = Cast((), Random()).play(match.sides[0].players, match.sides[1].players, 13)
            report_result(match.competition, Result(sides), Reporter(still_there(bot.user)), match)
    for match in Match.objects.filter(Event.pending(Event.Status.REPORTED), report__sent_at__lt=now - THINKING):
        for bot in bots().filter(pk__in=players_of(match.sides)):
            if (case := case_of(match, user := still_there(bot.user))) and case.can_confirm:
                confirm_result(match, user, case.report.version)


def _report(season: Competition, reporter: Player, opponent: Player, cast: Cast) -> Match:
    return report_result(
        season, Result(cast.play([reporter.pk], [opponent.pk], 11)), Reporter(still_there(reporter.user))
    )


def _waiting_result(season: Competition, visitor: Player) -> str:
    reported = Match.objects.filter(competition=season, status=Event.Status.REPORTED)
    if not any((case := case_of(each, still_there(visitor.user))) and case.can_confirm for each in reported):
        opponent = still_there(bots().filter(name__in=PEOPLE[:14], retired=False).order_by("?").first())
        _report(season, opponent, visitor, Cast((), Random()))
    return reverse("inbox")


def _old_result(season: Competition, visitor: Player) -> str:
    final = Match.objects.filter(competition=season, status=Event.Status.FINAL).order_by("-at")
    return page_url(still_there(final.filter(at__lt=timezone.now() - timedelta(days=14)).first() or final.last()))


def _report_form(season: Competition, visitor: Player) -> str:
    others = bots().filter(name__in=PEOPLE[7:16], retired=False).order_by("?")[:3]
    table = {f"side{number}": player.pk for number, player in enumerate([visitor, *others], 1)}
    return reverse("report", args=[season.slug], query=table)


SUGGESTIONS = [
    Suggestion("correct", Scene.OFFICE, Role.ORGANISER, _("Correct an old result, and see who moves"), _old_result),
    Suggestion("confirm", Scene.OFFICE, Role.PLAYER, _("Confirm a result that waits for you"), _waiting_result),
    Suggestion("report", Scene.GAMES, Role.PLAYER, _("Report a four-player game"), _report_form),
]
