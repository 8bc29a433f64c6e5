from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

DEFAULT_NAME, DEFAULT_COLOUR = "Ladderhouse", "#14532d"


class Club(models.Model):
    """The site's name, colour and logo. There is no row until they are first saved. Read it with `current_club`."""

    ONLY = 1

    name = models.CharField(_("name"), max_length=60, default=DEFAULT_NAME)
    colour = models.CharField(
        _("colour"),
        max_length=7,
        default=DEFAULT_COLOUR,
        validators=[RegexValidator(r"\A#[0-9a-fA-F]{6}\Z", _("Write a colour such as #14532d."))],
    )
    # A square PNG, or empty.
    logo = models.BinaryField(blank=True, default=b"")
    # Part of the logo's address, and new with each logo, so that browsers can keep it.
    logo_token = models.CharField(max_length=16, blank=True, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = _("club")
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_club")]

    def __str__(self) -> str:
        return self.name
