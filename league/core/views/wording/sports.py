"""How a sport is scored, for the rules page."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from league.core.rules.sports import Scoring


def scoring_in_words(scoring: Scoring) -> list[str]:
    """Nothing for a sport in which the higher of two scores simply wins."""
    return [*_parts(scoring), *_scores(scoring)]


def _parts(scoring: Scoring) -> Iterator[str]:
    if not scoring.part:
        return
    yield {
        "set": _("A match's score is the number of sets that each side won."),
        "game": _("A match's score is the number of games that each side won."),
        "leg": _("A match's score is the number of legs that each side won."),
        "frame": _("A match's score is the number of frames that each side won."),
    }[scoring.part]
    if scoring.best_of:
        yield _("It is usually the best of %(count)s.") % {"count": scoring.best_of}
    if scoring.part_to:
        wording = _("A set is played to %(score)s.") if scoring.part == "set" else _("A game is played to %(score)s.")
        rules = [wording % {"score": scoring.part_to}]
        if scoring.decider_to:
            rules.append(_("The decider is played to %(score)s.") % {"score": scoring.decider_to})
        if scoring.win_by > 1:
            wording = _("It takes a lead of %(lead)s to win it.")
            if scoring.part_cap:
                wording = _("It takes a lead of %(lead)s to win it, but whoever reaches %(cap)s wins with any lead.")
            rules.append(wording % {"lead": scoring.win_by, "cap": scoring.part_cap})
        yield " ".join(rules)
    if scoring.match_tiebreak:
        yield _("A match tie-break can replace the last set. It counts as one set and one game.")


def _scores(scoring: Scoring) -> Iterator[str]:
    if scoring.times:
        yield _("Scores are times, such as 1:23.456.")
    if scoring.lowest_wins:
        yield _("The fastest time wins.") if scoring.times else _("The lowest score wins.")
    if scoring.negative_scores:
        yield _("A score can be negative.")
    if scoring.extra_time:
        yield _("Extra time or penalties can decide a match. Penalties do not add to the score.")
    if scoring.first_side == "home":
        yield _("The side named first plays at home.")
    if scoring.first_side == "white":
        yield _("The player named first has White.")
