"""Plain names for the rating systems and their settings, shared by the admin and the public pages.

A feature adds to `MODES`, `SETTINGS` and `CHOICES` with tables of the same names in its own `labels`.
"""

from functools import cache
from inspect import getmodule
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from league import features
from league.core.rules.ruleset import Difference
from league.infra.humanize import decimal
from ratings import systems
from ratings.systems.base import NO_LIMIT

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

Text: TypeAlias = "StrOrPromise"


class Label(NamedTuple):
    name: Text
    help: Text = ""


SYSTEMS = {
    "transfer": Label(_("Elo"), _("Winners take points from losers. Suits most ladders, singles or teams.")),
    "margin": Label(_("Margin"), _("Elo for teams, where the winning margin matters. No draws.")),
    "climb": Label(_("Climb"), _("Elo for short events: a bonus for playing lets latecomers catch up. No draws.")),
    "arena": Label(_("Arena"), _("Elo for online games: streaks and statistics count, and absence costs points.")),
    "skill": Label(_("Skill"), _("Predicts best. It learns from scores, and shows how sure each rating is.")),
}

MODES = {
    "ranked": Label(_("Ladder"), _("Anyone can play anyone, and ratings decide the order.")),
}

ENTRANTS = {"players": _("Each player, alone or in line-ups"), "teams": _("Named teams")}

STATISTICS = {
    "kd": _("Kills per death"),
    "objective": _("Objective percentile"),
    "ping": _("Ping (ms)"),
    "party": _("Party number"),
    "disconnected": _("Disconnected"),
}

SPORTS = {
    "tennis": _("Tennis"),
    "padel": _("Padel"),
    "pickleball": _("Pickleball"),
    "table_tennis": _("Table tennis"),
    "squash": _("Squash"),
    "badminton": _("Badminton"),
    "volleyball": _("Volleyball"),
    "foosball": _("Foosball"),
    "pool": _("Pool"),
    "darts": _("Darts"),
    "chess": _("Chess"),
    "football": _("Football"),
    "basketball": _("Basketball"),
    "ice_hockey": _("Ice hockey"),
    "golf": _("Golf"),
    "racing": _("Racing"),
    "board_game": _("Board game"),
    "video_game": _("Video game"),
    "other": _("Something else"),
}

SCORING = {
    "sport": Label(_("Sport")),
    "part": Label(_("A match is played in"), _("Its score is then the number of these that each side won.")),
    "unit": Label(_("What is scored"), _("In each set or game, if a match has them. Tables use this word.")),
    "usual_best_of": Label(_("Usually the best of"), _("0 if that varies.")),
    "part_to": Label(_("Each is played to"), _("Such as 6 in tennis. 0 if you record only who won each.")),
    "win_by": Label(_("Lead needed to win one")),
    "part_cap": Label(_("Score that wins with any lead"), _("Such as 7 in tennis. 0 if there is none.")),
    "decider_to": Label(_("The decider is played to"), _("Such as 15 in volleyball. 0 if it is like the others.")),
    "match_tiebreak": Label(_("A tie-break can replace the last set"), _("It counts as one set and one game.")),
    "side_size": Label(_("Usual players on a side"), _("0 if that varies.")),
    "many_sides": Label(_("Usually more than two sides"), _("As in a race or a board game.")),
    "usual_draws": Label(_("Draws are usual")),
    "extra_time": Label(_("Extra time or penalties can decide a match")),
    "negative_scores": Label(_("Scores can be negative")),
    "lowest_wins": Label(_("The lowest score wins"), _("Results that are recorded already keep their places.")),
    "times": Label(_("Scores are times"), _("Such as 1:23.456.")),
    "first_side": Label(_("The side named first")),
}

