from collections.abc import Iterator

from django.utils.translation import gettext as _

from league.core.views.wording import shared
from league.core.views.wording.shared import Case, Section, Step, number, percent, say, signed, times
from ratings.systems.arena import PERFORMANCE_SPAN, Arena, Comeback, Working
from ratings.systems.base import NO_LIMIT


def steps(system: Arena, case: Case, working: Working) -> Iterator[Step]:
    stages = {
        "placement": _("As a new player, they have this many points at stake."),
        "comeback": _("In their first matches back after an absence, this many points are at stake."),
        "regular": _("With %(played)s matches played, this many points are at stake."),
        "veteran": _("As a veteran of %(played)s matches, they have this many points at stake."),
    }
    yield shared.chance(case, working.mean, working.opposing_mean, working.expected)
    yield Step(say(stages[working.stage], played=case.before.played), number(working.stage_k))
    if working.streak_factor != 1:
        text = _("They came in on %(wins)s straight wins, which raises the stake.")
        yield Step(say(text, wins=case.before.streak), times(working.streak_factor))
    yield from shared.multiplier(case)
    yield shared.surprise(working.k, working.result, working.expected)

    move, performance = working.k * (working.result - working.expected), working.performance
    for bonus, value, text in (
        (performance.kd_bonus, case.statistics.kd, _("A kill/death ratio of %(value)s adds %(bonus)s.")),
        (performance.objective_bonus, case.statistics.objective, _("Objective percentile %(value)s adds %(bonus)s.")),
    ):
        if bonus:
            move += bonus
            yield Step(say(text, value=value, bonus=bonus), signed(move))
    for factor, text in (
        (
            performance.connection_factor,
            _("After a disconnect or a ping above %(ping)s ms, %(kept)s of a gain is kept."),
        ),
        (performance.party_factor, _("In a party whose ratings span over %(span)s, %(kept)s of a gain is kept.")),
    ):
        if factor != 1 and move > 0:
            move *= factor
            yield Step(
                say(text, ping=system.ping_limit, span=system.party_spread_limit, kept=percent(factor)), signed(move)
            )
    if working.capped:
        yield Step(_cap(system), signed(system.newcomer_gain_limit))
    if working.off_scale:
        yield Step(_scale(system), signed(working.change))
    elif not working.capped and move != working.change:
        yield shared.rounded(working.change)


def decay(system: Arena, days: int, queued_days: int) -> str:
    text = _("They had not played for %(days)s days.")
    if queued_days:
        text = _("They had not played for %(days)s days, but sat in a queue on %(queued)s of them.")
    return f"{say(text, days=days, queued=queued_days)} {_decay(system)}"


def blend(system: Arena, comeback: Comeback) -> str:
    text = _(
        "This completed their comeback after an absence. The rating becomes %(kept)s of the %(old)s they returned on, "
        "plus %(weight)s of their performance since, which was %(performance)s."
    )
    sentence = say(
        text,
        kept=percent(1 - system.return_weight),
        old=comeback.rating_on_return,
        weight=percent(system.return_weight),
        performance=comeback.performance,
    )
    if comeback.adjusted:
        return sentence + " " + say(_("An adjustment of %(points)s is kept."), points=signed(comeback.adjusted))
    return sentence


def rules(system: Arena) -> list[Section]:
    sentences = {
        _("How ratings move"): [
            _("The change is the points at stake × (the result − the chance of winning). A draw counts as half a win."),
            _(
                "%(k_placement)s points are at stake in the first %(placement_matches)s matches, which are unranked. "
                "Then it is %(k)s, and %(k_veteran)s once %(veteran_matches)s have been played."
            ),
            _(
                "Coming in on %(streak_wins)s straight wins multiplies that by %(streak_factor)s, and on "
                "%(long_streak_wins)s by %(long_streak_factor)s. A draw ends a streak."
            ),
        ],
        _("Match statistics"): [
            _(
                "Win or lose, a kill/death ratio of %(kd_threshold)s adds %(kd_bonus)s. A higher one adds more, up to "
                "%(kd_bonus_limit)s."
            ),
            _(
                "An objective percentile of %(objective_threshold)s adds %(objective_bonus)s, rising to "
                "%(objective_bonus_limit)s at 100."
            ),
            _("A gain is multiplied by %(connection_factor)s after a disconnect or a ping above %(ping_limit)s ms."),
            _("A gain is multiplied by %(party_factor)s in a party whose ratings span over %(party_spread_limit)s."),
        ],
    }
    ratings, statistics = (
        Section(title, [say(text, **system.values()) for text in texts]) for title, texts in sentences.items()
    )
    opening = [shared.starting_rule(system.base), _scale(system), shared.chance_rule()]
    closing = [_cap(system)] if system.newcomer_matches else []
    if system.protection_matches:
        closing.append(
            say(_("A promotion to a higher tier holds for %(count)s matches."), count=system.protection_matches)
        )
    sections = [ratings._replace(rules=[*opening, *ratings.rules, *closing, shared.voiding_rule()]), statistics]
    return [*sections, Section(_("Absence"), absence)] if (absence := list(_absence(system))) else sections


def _absence(system: Arena) -> Iterator[str]:
    if system.decays:
        yield _decay(system)
    if system.return_matches:
        text = _(
            "After more than %(return_days)s idle days, the next %(return_matches)s matches are a comeback. Then "
            "%(weight)s of the rating is replaced by the performance in them: the opponents' average, up to "
            "%(span)s higher for winning them all or lower for losing them all."
        )
        yield say(text, **system.values(), weight=percent(system.return_weight), span=PERFORMANCE_SPAN)


def _decay(system: Arena) -> str:
    text = _("After %(grace_days)s idle days, each further one costs %(per_day)s, up to %(limit)s in one absence.")
    if system.decay_season_limit != NO_LIMIT:
        text += " " + _("Absence costs a player at most %(season_limit)s in the whole season.")
    return say(text, **system.decay._asdict())


def _cap(system: Arena) -> str:
    text = _("In a player's first %(count)s matches, a gain is at most %(limit)s.")
    return say(text, count=system.newcomer_matches, limit=system.newcomer_gain_limit)


def _scale(system: Arena) -> str:
    return say(_("Ratings stay between 0 and %(ceiling)s."), ceiling=system.ceiling)
