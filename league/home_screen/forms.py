from django.http import QueryDict

from league.core.forms.matches import MatchForm, usual_side_size
from league.core.labels import Text
from league.core.models import Competition
from league.reporting.forms import LineUp, ReportForm
from league.reporting.queries.opponents import Recent

USUAL_LARGEST_FIELD = 6


class BlankReportForm(ReportForm):
    """The reporting form before anyone is named, with room for the largest of the latest matches."""

    def __init__(self, competition: Competition, recent: Recent) -> None:
        ruleset, matches = competition.ruleset, recent.own + recent.anyones
        sides = max([USUAL_LARGEST_FIELD, *map(len, matches)]) if ruleset.scoring.many_sides else 2
        start = QueryDict(f"choose={min(sides, ruleset.engine.most_sides)}")
        super().__init__(LineUp(competition, lambda ids: {}, start))
        self.seats = range(max([usual_side_size(ruleset), *(len(side.players) for each in matches for side in each)]))

    def side_headings(self) -> list[Text]:
        return MatchForm.side_headings(self)[: len(self.line_up.sides)]
