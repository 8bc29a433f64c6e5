"""Records who confirmed that a player's name belongs to an account.

Players can see a private competition, and results are entered by name. Without this check, someone could attach an
account to a name, or put it in a team, and gain access as soon as an organiser typed that name.

So each player or team remembers who vouched for it. An organiser's word counts in the competitions that they run, and a
site administrator's counts everywhere. Elsewhere, results are recorded as usual, but the account sees nothing until an
organiser lets it in.
"""

from collections.abc import Collection, Iterable

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from league.core.models import Competition, Player
from league.core.queries.admissions import in_doubt, played_lately_by, plays_lately
from league.core.queries.permissions import can_see, is_vouched_for
from league.core.services.audit import Actor
from league.core.services.competitions import change_options, keeping_access
from league.core.services.locks import locked
from ratings.errors import Refused

VOUCHING = ["vouched_everywhere", "vouched_by"]
MOST_NAMED = 10


def vouch(player: Player, actor: Actor) -> None:
    """Record that the actor chose this player's account, or this team's roster. The caller saves the player."""
    player.vouched_everywhere = actor is None or actor.is_superuser
    player.vouched_by = None if player.vouched_everywhere else actor


def limit_vouching(player: Player, voucher_id: int | None) -> None:
    """The player's identity now rests on this account too, so in new competitions it counts only if both do."""
    is_same = player.vouched_everywhere or player.vouched_by_id == voucher_id
    player.vouched_everywhere, player.vouched_by_id = False, voucher_id if is_same else None
    with keeping_access(played_lately_by(player), Player.objects.filter(Q(pk=player.pk) | Q(teams=player))):
        player.save(update_fields=VOUCHING)


@transaction.atomic
def let_in(competition: Competition, players: Collection[Player], actor: User) -> None:
    """Make the players' accounts invited users. A site administrator's approval also covers later competitions."""
    with locked(competition) as competition:
        change_options(competition, {"guests": {*competition.guests.all(), *(each.user for each in players)}}, actor)
    if actor.is_superuser:
        Player.objects.filter(pk__in=[each.pk for each in players]).update(vouched_everywhere=True, vouched_by=None)


def require_admitted(competition: Competition, player: Player) -> None:
    """Refuse a player whose account may not see the competition. A queue would otherwise show them its lobbies."""
    is_vouched = Player.objects.filter(is_vouched_for(competition), pk=player.pk)
    if player.user and not (can_see(player.user, competition) or is_vouched.exists()):
        message = _("The account that plays as %(name)s has not been invited to %(competition)s. Invite it to join.")
        raise Refused(message % {"name": player, "competition": competition})


def doubts_about(competition: Competition, players: Iterable[Player], actor: Actor) -> list[str]:
    """Warnings for whoever is about to enter these names. The competition need not exist yet."""
    named = {each.pk for each in players if each.user_id and not each.vouched_everywhere}
    if not named:
        return []
    doubtful = in_doubt().exclude(vouched_by=actor) if actor else in_doubt()
    if competition.pk:
        doubtful = doubtful.exclude(is_vouched_for(competition)).exclude(user__in=competition.guests.all())
        doubtful = doubtful.exclude(plays_lately(competition))
    message = _(
        "“%(name)s” is on the roster already, with the account %(account)s. If yours is someone else, add an initial."
    )
    found = [each for each in doubtful.select_related("user").order_by("key") if each.pk in named]
    return [message % {"name": each, "account": each.user} for each in found[:MOST_NAMED]]
