"""Plain names for championships, brackets and their settings."""

from django.utils.functional import lazy
from django.utils.translation import gettext_lazy as _

from league.core.labels import Label
from league.tournaments.rules.fixtures import fixture_formats

MODES = {
    "championship": Label(_("Championship"), _("A table on points: free play, a round robin with groups, or Swiss.")),
    "bracket": Label(_("Bracket"), _("A knockout, with single or double elimination.")),
}

TIEBREAKS = {
    "score_difference": Label(_("Score difference"), _("Scored less conceded, in all matches.")),
    "score_for": Label(_("Total scored"), _("In all matches.")),
    "head_to_head": Label(
        _("Head to head"),
        _("A table of the tied entrants' own matches (points, difference, scored), applied again to any still level."),
    ),
    "wins": Label(_("Matches won")),
    "buchholz": Label(_("Buchholz"), _("The points of all opponents, added up.")),
    "sonneborn_berger": Label(
        _("Sonneborn–Berger"), _("The points of beaten opponents, and half those of drawn ones.")
    ),
}

SETTINGS = {
    "fixtures": Label(_("Who plays whom")),
    "draw_points": Label(_("Points for a draw")),
    "tiebreaks": Label(_("Tie-breaks"), _("Tried in order on those level on points. In a Swiss, add Buchholz.")),
    "legs": Label(_("Times each pair meets"), _("Home and away swap each time.")),
    "groups": Label(_("Groups"), _("1 is a single table. Seeds are spread evenly, and play-offs can follow.")),
    "swiss_rounds": Label(_("Rounds"), _("0 plays just enough to leave one entrant who has won them all.")),
    "max_matches": Label(_("Most matches for each player"), _("0 is no limit.")),
    "max_with_partner": Label(_("Most matches with one partner"), _("0 is no limit.")),
    "max_against_opponent": Label(_("Most matches against one opponent"), _("0 is no limit.")),
    "elimination": Label(_("Elimination")),
    "third_place": Label(_("Play for third place")),
    "final_reset": Label(_("Play a decider"), _("A second final, if the first is its loser's first defeat.")),
    "best_of": Label(_("Best of"), _("Above 1, a match's score is the games that each side won.")),
}

CHOICES = {
    "single": _("Single elimination"),
    "double": _("Double elimination"),
    **{name: lazy(each.title, str)() for name, each in fixture_formats().items()},
    **{name: label.name for name, label in TIEBREAKS.items()},
}
