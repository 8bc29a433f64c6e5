"""Asking what other rules would have made of a season, and working it out as a job."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from league.core.models import Competition
from league.core.rules.ruleset import Ruleset
from league.infra import jobs
from league.infra.batches import Progress, portion
from league.infra.job_alerts import deliver_on_commit
from league.infra.models import Job
from league.what_if.models import WhatIf
from league.what_if.queries import Season, findings, ranked_settings
from ratings.errors import Refused

MOST_CANDIDATES = 5
KEPT_PER_COMPETITION = 10


@transaction.atomic
def ask_what_if(competition: Competition, candidates: Sequence[Ruleset], *, search: bool = False) -> WhatIf:
    """A competition has one running at a time. Asking the same again meanwhile returns that one."""
    # Not `locked`: nothing that the competition's pages show is changing, so it needs no new revision.
    competition.refresh_from_db(from_queryset=Competition.objects.select_for_update(no_key=True))
    require_history(competition)
    if not (candidates or search):
        raise Refused(_("Those are the current settings. Change one, or tick something to compare them with."))
    if len(candidates) + search > MOST_CANDIDATES:
        raise Refused(_("At most %(limit)s alternatives fit in one comparison.") % {"limit": MOST_CANDIDATES})
    running: WhatIf | None = competition.what_ifs.filter(state__in=Job.LIVE).first()
    if running:
        if (running.candidates, running.search) == (tuple(candidates), search):
            return running
        raise Refused(_("Another comparison is still being worked out. Wait for it to finish."))
    what_if: WhatIf = WhatIf.objects.create(competition=competition, candidates=tuple(candidates), search=search)
    WhatIf.objects.filter(pk__in=competition.what_ifs.order_by("-pk").values("pk")[KEPT_PER_COMPETITION:]).delete()
    deliver_on_commit(what_if)
    return what_if


def require_history(competition: Competition) -> None:
    if not competition.is_rated or not competition.match_count:
        raise Refused(_("%(name)s has no rated matches to try other settings on.") % {"name": competition})


def run_what_if(job_id: int) -> None:
    jobs.run(WhatIf, job_id, _work_out)


def _work_out(what_if: WhatIf, progress: Progress) -> None:
    season, candidates = Season(what_if.competition), list(what_if.candidates)
    if what_if.search:
        candidates += ranked_settings(season, season.rules, portion(progress, 0, 2))[:1]
        progress = portion(progress, 1, 2)
        candidates = [_fitted_if_usual(season, each) for each in candidates]
    found = findings(season, candidates, progress)
    with transaction.atomic():
        jobs.finish(what_if)
        WhatIf.objects.filter(pk=what_if.pk).update(findings=found)


def _fitted_if_usual(season: Season, choice: Ruleset) -> Ruleset:
    """Another system that fits itself is shown as it would really be used, unless its settings were typed."""
    is_usual = choice.system != season.rules.system and choice.settings == Ruleset.choose(choice.system).settings
    if not (is_usual and choice.engine.doubts):
        return choice
    return next(iter(ranked_settings(season, season.under(choice), lambda _fraction: None)), choice)
