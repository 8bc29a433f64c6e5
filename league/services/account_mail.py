"""Invitations and password resets go out from a worker, so no page waits for the mail server or shows if it did."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone

from league.models import AccountMail
from league.rules.progress import Progress
from league.services import jobs
from league.services.accounts import reset_link
from league.services.delivery import deliver_on_commit
from league.services.invitations import LIFETIME, give_new_link
from league.services.mail import send_templated

KEPT_FOR = LIFETIME + timedelta(days=1)


def request_password_reset(address: str) -> None:
    if settings.EMAIL_URL:
        for user in User.objects.filter(email__iexact=address, is_active=True):
            deliver_on_commit(AccountMail.objects.create(user=user))


def send_account_mail(mail_id: int) -> None:
    jobs.run(AccountMail, mail_id, _send)


def clear_old_mail() -> None:
    AccountMail.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()


def _send(mail: AccountMail, progress: Progress) -> None:
    if (user := mail.user) and user.is_active and user.email:
        send_templated("reset", user.email, user=user, link=reset_link(user))
    elif (invitation := mail.invitation) and invitation.is_usable:
        link = give_new_link(invitation)
        invitation.save(update_fields=["token_hash"])
        send_templated("invitation", invitation.email, invitation=invitation, link=link)
    jobs.finish(mail)
