from collections.abc import Iterator

from django.utils.translation import gettext as _

from league.core.views.wording import shared
from league.core.views.wording.shared import Case, Section, Step, say, signed
from ratings.systems.climb import Climb, Working


def steps(system: Climb, case: Case, working: Working) -> Iterator[Step]:
    yield shared.chance(case, working.mean, working.opposing_mean, working.expected)
    yield shared.at_stake(system.k)
    yield from shared.multiplier(case)
    yield shared.surprise(working.k, float(working.won), working.expected)
    if working.move != working.earned:
        text = _("A win earns at least %(gain)s.") if working.won else _("A defeat costs at least %(loss)s.")
        yield Step(say(text, gain=system.min_gain, loss=system.min_loss), signed(working.move))
    total = working.move + working.bonus
    if working.bonus:
        text = _("Anyone rated %(ceiling)s or less gets %(bonus)s more for playing.")
        yield Step(say(text, ceiling=system.inflation_ceiling, bonus=working.bonus), signed(total))
    elif system.inflation:
        yield Step(say(_("Above %(ceiling)s there is no bonus for playing."), ceiling=system.inflation_ceiling))
    if working.floored:
        yield shared.floor(system.lowest_rating, working.change)
    elif total != working.change:
        yield shared.rounded(working.change)


def rules(system: Climb) -> list[Section]:
    ratings = [
        shared.starting_rule(system.base),
        shared.chance_rule(system.skill_deviation),
        say(_("A win earns %(k)s × the chance of losing, and at least %(gain)s."), k=system.k, gain=system.min_gain),
        say(
            _("A defeat costs %(k)s × the chance of winning, and at least %(loss)s."), k=system.k, loss=system.min_loss
        ),
    ]
    if system.inflation:
        text = _("Anyone rated %(ceiling)s or less gets %(bonus)s more for playing, so even a loser can gain.")
        ratings.append(say(text, ceiling=system.inflation_ceiling, bonus=system.inflation))
    matches = [
        _("There are no draws, and sides must be the same size."),
        _("Each teammate takes the full change, and no rating falls below 0."),
        shared.voiding_rule(),
    ]
    return [Section(_("How ratings move"), ratings), Section(_("Matches"), matches)]
