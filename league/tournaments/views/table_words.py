"""A league's table, its points and its tie-breaks, in the words of its sport."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Literal, NamedTuple

from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from league.core.labels import Label, Text
from league.core.rules.notation import write_score
from league.core.rules.ruleset import Ruleset
from league.core.rules.sports import Scoring
from league.core.views.wording.shared import write_points
from league.infra.humanize import decimal
from league.tournaments.labels import TIEBREAKS
from league.tournaments.rules.fixtures import format_of
from league.tournaments.rules.tables import LeagueSettings, Row, Tally
from league.tournaments.rules.tables.settings import ranks_per_match
from league.tournaments.rules.tables.tiebreaks import OF_SCORES
from ratings.events import Score


class Words(NamedTuple):
    """What a table calls one of the things that it adds up."""

    name: Text
    difference: Text
    ratio: Text
    total: Text


WORDS = {
    "": Words(_("Scores"), _("Score difference"), _("Score ratio"), _("Total scored")),
    "set": Words(_("Sets"), _("Set difference"), _("Set ratio"), _("Sets won")),
    "game": Words(_("Games"), _("Game difference"), _("Game ratio"), _("Games won")),
    "leg": Words(_("Legs"), _("Leg difference"), _("Leg ratio"), _("Legs won")),
    "frame": Words(_("Frames"), _("Frame difference"), _("Frame ratio"), _("Frames won")),
    "goal": Words(_("Goals"), _("Goal difference"), _("Goal ratio"), _("Goals scored")),
    "point": Words(_("Points scored"), _("Point difference"), _("Point ratio"), _("Points scored")),
    "stroke": Words(_("Strokes"), _("Stroke difference"), _("Stroke ratio"), _("Strokes taken")),
}


class Columns(NamedTuple):
    """What a table shows between the matches played and the points."""

    scoring: Scoring
    record: Literal["full", "no_draws", "wins"]
    scores: Words | None
    games: Words | None
    per_match: bool
    is_by_score: bool = False
    """Whether the points are what was scored, and so matter more than the record on a narrow screen."""


def columns_for(ruleset: Ruleset, tallies: Sequence[Tally]) -> Columns:
    scoring, settings = ruleset.scoring, ruleset.settings
    scores, games = _words(scoring)
    per_match = ranks_per_match(ruleset)
    if format_of(ruleset).scores_are_points:
        return Columns(scoring, "full", None, None, per_match, is_by_score=True)
    if scoring.many_sides or settings.get("place_points"):
        return Columns(scoring, "wins", None, None, per_match)
    has_draws = scoring.draws or any(each.drawn for each in tallies)
    has_games = any(each.games_for or each.games_against for each in tallies)
    # In chess, only a team's board points say more than its results do.
    has_scores = scoring.sport != "chess" or any(each.score_for + each.score_against > each.played for each in tallies)
    record: Literal["full", "no_draws"] = "full" if has_draws else "no_draws"
    return Columns(scoring, record, scores if has_scores else None, games if has_games else None, per_match)


def write_difference(difference: Score, scoring: Scoring) -> str:
    return "+" * (difference > 0) + write_score(difference, scoring)


def write_totals(tally: Tally, scoring: Scoring) -> str:
    between = " / " if scoring.times else ":"
    return write_score(tally.score_for, scoring) + between + write_score(tally.score_against, scoring)


def split_in_words(row: Row, scoring: Scoring) -> str:
    """What set an entrant apart from others on the same points, with their own figure, or why they have no rank."""
    if count := row.matches_short:
        return ngettext("Needs %d more match for a rank", "Needs %d more matches for a rank", count) % count
    if row.level and row.tally.played:
        return gettext("Level on every tie-break")
    if row.split is None:
        return ""
    by, value = row.split
    if by.endswith("_ratio"):
        figure = gettext("none lost") if value == inf else decimal(f"{value:.3f}")
    elif by.endswith("_difference"):
        figure = write_difference(value, scoring)
    else:
        figure = (write_score if by in OF_SCORES else write_points)(value, scoring)
    wording = {
        "head_to_head_points": ngettext(
            "Head to head: %(value)s pt", "Head to head: %(value)s pts", 1 if value == 1 else 2
        ),
        "head_to_head_difference": gettext("Head to head: difference %(value)s"),
        "head_to_head_scored": gettext("Head to head: %(value)s scored"),
        "lots": gettext("By a drawing of lots"),
    }
    if by in wording:
        return wording[by] % {"value": figure}
    measure = by.removeprefix("head_to_head_")
    words = gettext("%(tiebreak)s: %(value)s") if measure == by else gettext("%(tiebreak)s, head to head: %(value)s")
    return words % {"tiebreak": _tiebreak_name(measure, scoring), "value": figure}


def tiebreaks_in_words(ruleset: Ruleset) -> list[Label]:
    labels = []
    for name in LeagueSettings.of(ruleset).tiebreak_names:
        help = str(TIEBREAKS[name].help)
        if ruleset.scoring.lowest_wins and name in OF_SCORES:
            help += " " + gettext("Lower is better.")
        labels.append(Label(_tiebreak_name(name, ruleset.scoring), help))
    return labels


def points_in_words(ruleset: Ruleset, *, briefly: bool = False) -> list[str]:
    """How points are earned, besides by winning, drawing and losing. `briefly` leaves out a bye that is a win."""
    settings = LeagueSettings.of(ruleset)
    if settings.format.scores_are_points:
        return [gettext("You keep every point that your side scores."), *_order(settings)]
    rules = [*_points(settings, ruleset.scoring), *_order(settings)]
    if settings.format.has_byes:
        if not isinstance(settings.bye_points, str):
            bye = write_points(settings.bye_points, ruleset.scoring)
            rules.append(gettext("A bye earns %(points)s.") % {"points": bye})
        elif not briefly:
            rules.append(gettext("A bye is worth a win."))
    return rules


def _points(settings: LeagueSettings, scoring: Scoring) -> Iterator[str]:
    points = settings.points(scoring)
    if points.places:
        places = ", ".join(write_points(each, scoring) for each in points.places)
        yield gettext("Points by place: %(points)s. Tied sides share their places' points.") % {"points": places}
    else:
        close = (
            (points.close_win, gettext("A win %(how)s earns %(points)s.")),
            (points.close_loss, gettext("A loss %(how)s earns %(points)s.")),
        )
        for earned, wording in close:
            if earned is not None:
                yield wording % {"how": _closely(scoring), "points": write_points(earned, scoring)}
    if points.per_score:
        facts = {"total": _words(scoring)[0].total, "points": write_points(points.per_score, scoring)}
        yield gettext("%(total)s: %(points)s for each, on top of the points for the result.") % facts
    if count := points.best_results:
        wording = ngettext("Only the best %d result counts.", "Only the best %d results count.", count)
        yield wording % count


def _order(settings: LeagueSettings) -> Iterator[str]:
    if settings.rank_by == "points_per_match":
        yield gettext("The order is by points per match.")
        if count := settings.min_matches:
            yield ngettext("A rank takes %d match.", "A rank takes %d matches.", count) % count
    elif settings.ranks_per_match:
        yield gettext("The order is by points per match, so resting or arriving late costs nothing.")
        yield gettext("A rank takes half as many matches as whoever has played most.")


def _closely(scoring: Scoring) -> str:
    deciders = {
        "set": gettext("in the deciding set"),
        "game": gettext("in the deciding game"),
        "leg": gettext("in the deciding leg"),
        "frame": gettext("in the deciding frame"),
    }
    if scoring.extra_time and not scoring.part:
        return gettext("in extra time or on penalties")
    return deciders.get(scoring.part) or gettext("in the deciding set, in extra time or on penalties")


def _words(scoring: Scoring) -> tuple[Words, Words]:
    """For a match's score, and for the numbers inside its sets."""
    if not scoring.part:
        return WORDS[scoring.unit], WORDS["game"]
    return WORDS[scoring.part], WORDS[scoring.unit or ("point" if scoring.part == "game" else "game")]


def _tiebreak_name(name: str, scoring: Scoring) -> Text:
    scores, games = _words(scoring)
    own = {
        "score_difference": scores.difference,
        "score_ratio": scores.ratio,
        "score_for": scores.total,
        "game_difference": games.difference,
        "game_ratio": games.ratio,
    }
    return own.get(name) or TIEBREAKS[name].name
