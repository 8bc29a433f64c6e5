from allauth.socialaccount.models import SocialApp
from django.utils.translation import gettext_lazy as _


class SignInProvider(SocialApp):  # type: ignore[misc]
    """allauth's "social application", under a name that an administrator would look for."""

    class Meta:
        proxy = True
        verbose_name = _("way to sign in")
        verbose_name_plural = _("ways to sign in")
