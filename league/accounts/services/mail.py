"""Invitations and password resets go out from a worker, so no page waits for the mail server or shows if it did."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone

from league.accounts.models import AccountMail
from league.accounts.services.accounts import reset_link
from league.accounts.services.invitations import LIFETIME, give_new_link
from league.infra import jobs
from league.infra.batches import Progress
from league.infra.delivery import deliver_on_commit
from league.infra.mail import send_templated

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
        send_templated("accounts/mail/reset.txt", user.email, user=user, link=reset_link(user))
    elif (invitation := mail.invitation) and invitation.is_usable:
        link = give_new_link(invitation)
        invitation.save(update_fields=["token_hash"])
        send_templated("accounts/mail/invitation.txt", invitation.email, invitation=invitation, link=link)
    jobs.finish(mail)
