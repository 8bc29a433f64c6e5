"""How well a competition's thresholds are doing."""

from collections import Counter
from datetime import timedelta
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from django.db.models import Count, QuerySet

from league.core.models import Competition, Player, Standing
from league.core.queries.competitions import earlier_seasons, later_seasons
from league.fair_play.models import Assessment, FairPlayCase, FairPlayRecord, Sanction
from league.fair_play.rules.findings import EARNS, Verdict
from league.fair_play.rules.sanctions import Tier
from league.fair_play.rules.settings import FairPlaySettings

FALSE_POSITIVE_GOAL = 0.01
DETECTION_GOAL = timedelta(hours=24)
LATEST_CASES = 1000


class Share(NamedTuple):
    part: int
    whole: int

    @property
    def percent(self) -> float | None:
        return 100 * self.part / self.whole if self.whole else None


class Outcomes(NamedTuple):
    """The verdicts that one set of thresholds gave a group of players."""

    cases: Share
    sanctions: Share


class Tuning(NamedTuple):
    seasons: int
    false_positives: Share
    """Players whose sanction was overturned, of all who have played or been sanctioned."""
    overturned: Share
    """The same players, of all who were sanctioned."""
    dismissed: Share
    time_to_detection: timedelta | None
    repeats: Share
    everyone: tuple[Outcomes, Outcomes]
    """Under the live and the shadow thresholds."""
    control: tuple[Outcomes, Outcomes]
    cleared: tuple[Outcomes, Outcomes]
    upheld: tuple[Outcomes, Outcomes]


def control_group(competition: Competition) -> QuerySet[Player]:
    return Player.objects.filter(trusted_by__competition=competition)


def tuning_of(competition: Competition, settings: FairPlaySettings) -> Tuning:
    seasons = _watched_seasons(competition)
    cases = FairPlayCase.objects.filter(competition__in=seasons)
    assessed = Assessment.objects.filter(competition__in=seasons)
    upheld, dismissed = (
        cases.filter(status=each) for each in (FairPlayCase.Status.UPHELD, FairPlayCase.Status.DISMISSED)
    )
    sanctions = Sanction.objects.filter(case__competition__in=seasons)
    played = Standing.objects.filter(competition__in=seasons, played__gt=0)
    sanctioned, wronged = (
        each.values("player").distinct().count()
        for each in (sanctions, sanctions.filter(lifted=Sanction.Lifted.OVERTURNED))
    )
    delays = [
        opened - began for opened, began in upheld.order_by("-pk").values_list("opened_at", "began_at")[:LATEST_CASES]
    ]
    return Tuning(
        seasons=len(seasons),
        false_positives=Share(wronged, played.values("player").union(sanctions.values("player")).count()),
        overturned=Share(wronged, sanctioned),
        dismissed=Share(count := dismissed.count(), count + upheld.count()),
        time_to_detection=timedelta(seconds=median(each.total_seconds() for each in delays)) if delays else None,
        repeats=_repeats(sanctions.deserved().filter(tier__gte=Tier.SOFT), timedelta(days=settings.repeat_days)),
        everyone=_outcomes(assessed),
        control=_outcomes(assessed.filter(player__in=control_group(competition))),
        cleared=_outcomes(assessed.filter(player__in=dismissed.values("player"))),
        upheld=_outcomes(assessed.filter(player__in=upheld.values("player"))),
    )


def _watched_seasons(competition: Competition) -> list[Competition]:
    """Every consecutive season that fair play has watched. Cases move between them, so figures cover them all."""
    run = [*earlier_seasons(competition), competition, *later_seasons(competition)]
    return [
        each for each in run if each.watches_fair_play or FairPlayRecord.objects.filter(competition_id=each.pk).exists()
    ]


def _repeats(offences: QuerySet[Sanction], within: timedelta) -> Share:
    """Count repeat offences. A heavier sanction imposed during a lighter one is the same offence."""
    terms = offences.order_by("player", "starts_at").values_list("player", "starts_at", "ends_at")
    repeated = [
        any(ended <= began <= ended + within for (_, _, ended), (_, began, _) in pairwise(theirs))
        for _player, theirs in groupby(terms, lambda term: term[0])
    ]
    return Share(sum(repeated), len(repeated))


def _outcomes(assessments: QuerySet[Assessment]) -> tuple[Outcomes, Outcomes]:
    live: Counter[int] = Counter()
    shadow: Counter[int] = Counter()
    for verdict, shadow_verdict, count in assessments.values_list("verdict", "shadow_verdict").annotate(Count("pk")):
        live[verdict] += count
        shadow[shadow_verdict or Verdict.CLEAR] += count
    return _tally(live), _tally(shadow)


def _tally(verdicts: Counter[int]) -> Outcomes:
    total = verdicts.total()
    return Outcomes(Share(total - verdicts[Verdict.CLEAR], total), Share(sum(verdicts[each] for each in EARNS), total))
