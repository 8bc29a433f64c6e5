"""Results that contradict their scores, for the organiser to check."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from league.admin.match_lines import match_lines
from league.admin.pages import actor, page, page_url
from league.admin.questions import Question, ask
from league.admin_site import Link, ToDo
from league.models import Competition, Match, ScoreDoubt
from league.queries.access import managed_competitions
from league.services.score_doubts import accept_scores
from ratings.errors import Refused

MOST_LISTED = 100


def scores_to_check(request: HttpRequest) -> Iterable[ToDo]:
    doubts = ScoreDoubt.objects.standing().filter(competition=OuterRef("pk"))
    for each in managed_competitions(request.user).filter(Exists(doubts)):
        text = _("In %(name)s, some results do not agree with their scores.") % {"name": each}
        yield ToDo(text, Link(_("Check them"), page_url(each, "check_scores")))


@page(Competition, "check_scores")
def check_scores(request: HttpRequest, competition: Competition) -> HttpResponse:
    ids = list(competition.score_doubts.standing().order_by("-pk").values_list("pk", flat=True))
    if not ids:
        raise Refused(_("No result is waiting to have its score checked."))
    listed = Match.objects.filter(pk__in=ids[:MOST_LISTED]).order_by("-at", "-pk")
    question = Question(
        title=_("Check these scores"),
        text=_(
            "In each of these matches, a side scored more than another and was not placed above it. Open a match to "
            "correct it. If they are all right, as when the lowest score wins, say so below."
        ),
        competition=competition,
        shown={_("Results to check"): len(ids), _("The newest is match"): ids[0]},
        button=ngettext("It is right as it is", "They are right as they are", len(ids)),
        save=lambda: accept_scores(competition, ids, actor(request)),
        done=_("The results stay as they are."),
        template="admin/league/listed_matches.html",
        context={"lines": match_lines(competition, list(listed)), "more": len(ids[MOST_LISTED:])},
    )
    return ask(request, question)
