from collections.abc import Iterator

from django.utils.translation import gettext as _

from league.core.rules.notation import write_score
from league.core.views.wording import shared
from league.core.views.wording.shared import Case, Section, Step, percent, say, signed, times
from league.infra.humanize import decimal
from ratings.systems.margin import Margin, Working

MARGINS = (1, 2, 3, 5, 10)
LEADS = (400, 200, 100, 0, -100, -200, -400)


def steps(system: Margin, case: Case, working: Working) -> Iterator[Step]:
    payout, sign = working.payout, 1 if working.won else -1
    upset = 1 - payout.winner_expected
    if working.won:
        yield shared.chance(case, payout.winner_mean, payout.loser_mean, payout.winner_expected)
    else:
        yield shared.chance(case, payout.loser_mean, payout.winner_mean, upset)
    yield shared.at_stake(system.k)
    text = _("The margin was %(margin)s, which is worth ln(%(margin)s + 1).")
    yield Step(say(text, margin=decimal(write_score(payout.margin))), times(payout.margin_factor))
    yield from shared.multiplier(case)
    if working.won:
        text = _("They won, and take the losers' %(chance)s share of that, rounded.")
    else:
        text = _("They lost, and pay their own %(chance)s share of that, rounded.")
    yield Step(say(text, chance=percent(upset)), signed(sign * payout.unclamped))
    if payout.move != payout.unclamped:
        yield Step(_limits(system), signed(sign * payout.move))
    if working.floored:
        yield shared.floor(system.floor, working.change)


def rules(system: Margin) -> list[Section]:
    ratings = [
        shared.starting_rule(system.base),
        shared.chance_rule(),
        say(
            _(
                "The winner gains %(k)s × ln(margin + 1) × the loser's chance of winning, and the loser loses as much. "
                "A wider margin or a bigger upset never pays less."
            ),
            k=system.k,
        ),
        _limits(system),
        say(_("A defeat stops at a rating of %(floor)s, though the winner still gains in full."), floor=system.floor),
    ]
    matches = [
        _("Every match needs a score, and there are no draws."),
        _("Voiding a match hands back exactly what it changed. Later matches keep their changes."),
    ]
    return [Section(_("How ratings move"), ratings), Section(_("Matches"), matches)]


def payout_table(system: Margin) -> list[tuple[int, list[int]]]:
    """What a win pays at each of `MARGINS`, by the winner's lead in rating."""
    return [
        (lead, [system.payout(system.base + lead, system.base, margin).move for margin in MARGINS]) for lead in LEADS
    ]


def _limits(system: Margin) -> str:
    text = _("A match moves at least %(least)s points and at most %(most)s.")
    return say(text, least=system.min_move, most=system.max_move)
