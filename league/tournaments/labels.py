"""Plain names for leagues, knockouts and their settings."""

from django.utils.functional import lazy
from django.utils.translation import gettext_lazy as _

from league.core.labels import Label
from league.tournaments.rules.fixtures import fixture_formats

MODES = {
    "championship": Label(_("League"), _("A table on points: free play, a round robin with groups, or Swiss.")),
    "bracket": Label(_("Knockout"), _("Winners go through, with single or double elimination.")),
}

TIEBREAKS = {
    "score_difference": Label(_("Score difference"), _("Total scored minus total conceded, in all matches.")),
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
    "tiebreaks": Label(
        _("Tie-breaks"), _("Used in this order when entrants are level on points. For Swiss pairing, add Buchholz.")
    ),
    "legs": Label(_("Times each pair meets"), _("Home and away swap each time.")),
    "groups": Label(_("Groups"), _("1 is a single table. Seeds are spread evenly, and play-offs can follow.")),
    "swiss_rounds": Label(_("Rounds"), _("0 plays just enough rounds that only one entrant can win them all.")),
    "max_matches": Label(_("Most matches for each player"), _("0 is no limit.")),
    "max_with_partner": Label(_("Most matches with one partner"), _("0 is no limit.")),
    "max_against_opponent": Label(_("Most matches against one opponent"), _("0 is no limit.")),
    "promoted": Label(_("Promotion places"), _("How many go up from each table. 0 if nobody does.")),
    "play_off_places": Label(_("Play-off places"), _("In all, not from each group. 0 if there are no play-offs.")),
    "elimination": Label(_("Elimination")),
    "third_place": Label(_("Play for third place")),
    "final_reset": Label(_("Play a decider"), _("A second final, if the unbeaten finalist loses the first.")),
    "best_of": Label(_("Best of"), _("Above 1, a match's score is the games that each side won.")),
}

CHOICES = {
    "single": _("Single elimination"),
    "double": _("Double elimination"),
    **{name: lazy(each.title, str)() for name, each in fixture_formats().items()},
    **{name: label.name for name, label in TIEBREAKS.items()},
}
