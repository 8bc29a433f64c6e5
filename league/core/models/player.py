from functools import lru_cache
from typing import Any

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.core.validators import RegexValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from league.core.rules.names import MAX_NAME_LENGTH, without_accents

# No form accepts a colon in a username, so nobody can sign up as a stand-in.
STAND_IN = "chat:"


def is_stand_in(user: User) -> bool:
    """Somebody who plays without an account acts as one of these. Nobody can sign in to it, and any other ousts it."""
    return user.username.startswith(STAND_IN) and not user.has_usable_password()


def stand_ins() -> models.QuerySet[User]:
    return User.objects.filter(username__startswith=STAND_IN, password__startswith=UNUSABLE_PASSWORD_PREFIX)


class PlainKeyField(models.CharField):
    """A field that is recomputed from `key` on every save, including bulk ones, much like `auto_now`."""

    def pre_save(self, model_instance: Any, add: bool) -> str:
        return without_accents(model_instance.key)


class Player(models.Model):
    """A competitor: a person, or a named team with a roster. The two share every code path."""

    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH)
    # Case folding can triple the length of a name.
    key = models.CharField(max_length=3 * MAX_NAME_LENGTH, editable=False)
    plain_key = PlainKeyField(max_length=3 * MAX_NAME_LENGTH, default="", editable=False)
    is_team = models.BooleanField(default=False, editable=False)
    members = models.ManyToManyField(
        "self",
        verbose_name=_("roster"),
        symmetrical=False,
        related_name="teams",
        blank=True,
        limit_choices_to={"is_team": False},
    )
    retired = models.BooleanField(
        _("retired"), default=False, help_text=_("Keeps their results and rating, but is listed without a rank.")
    )
    user = models.OneToOneField(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        verbose_name=_("account"),
        null=True,
        blank=True,
        related_name="player",
    )
    # Who says that the name stands for this account, or this roster. `services.admitting` explains.
    vouched_everywhere = models.BooleanField(
        _("identity checked"),
        default=True,
        help_text=_("The account is really theirs, so it sees every private competition that they play in."),
    )
    vouched_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    # The token of their picture, if they have one. It is here so that a list of players needs no other query.
    picture = models.CharField(max_length=16, blank=True, db_default="", default="", editable=False)
    # A merged duplicate stays behind, without matches, so that its name still finds the player.
    alias_of = models.ForeignKey(
        "self", models.CASCADE, null=True, editable=False, db_index=False, related_name="aliases"
    )

    class Meta:
        verbose_name = _("player")
        verbose_name_plural = _("players")
        indexes = [
            # The index is partial. If it held every player, SQLite would list the roster through it, and then need to
            # sort.
            models.Index(fields=["alias_of"], condition=models.Q(alias_of__isnull=False), name="player_aliases"),
            # A search reads every name, and needs nothing else.
            models.Index(fields=["plain_key", "is_team", "alias_of", "name"], name="player_search"),
            models.Index(fields=["id"], condition=models.Q(vouched_everywhere=False), name="player_in_doubt"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["key", "is_team"], name="player_name_unique"),
            models.CheckConstraint(condition=~models.Q(key=""), name="player_has_a_name"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return _address("team" if self.is_team else "player", self.pk)

    @property
    def picture_url(self) -> str | None:
        return _address("picture", self.pk, self.picture) if self.picture else None

    @property
    def has_account(self) -> bool:
        return self.user is not None and not is_stand_in(self.user)


@lru_cache(10_000)
def _address(page: str, *args: int | str) -> str:
    """Cache the URL. A list of results can link to 100 players, and `reverse` took a sixth of its time."""
    return reverse(page, args=args)


class Team(Player):
    about_player = "members"

    class Meta:
        proxy = True
        verbose_name = _("team")
        verbose_name_plural = _("teams")


class FormerName(models.Model):
    """A name that a player has given up, so that a sheet which still uses it finds them.

    Anonymising leaves only a keyed hash. Its key is in the row, since a backup does not hold `SECRET_KEY`.
    """

    player = models.ForeignKey(Player, models.CASCADE, related_name="former_names")
    name = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    # The `name_key`, or else its hash under `secret`.
    key = models.CharField(max_length=3 * MAX_NAME_LENGTH, db_index=True)
    secret = models.CharField(max_length=64, blank=True, db_index=True)
    until = models.DateTimeField(default=timezone.now)
    # The ids of the competitions that they were in when it was erased. Undoing an import may take them out again.
    seasons = models.JSONField(db_default=[], default=list)

    described_as = _("former name of a team")

    def __str__(self) -> str:
        return f"A former name of player {self.player_id}"

    @property
    def is_erased(self) -> bool:
        return bool(self.secret)


class ExternalId(models.Model):
    """What another service calls a player, so that its bots can find them. It signs nobody in."""

    DISCORD = "discord"
    identifies_player = True

    player = models.ForeignKey(Player, models.CASCADE, verbose_name=_("player"), related_name="external_ids")
    provider = models.SlugField(_("service"), db_index=False, help_text=_("Such as discord or steam."))
    uid = models.CharField(
        _("id on that service"),
        max_length=191,
        validators=[RegexValidator(r"\A[!-~]+\Z", _("Use no spaces or accents."))],
    )

    class Meta:
        verbose_name = _("external id")
        verbose_name_plural = _("external ids")
        constraints = [models.UniqueConstraint(fields=["provider", "uid"], name="external_id_unique")]

    def __str__(self) -> str:
        return f"{self.provider}:{self.uid}"


class ApiToken(models.Model):
    """It has whatever rights its user has at the time. The secret itself is never stored."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, verbose_name=_("account"), related_name="api_tokens"
    )
    name = models.CharField(_("what it is for"), max_length=100)
    token_hash = models.CharField(max_length=64, unique=True, editable=False)
    ending = models.CharField(_("ends in"), max_length=4, editable=False)
    created_at = models.DateTimeField(_("made"), default=timezone.now, editable=False)

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return self.name
