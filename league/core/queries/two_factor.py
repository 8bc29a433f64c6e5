"""A site may require two-factor sign-in of everyone who can open the admin.

Until such a person has set it up they are *held back*: they can do only what a player can.
"""

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Exists, OuterRef, Q, QuerySet

from league.core.models import Competition

NOBODY = Q(pk__in=())


def factors_of(user: User | OuterRef) -> QuerySet[Authenticator]:
    """Their authenticator app and passkeys. Recovery codes only stand in for those."""
    return Authenticator.objects.filter(user=user).exclude(type=Authenticator.Type.RECOVERY_CODES)  # type: ignore[no-any-return]


def has_powers(user: User) -> Q:
    """A condition for any query: whether an organiser's rights, if the user has any, are in force."""
    return Q(Exists(factors_of(user))) if settings.STAFF_TWO_FACTOR else Q()


def needing_factor() -> Q:
    """A filter for the users of whom this site requires it."""
    if not settings.STAFF_TWO_FACTOR:
        return NOBODY
    organises = Exists(Competition.organisers.through.objects.filter(user=OuterRef("pk")))
    return Q(is_superuser=True) | Q(is_staff=True) | Q(organises)


def held_back() -> Q:
    """A filter for the users who need a factor, and have none."""
    return needing_factor() & ~Q(Exists(factors_of(OuterRef("pk")))) if settings.STAFF_TWO_FACTOR else NOBODY


def is_held_back(user: User | AnonymousUser) -> bool:
    return (
        settings.STAFF_TWO_FACTOR and isinstance(user, User) and User.objects.filter(held_back(), pk=user.pk).exists()
    )


def is_administrator(user: User | AnonymousUser) -> bool:
    """Use this for `is_superuser` outside the admin and the API, which let in nobody who is held back."""
    return user.is_active and user.is_superuser and not is_held_back(user)
