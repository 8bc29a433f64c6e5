"""Rulings and formats, in words."""

from collections.abc import Iterator

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.core.rules.kinds import split_list
from league.core.rules.ruleset import Ruleset
from league.tournaments.models import Ruling
from league.tournaments.rules.formats import KnockoutSettings
from league.tournaments.rules.tables import LeagueSettings


def ruling_in_words(ruling: Ruling) -> str:
    if ruling.kind == Ruling.Kind.DEDUCTION:
        return ngettext("%d point deducted", "%d points deducted", ruling.number) % ruling.number
    return ruling.get_kind_display()


def format_in_words(ruleset: Ruleset) -> list[str]:
    settings = ruleset.kind_settings
    return list(_bracket(settings) if isinstance(settings, KnockoutSettings) else _league(LeagueSettings.of(ruleset)))


def _league(settings: LeagueSettings) -> Iterator[str]:
    yield from settings.format.describe()
    if settings.promoted:
        yield _("Promotion places in each table: %(count)s.") % {"count": settings.promoted}
    if settings.play_off_places:
        yield _("Play-off places: %(count)s.") % {"count": settings.play_off_places}
    yield _("A fixture that is not played earns nothing. A double forfeit is a loss for both.")
    yield _("Whoever forfeits a match counts as having scored nothing in it.")


def _bracket(settings: KnockoutSettings) -> Iterator[str]:
    if settings.elimination == "single":
        yield _("One defeat puts you out.")
        if settings.third_place:
            yield _("The beaten semi-finalists play for third place.")
    else:
        yield _("A first defeat drops you to the losers' bracket, and a second puts you out.")
        if settings.final_reset:
            yield _("If the unbeaten finalist loses the grand final, a decider follows.")
        else:
            yield _("The grand final is played once, whoever wins it.")
    *earlier, final = split_list(settings.best_of)
    if earlier:
        wording = _("The final is the best of %(final)s. Going back from it, the rounds are the best of %(earlier)s.")
        yield wording % {"final": final, "earlier": ", ".join(reversed(earlier))}
    elif final != "1":
        yield _("Every match is the best of %(count)s.") % {"count": final}
    yield _("The top seeds get any byes. Those who go out in the same round share a place.")
    yield _("A double forfeit puts both out, and gives the next opponent a walkover.")
