"""Telling a player by e-mail how their sanction stands."""

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q

from league.models import Player, Sanction, SanctionMail
from league.queries.fair_play.notices import notice_of, sanctions_told_to
from league.rules.fair_play.sanctions import Tier
from league.rules.progress import Progress
from league.services import jobs
from league.services.delivery import deliver_on_commit
from league.services.mail import send_templated


def tell_player(sanction: Sanction) -> None:
    if settings.EMAIL_URL and sanction.tier >= Tier.SOFT:
        roster = Player.objects.filter(teams=sanction.player_id).values("pk")
        for user in User.objects.filter(Q(player=sanction.player_id) | Q(player__in=roster)).exclude(email=""):
            deliver_on_commit(SanctionMail.objects.create(sanction=sanction, user=user))


def send_sanction_mail(mail_id: int) -> None:
    jobs.run(SanctionMail, mail_id, _send)


def _send(mail: SanctionMail, _progress: Progress) -> None:
    sanction, user = mail.sanction, mail.user
    if sanctions_told_to(user).contains(sanction):
        send_templated("sanction", user.email, notice=notice_of(sanction), sanction=sanction, user=user)
    jobs.finish(mail)
