"""Entrants see their competition and are entered by name, so a name that somebody gave themselves proves nothing."""

from collections.abc import Collection

from django.db.models import Q
from django.utils.translation import gettext as _

from league.db.writing import batches
from league.models import Competition, Player
from league.queries.access import outsiders
from league.services.audit import Actor
from ratings.errors import Refused


def require_admissible(competition: Competition, entrants: Collection[Player], organiser: Actor = None) -> None:
    """`organiser` is the account that is creating the competition, if it does not exist yet."""
    doubtful = [each.pk for each in entrants if each.self_made or each.is_team]
    for ids in batches(doubtful):
        strangers = outsiders(competition).filter(Q(pk__in=ids) | Q(teams__in=ids), self_made=True)
        if stranger := strangers.exclude(user=organiser).first():
            message = _(
                "“%(name)s” is an account that chose that name itself, and has not been invited to %(competition)s. "
                "If it is the person you mean, an organiser can invite them to join, or a site administrator can "
                "vouch for them on their player's page. If not, add an initial to the name."
            )
            raise Refused(message % {"name": stranger, "competition": competition})
