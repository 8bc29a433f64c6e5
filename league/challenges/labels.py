"""Plain names for challenge ladders and their settings."""

from django.utils.translation import gettext_lazy as _

from league.core.labels import Label

MODES = {
    "challenge": Label(_("Challenge ladder"), _("A list of names. Beat someone above you, and you take their place."))
}
SETTINGS = {
    "reach": Label(_("Reach"), _("How many places above themselves a player can challenge.")),
    "move": Label(_("When the lower player wins")),
    "days_to_accept": Label(_("Days to accept"), _("After this, the challenged player forfeits.")),
    "days_to_play": Label(_("Days to play"), _("From accepting. Whoever has offered a time does not forfeit.")),
    "holiday_days": Label(_("Days of holiday"), _("How long a player can protect their place in any 12 months.")),
}
CHOICES = {"insert": _("Those between move down one"), "swap": _("The two swap places")}