SETTINGS = {
    **SCORING,
    "base": Label(_("Starting rating"), _("What a newcomer starts on.")),
    "k": Label(_("Points at stake (K)"), _("Higher makes ratings react faster, and swing more.")),
    "placement_matches": Label(
        _("Matches as a new player"),
        _("For this many matches, a new player's rating moves faster and they have no rank."),
    ),
    "uneven_sides": Label(_("Allow uneven sides"), _("Such as one against two.")),
    "draws": Label(_("Allow draws")),
    "max_sides": Label(_("Most sides in a match"), _("Above 2 for races and free-for-alls.")),
    "team_mode": Label(_("How teammates share points")),
    "min_move": Label(_("Smallest move")),
    "max_move": Label(_("Largest move")),
    "floor": Label(_("Lowest rating"), _("No defeat takes a rating below this.")),
    "skill_deviation": Label(_("Skill deviation"), _("The rating gap at which the odds are ten to one.")),
    "min_gain": Label(_("Minimum gain"), _("For a win, before the bonus.")),
    "min_loss": Label(_("Minimum loss"), _("For a defeat, before the bonus. Enter it as a positive number.")),
    "inflation": Label(_("Bonus for playing"), _("Added to every result, win or lose.")),
    "inflation_ceiling": Label(_("Bonus paid up to"), _("Players rated above this get no bonus.")),
    "k_placement": Label(_("K for new players")),
    "k_veteran": Label(_("K for veterans")),
    "veteran_matches": Label(_("Matches to become a veteran")),
    "decay_grace_days": Label(_("Idle days before decay"), _("Decay is the loss of points through not playing.")),
    "decay_per_day": Label(_("Decay per idle day"), _("0 turns decay off.")),
    "decay_limit": Label(_("Most decay in one absence")),
    "decay_season_limit": Label(_("Most decay in a season"), _("For each player. 1000000 means no limit.")),
    "return_days": Label(
        _("Idle days before a comeback"), _("After a longer absence, a player starts again without a rank.")
    ),
    "return_matches": Label(_("Matches in a comeback"), _("0 turns comebacks off.")),
    "return_weight": Label(
        _("Weight of a comeback"), _("From 0 to 1. The share of the rating that those matches decide.")
    ),
    "ceiling": Label(_("Highest rating")),
    "streak_wins": Label(_("Wins that make a streak")),
    "streak_factor": Label(_("K factor on a streak")),
    "long_streak_wins": Label(_("Wins that make a long streak")),
    "long_streak_factor": Label(_("K factor on a long streak")),
    "kd_threshold": Label(_("Kill/death ratio that earns a bonus")),
    "kd_bonus": Label(_("Kill/death bonus"), _("At that ratio, and as much again for each 1.0 above it.")),
    "kd_bonus_limit": Label(_("Largest kill/death bonus")),
    "objective_threshold": Label(_("Objective percentile that earns a bonus")),
    "objective_bonus": Label(_("Objective bonus"), _("At that percentile.")),
    "objective_bonus_limit": Label(_("Largest objective bonus"), _("At the 100th percentile.")),
    "ping_limit": Label(_("Highest normal ping (ms)")),
    "connection_factor": Label(_("Gain kept after a high ping or a disconnect")),
    "party_spread_limit": Label(_("Widest normal rating span in a party")),
    "party_factor": Label(_("Gain kept in a wider party")),
    "newcomer_matches": Label(_("Matches with capped gains")),
    "newcomer_gain_limit": Label(_("Largest gain in those matches")),
    "protection_matches": Label(_("Matches for which a promotion holds")),
    "sure_deviation": Label(
        _("Sure enough for a rank (±)"), _("A new player with a rating this sure is ranked early.")
    ),
    "newcomer_deviation": Label(
        _("Doubt about a newcomer (±)"), _("Higher makes first matches move a rating further.")
    ),
    "yearly_drift": Label(_("Doubt added by a year away (±)"), _("How quickly players get better or worse.")),
    "form_deviation": Label(_("Size of swings in form (±)"), _("Form is the part of a rating that fades with time.")),
    "form_days": Label(_("Days for form to halve")),
    "practice_gain": Label(_("Gain from practice"), _("A first match adds a tenth of this, and later ones less.")),
    "score_weight": Label(_("Weight of the score (percent)"), _("The rest goes to who won. 0 ignores scores.")),
    "margin_lead": Label(
        _("Lead that a clear win suggests"), _("Higher suits games in which scores owe much to luck.")
    ),
    "home_advantage": Label(
        _("Home advantage"), _("In points. It applies only if the side named first is at home or has White.")
    ),
}

# A rating system that has no labels above takes them from its own file.
for _system in systems.SYSTEMS.values():
    SYSTEMS.setdefault(_system.name, Label(_system.name.capitalize(), getmodule(_system).__doc__ or ""))
    for _name in _system.settings():
        SETTINGS.setdefault(_name, Label(_name.replace("_", " ").capitalize()))

OUTCOME_RULES = {
    "exists": _("available"),
    "name": _("name"),
    "counts": _("counts for rating"),
    "stops_early": _("stops early"),
    "multiplier": _("multiplier"),
    "winner_points": _("winner's points"),
    "loser_points": _("loser's points"),
}

CHOICES = {
    "collaborative": _("equally"),
    "shared_resource": _("shared resource"),
    "individual": _("individual"),
    **SPORTS,
    "none": _("not specified"),
    "set": _("sets"),
    "game": _("games"),
    "leg": _("legs"),
    "frame": _("frames"),
    "point": _("points"),
    "goal": _("goals"),
    "stroke": _("strokes"),
    "home": _("plays at home"),
    "white": _("has White"),
}

# The names that the site itself gives to outcome types and tiers. They are stored in English.
STOCK_NAMES = {
    "Normal": pgettext_lazy("how a match ended", "Normal"),
    "Retirement": pgettext_lazy("how a match ended", "Retirement"),
    "Walkover": pgettext_lazy("how a match ended", "Walkover"),
    "Forfeit": pgettext_lazy("how a match ended", "Forfeit"),
    "Bronze": pgettext_lazy("tier", "Bronze"),
    "Silver": pgettext_lazy("tier", "Silver"),
    "Gold": pgettext_lazy("tier", "Gold"),
    "Platinum": pgettext_lazy("tier", "Platinum"),
    "Diamond": pgettext_lazy("tier", "Diamond"),
}


def stock_name(name: str) -> str:
    """An outcome type's or a tier's name, for the reader. One that an organiser has made up stays as it was typed."""
    return str(STOCK_NAMES.get(name, name))


@cache
def all_labels(table: str) -> dict[str, Any]:
    """One of the tables above, with what the features add to it."""
    return {key: label for module in features.load("labels") for key, label in getattr(module, table, {}).items()}


def value_label(value: object) -> str:
    if isinstance(value, bool):
        return gettext("yes") if value else gettext("no")
    if value == "":
        return gettext("not set")
    if value == NO_LIMIT:
        return gettext("no limit")
    choices = all_labels("CHOICES")
    if isinstance(value, str) and (parts := value.split(",")) and all(part in choices for part in parts):
        return ", ".join(str(choices[part]) for part in parts)
    return decimal(f"{value:g}") if isinstance(value, float) else str(value)


def difference_label(difference: Difference) -> tuple[str, str, str]:
    """The rule, its old value and its new one."""
    rule, old, new, outcome = difference
    name = f"{outcome}: {OUTCOME_RULES[rule]}" if outcome else str(all_labels("SETTINGS")[rule].name)
    return name, value_label(old), value_label(new)
