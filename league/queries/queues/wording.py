"""Why someone is waiting, for pages and for bots."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from league.rules.matchmaking import HoldUp, Leftover

HOLD_UPS = {
    HoldUp.SEARCHING: _("Looking for a match."),
    HoldUp.SERVER: _("No game server within your reach is working just now."),
    HoldUp.REGION: _("Too few players are in the regions within your reach."),
    HoldUp.PLATFORM: _("Too few players are on your platform. Crossplay would help."),
    HoldUp.RATING: _("Too few players are near your rating."),
    HoldUp.OWN_WINDOW: _("Too few players are within the rating limit that you asked for."),
    HoldUp.TIER: _("Too few players are in your tier."),
    HoldUp.PARTIES: _("The parties that are waiting do not add up to two teams."),
    HoldUp.ROLES: _("The players near your rating cannot fill every role. Accepting more roles would help."),
    HoldUp.BALANCE: _("The teams on offer would be too uneven."),
    HoldUp.REMATCH: _("The only teams on offer have just played each other."),
}


def why_waiting(search: Leftover) -> str:
    if search.hold_up != HoldUp.PLAYERS:
        return str(HOLD_UPS[search.hold_up])
    text = ngettext("Waiting for %(count)s more player.", "Waiting for %(count)s more players.", search.players_needed)
    return text % {"count": search.players_needed}
