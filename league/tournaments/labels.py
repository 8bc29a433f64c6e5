"""Plain names for leagues, knockouts and their settings."""

from django.utils.functional import lazy
from django.utils.translation import gettext_lazy as _

from league.core.labels import Label
from league.tournaments.rules.fixtures import fixture_formats

MODES = {
    "championship": Label(_("League"), _("A table on points: free play, a round robin, Swiss, boxes or a club night.")),
    "bracket": Label(_("Knockout"), _("Winners go through, with single or double elimination.")),
}

TIEBREAKS = {
    "score_difference": Label(_("Score difference"), _("Total scored minus total conceded, in all matches.")),
    "score_for": Label(_("Total scored"), _("In all matches.")),
    "score_ratio": Label(_("Score ratio"), _("Total scored divided by total conceded, in all matches.")),
    "game_difference": Label(_("Game difference"), _("Games or points won within sets, minus those lost.")),
    "game_ratio": Label(_("Game ratio"), _("Games or points won within sets, divided by those lost.")),
    "head_to_head": Label(
        _("Head to head"),
        _("A table of the tied entrants' own matches (points, difference, scored), applied again to any still level."),
    ),
    "head_to_head_ratios": Label(
        _("Head to head, by ratios"),
        _("The tied entrants' own matches: points, then the ratio of sets or games, then of the points in them."),
    ),
    "wins": Label(_("Matches won")),
    "buchholz": Label(_("Buchholz"), _("The points of all opponents, added up.")),
    "buchholz_cut1": Label(_("Buchholz cut 1"), _("Buchholz without the lowest opponent. A bye counts as the lowest.")),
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
    "box_size": Label(_("Size of a box"), _("Some have one more or one fewer, so that everyone fits in.")),
    "legs": Label(_("Times each pair meets"), _("Home and away swap each time.")),
    "groups": Label(_("Groups"), _("1 is a single table. Seeds are spread evenly, and play-offs can follow.")),
    "swiss_rounds": Label(_("Rounds"), _("0 plays just enough rounds that only one entrant can win them all.")),
    "bye_points": Label(_("Points for a bye"), _("Such as 1, ½ or 0. Leave empty to make it worth a win.")),
    "courts": Label(_("Courts"), _("0 uses as many as the players can fill.")),
    "match_points": Label(_("Points in a match"), _("Both sides' added up, such as 24 or 32. 0 if matches are timed.")),
    "close_win_points": Label(
        _("Points for a close win"), _("In the deciding set, in extra time or on penalties. Empty is as for any win.")
    ),
    "close_loss_points": Label(_("Points for a close loss"), _("Empty is as for any loss.")),
    "points_per_score": Label(_("Points for each set or goal"), _("On top of the points for the result.")),
    "place_points": Label(
        _("Points by place"), _("Such as 25,18,15,12,10. They replace the points for a win, a draw and a loss.")
    ),
    "best_results": Label(_("Results that count"), _("Only each entrant's best, up to this many. 0 counts them all.")),
    "rank_by": Label(
        _("Rank by"), _("Points are usual, except at a club night, where points per match allow for rests.")
    ),
    "min_matches": Label(_("Matches needed for a rank")),
    "max_matches": Label(_("Most matches for each player"), _("0 is no limit.")),
    "max_with_partner": Label(_("Most matches with one partner"), _("0 is no limit.")),
    "max_against_opponent": Label(_("Most matches against one opponent"), _("0 is no limit.")),
    "promoted": Label(
        _("Promotion places"), _("How many go up from each table. It is usually 2 in boxes, and otherwise 0.")
    ),
    "play_off_places": Label(_("Play-off places"), _("In all, not from each group. 0 if there are no play-offs.")),
    "elimination": Label(_("Elimination")),
    "third_place": Label(_("Play for third place")),
    "final_reset": Label(_("Play a decider"), _("A second final, if the unbeaten finalist loses the first.")),
    "best_of": Label(_("Best of"), _("Above 1, a match's score is the games that each side won.")),
}

REASONS = {
    "up": _("Goes up."),
    "down": _("Goes down."),
    "stays": _("Stays."),
    "evened": _("Placed here to keep the boxes even."),
    "new": _("New, and has no rating."),
    "new_by_rating": _("New, and placed by rating."),
    "inactive": _("Played no match."),
    "withdrew": _("Withdrew."),
    "retired": _("Retired."),
}
"""Why someone has their box in the next period, or has none."""

CHOICES = {
    "usual": _("What is usual in the format"),
    "points": _("Points"),
    "points_per_match": _("Points per match"),
    "single": _("Single elimination"),
    "double": _("Double elimination"),
    **{name: lazy(each.title, str)() for name, each in fixture_formats().items()},
    **{name: label.name for name, label in TIEBREAKS.items()},
}
