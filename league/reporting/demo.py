"""Results that are still with their players or with staff, and a QR code."""

from datetime import timedelta
from random import Random

from django.contrib.auth.models import User
from django.utils import timezone

from league.core.models import Competition, Player
from league.core.models.competition import new_token
from league.core.services.locks import locked
from league.core.services.matches import Result
from league.core.services.players import save_player
from league.demo.cast import PEOPLE, Cast
from league.reporting.queries.reporters import Reporter
from league.reporting.services.confirmations import contest_result
from league.reporting.services.reports import report_result


def build(random: Random) -> None:
    season, cast = Competition.objects.get(slug="table-tennis-2"), Cast(PEOPLE[:6], random)
    with locked(season):
        season.report_token = new_token()
    first, *others = cast.players
    for minutes, other in zip((95, 40, 10), others, strict=False):
        result = Result(cast.play([other.pk], [first.pk], 11), timezone.now() - timedelta(minutes=minutes))
        report_result(season, result, Reporter(_account(other)))
    reporter, objector = others[-2:]
    match = report_result(season, Result(cast.play([reporter.pk], [objector.pk], 11)), Reporter(_account(reporter)))
    contest_result(match, _account(objector), "That was only the warm-up. We never finished the real game.")


def _account(player: Player) -> User:
    """It has no password, so nobody can sign in with it."""
    if player.user is None:
        player.user = User.objects.create_user(player.key.split()[0])
        save_player(player, None)
    return player.user
