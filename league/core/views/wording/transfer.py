from collections.abc import Iterator

from django.utils.translation import gettext as _

from league.core.rules.notation import write_score, write_totals
from league.core.views.wording import shared
from league.core.views.wording.shared import Case, Section, Step, percent, say, signed, times
from league.infra.humanize import decimal
from ratings.systems.transfer import FLOOR, Transfer, Working


def steps(system: Transfer, case: Case, working: Working) -> Iterator[Step]:
    duels, size = working.duels, len(case.side.players)
    yield shared.chance(case, duels.mean, duels.opposing_mean, duels.expected)
    yield shared.at_stake(system.k)
    if duels.score_factor != 1:
        yield Step(_score_effect(case), times(duels.score_factor))
    yield from shared.multiplier(case)
    if len(case.sides) == 2:
        yield shared.surprise(system.k * duels.score_factor * case.outcome.multiplier, duels.result, duels.expected)
    else:
        text = _(
            "They beat %(result)s of the other sides, a tie counting as half. Each pairing is valued as a match of "
            "its own, and this is the average."
        )
        yield Step(say(text, result=percent(duels.result)), signed(duels.points))

    even = len({len(side.players) for side in case.sides}) == 1
    each = working.stake // size if even else working.stake
    if each != duels.points:
        yield Step(_("That is rounded, so that gains and losses cancel out."), signed(each))
    if size > 1:
        if even:
            yield Step(say(_("A side of %(size)s plays for %(size)s times that."), size=size), signed(working.stake))
        yield Step(_sharing(system, working), signed(working.share))
    elif working.share != working.stake and working.stake > 0:
        yield Step(
            _("The losers had too few points to pay it all, so only what they could pay is handed over."),
            signed(working.share),
        )
    if working.doubled:
        text = _("This was match %(number)s of their first %(needed)s, so the change is doubled.")
        yield Step(
            say(text, number=case.before.played_since_reset + 1, needed=system.placement_matches),
            signed(2 * working.share),
        )
    if working.floored:
        yield shared.floor(FLOOR, working.change)


def _score_effect(case: Case) -> str:
    if len(case.sides) > 2:
        return _("Wider gaps in score put more at stake. This is the average over the other sides.")
    sides = sorted(case.sides, key=lambda side: side.score or 0, reverse=not case.scoring.lowest_wins)
    own, other = (side.score or 0 for side in sides)
    gap, total = decimal(write_score(abs(own - other))), decimal(write_score(abs(own) + abs(other)))
    text = _("A score of %(score)s puts more at stake: 1 + %(gap)s ÷ %(total)s.")
    return say(text, score=write_totals(sides, case.scoring), gap=gap, total=total)


def _sharing(system: Transfer, working: Working) -> str:
    if system.team_mode == "collaborative":
        return _("Teammates share what was paid equally, in whole points.")
    text = _(
        "Teammates' shares depend on their ratings. Theirs weighs %(weight)s, where 1 is level with the opponents."
    )
    return say(text, weight=working.weight)


def rules(system: Transfer) -> list[Section]:
    ratings = [
        shared.starting_rule(system.base),
        _("A match only moves points from one side to the other."),
        shared.chance_rule(),
        say(
            _(
                "%(k)s points are at stake, and the less likely the win, the more of them it takes. Between equals "
                "that is half."
            ),
            k=system.k,
        ),
        _("A score, if one is given, raises the stake: by a fifth at 6–4, and to double at 10–0."),
        say(_("No rating falls below %(floor)s. Winners receive only what the losers could pay."), floor=FLOOR),
    ]
    if system.placement_matches:
        text = _("In their first %(count)s matches a newcomer's changes are doubled, and they have no rank yet.")
        ratings.append(say(text, count=system.placement_matches))
    team_modes = {
        "collaborative": _("Teammates gain and lose equally."),
        "shared_resource": _("The lower-rated teammate gains and loses a little more."),
        "individual": _("The lower-rated teammate gains more and loses less."),
    }
    matches = [
        _("Draws are allowed, and move points to the lower-rated side.") if system.draws else _("There are no draws."),
        _("Sides can differ in size.") if system.uneven_sides else _("Sides must be the same size."),
        team_modes[system.team_mode],
    ]
    if system.max_sides > 2:
        text = _("Up to %(count)s sides can play at once. Each is valued against every other, and takes the average.")
        matches.append(say(text, count=system.max_sides))
    return [Section(_("How ratings move"), ratings), Section(_("Matches"), [*matches, shared.voiding_rule()])]
