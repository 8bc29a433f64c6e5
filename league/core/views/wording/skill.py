from collections.abc import Iterator

from django.utils.translation import gettext as _

from league.core.labels import stock_name
from league.core.views.wording import shared
from league.core.views.wording.shared import Case, Section, Step, percent, say, signed
from ratings.events import DRAW, WIN
from ratings.systems.skill import Skill, Working
from ratings.systems.skill_filter import FLOOR


def steps(system: Skill, case: Case, working: Working) -> Iterator[Step]:
    """The signed figures add up to the change exactly as they are shown."""
    yield Step(_expectation(system, case, working), percent(working.expected))
    parts = [(_result(case, working), round(working.for_result, 1))]
    others = (
        (_score(working), working.for_score),
        (_("Players improve with practice, and beginners most of all."), working.for_practice),
        (_("Part of their rating was recent form, which has faded since their last match."), working.for_time),
        (_("This was held over from their last match."), working.carried),
    )
    parts += [(text, round(points, 1)) for text, points in others if round(points, 1)]
    if rest := round(working.change + working.held - sum(points for _text, points in parts), 1):
        parts.append((_("This rounds the total to whole points."), rest))
    if working.held:
        parts.append((_holding(working), -working.held))
    yield from (Step(text, signed(points)) for text, points in parts)
    text = _("Before the match, their rating was sure to within %(before)s points. After it:")
    yield Step(say(text, before=working.deviation), f"± {working.deviation_after}")


def _expectation(system: Skill, case: Case, working: Working) -> str:
    if len(case.sides) > 2:
        text = _("With a strength of %(own)s among sides averaging %(other)s, they were expected to beat this share.")
    elif any(len(side.players) > 1 for side in case.sides):
        text = _("Their side's strength was %(own)s against %(other)s, which gave it this chance.")
    else:
        text = _("Their strength was %(own)s against %(other)s, which gave them this chance.")
    text = say(text, own=round(working.mean), other=round(working.opposing_mean))
    if not (points := round(working.home)):
        return text
    is_first = case.side == case.sides[0]
    if system.first_side == "white":
        venue = _("It counts %(points)s for having White.") if is_first else _("It counts %(points)s for having Black.")
    else:
        venue = _("It counts %(points)s for being at home.") if is_first else _("It counts %(points)s for being away.")
    return f"{text} {say(venue, points=signed(points))}"


def _result(case: Case, working: Working) -> str:
    if len(case.sides) > 2:
        text = say(_("They beat %(share)s of the other sides, a tie counting as half."), share=percent(working.result))
    elif working.result == DRAW:
        text = _("They drew, which counts as half a win.")
    else:
        text = _("They won.") if working.result == WIN else _("They lost.")
    text += " " + _("The greater the surprise and the less sure the rating, the further it moves.")
    if case.outcome.multiplier != 1:
        scaling = _("The outcome was “%(name)s”, which counts %(share)s of the usual.")
        text += " " + say(scaling, name=stock_name(case.outcome.name), share=percent(case.outcome.multiplier))
    return text


def _score(working: Working) -> str:
    if working.for_score > 0:
        return _("The score was better for them than the ratings predicted.")
    return _("The score was worse for them than the ratings predicted.")


def _holding(working: Working) -> str:
    if working.held > 0:
        return _("A loser never gains points, so the gain is held over for their next match.")
    if working.change or working.result < DRAW:
        return say(_("No rating falls below %(floor)s, so the rest is held over for their next match."), floor=FLOOR)
    return _("A winner never loses points, so the loss is held over for their next match.")


def rules(system: Skill) -> list[Section]:
    ratings = [
        shared.starting_rule(system.base),
        _("The sides' average ratings give each a chance. Doing better than that gains points, and worse loses them."),
    ]
    if system.score_weight:
        ratings.append(_("A score counts too, so a narrow defeat by a strong side costs little or nothing."))
    if system.first_side and system.home_advantage:
        if system.first_side == "white":
            text = _("Having White is worth about %(points)s points when the chances are worked out.")
        else:
            text = _("Being at home is worth about %(points)s points when the chances are worked out.")
        ratings.append(say(text, points=system.home_advantage))
    if system.practice_gain:
        ratings.append(_("Players improve with practice, so each match adds a little, and most for beginners."))
    if system.form_deviation:
        ratings.append(_("A small part of a rating is recent form, which fades between matches."))
    ratings.append(
        _("A winner never loses points, and a loser never gains any. They are held over for the next match.")
    )

    sureness = [
        _("“1240 ± 60” means that two times in three, the player's true strength lies between 1180 and 1300."),
        _("Each match makes a rating surer, and time away makes it less sure. A less sure rating moves faster."),
    ]
    if system.placement_matches:
        text = _("A newcomer gets a rank once their rating is sure to within %(points)s, or after %(count)s matches.")
        sureness.append(say(text, points=system.sure_deviation, count=system.placement_matches))

    matches = [
        _("A draw counts as half a win.") if system.draws else _("There are no draws."),
        _("Sides can differ in size.") if system.uneven_sides else _("Sides must be the same size."),
        _("Of two teammates, the one whose rating is less sure moves further."),
    ]
    if system.max_sides > 2:
        matches.append(
            say(_("Up to %(count)s sides can play at once. Each is compared with every other."), count=system.max_sides)
        )
    return [
        Section(_("How ratings move"), ratings),
        Section(_("How sure a rating is"), sureness),
        Section(_("Matches"), [*matches, shared.voiding_rule()]),
    ]
