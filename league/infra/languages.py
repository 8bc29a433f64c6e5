"""Which language somebody reads, and switching to it.

English is active unless `in_language` says otherwise, so the admin, commands and jobs never store translated words.
"""

from contextlib import AbstractContextManager, suppress
from functools import cache

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils import translation
from django.utils.translation import trans_real


class LanguagePreference(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="language_preference")
    chosen = models.CharField(max_length=15, blank=True)
    # What their browser or their chat asked for.
    detected = models.CharField(max_length=15, blank=True)

    def __str__(self) -> str:
        return self.chosen or self.detected


def in_language(code: str = "") -> AbstractContextManager[None]:
    """Without a code it is the site's, for whatever many people read. Django's `override` would miss our catalogues."""
    code = code or settings.SITE_LANGUAGE
    _load(code)
    return translation.override(code)


def offered(*codes: str) -> str:
    """The first of these that the site has, so "de" for "de-AT". It is empty if there is none."""
    for code in filter(None, codes):
        with suppress(LookupError):
            return translation.get_supported_language_variant(code.lower())
    return ""


def preference_of(user: User | None) -> LanguagePreference:
    """It costs no query after `select_related("language_preference")`."""
    return getattr(user, "language_preference", None) or LanguagePreference()


def language_of(user: User | None, hint: str = "") -> str:
    """Their own choice, or else the hint that their app gives now, the one that it gave before, or the site's."""
    preference = preference_of(user)
    return offered(preference.chosen, hint, preference.detected) or settings.SITE_LANGUAGE


def remember(user: User, **languages: str) -> None:
    """Store the user's `chosen` or `detected` language, if it is new."""
    if any(getattr(preference_of(user), field) != code for field, code in languages.items()):
        # Assigning the user also replaces the preference that is cached on them.
        LanguagePreference.objects.update_or_create({**languages, "user": user}, user=user)


@cache
def _load(code: str) -> None:
    """A catalogue is compiled in memory when it is first needed, so there is no build step and no stale file."""
    if code != settings.LANGUAGE_CODE:
        from league.infra import catalogues

        trans_real.translation(code).merge(catalogues.compiled(code))
