"""What sign-ups add to the core."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.translation import gettext as _

from league.accounts.services import has_record
from league.core import hooks
from league.core.models import Player
from league.core.queries.plans import Errand
from league.sign_ups.models import Entry
from league.sign_ups.queries import to_check_in
from league.sign_ups.services import organising, sheet

hooks.entrants_changed.register(sheet.catch_up)
hooks.after_next_season_opens.register(organising.carry_over)
hooks.before_season_is_deleted.register(organising.hand_link_back)
hooks.player_leaves.register(organising.release)


@has_record.register
def has_signed_up(player: Player) -> bool:
    return Entry.objects.filter(player=player, state__in=Entry.LISTED, claimed_name="").exists()


@hooks.errands_of.register
def check_ins(user: User | None, selves: Sequence[int], among: Sequence[int]) -> list[Errand]:
    return [
        Errand("check_in", each, _("Check-in is open"), _("Check in"), reverse("sign-up", args=[each.slug]))
        for each in to_check_in(selves, among)
    ]
