"""Moves and challenges in words."""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from league.challenges.models import Challenge
from league.challenges.rules import Move
from league.core.models import Player
from league.core.queries.results import name_of
from league.infra.humanize import ordinal


def move_in_words(move: Move, players: Mapping[int, Player]) -> str:
    """Such as “Up 2: beat Bo, who was 3rd”."""
    if move.cause == "joined":
        return _("Joined at the bottom, in %(place)s place") % {"place": ordinal(move.after)}
    if move.cause == "left":
        return _("Left, from %(place)s place") % {"place": ordinal(move.before)}
    reasons = {
        "won": _("%(name)s, who was %(place)s, forfeited")
        if move.is_forfeit
        else _("beat %(name)s, who was %(place)s"),
        "lost": _("forfeited to %(name)s, who was %(place)s")
        if move.is_forfeit
        else _("lost to %(name)s, who was %(place)s"),
        "passed": _("%(name)s climbed past from %(place)s"),
        "placed": _("moved by an organiser"),
        "shifted": _("an organiser moved %(name)s from %(place)s"),
        "closed_up": _("%(name)s, who was %(place)s, left"),
    }
    why = reasons[move.cause] % {
        "name": move.other and name_of(move.other, players),
        "place": ordinal(move.other_place),
    }
    sentence = _("Up %(places)s: %(why)s") if move.gained > 0 else _("Down %(places)s: %(why)s")
    return sentence % {"places": abs(move.gained), "why": why}


def challenge_in_words(challenge: Challenge) -> str:
    sentences: dict[str, str] = {
        Challenge.State.WAITING: _("%(challenger)s has challenged %(defender)s."),
        Challenge.State.ACCEPTED: _("%(defender)s has accepted a challenge from %(challenger)s."),
        Challenge.State.PLAYED: _("%(challenger)s challenged %(defender)s."),
        Challenge.State.DECLINED: _("%(defender)s declined a challenge, so %(challenger)s wins by forfeit."),
        Challenge.State.UNANSWERED: _("%(defender)s did not accept in time, so %(challenger)s wins by forfeit."),
        Challenge.State.UNPLAYED: _("%(defender)s did not play in time, so %(challenger)s wins by forfeit."),
        Challenge.State.LAPSED: _("The challenge from %(challenger)s to %(defender)s has run out, and nobody moves."),
        Challenge.State.WITHDRAWN: _("%(challenger)s has withdrawn the challenge to %(defender)s."),
        Challenge.State.CANCELLED: _("The challenge from %(challenger)s to %(defender)s has been cancelled."),
    }
    return sentences[challenge.state] % {"challenger": challenge.challenger, "defender": challenge.defender}


def too_late(challenge: Challenge) -> str:
    """For a form that was sent twice, or from a page that is out of date."""
    return " ".join([challenge_in_words(challenge), _("Nothing more has been done.")])
