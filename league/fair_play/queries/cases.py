"""A case and its evidence, as staff read them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from league.core.models import Competition, Player
from league.core.queries.permissions import Visitor, managed_competitions, selves_of
from league.core.queries.results import Listed, listed_by_id
from league.fair_play.models import Appeal, FairPlayCase, FairPlayRecord, PlayerReport, Sanction, Signal
from league.fair_play.queries.evidence import evidence_on
from league.fair_play.queries.restrictions import is_trusted, settings_of
from league.fair_play.rules.evidence import Game, Link
from league.fair_play.rules.findings import Judgement, judge
from league.fair_play.rules.patterns import Finding

GAMES_SHOWN = 20
LINKS_SHOWN = 8
MOST_LISTED = 50


class Sharing(NamedTuple):
    kind: object
    accounts: list[tuple[Player, Link]]
    has_more: bool


class LogLine(NamedTuple):
    record: FairPlayRecord
    player: Player | None
    reviewer: User | None


class Dossier(NamedTuple):
    findings: list[tuple[Finding, Player | None]]
    today: Judgement
    is_trusted: bool
    sharing: list[Sharing]
    games: list[tuple[Game, Listed]]
    reports: Sequence[PlayerReport]
    sanctions: Sequence[Sanction]
    other_cases: Sequence[FairPlayCase]
    log: list[LogLine]


def uses_fair_play(user: Visitor) -> bool:
    has_cases = Exists(FairPlayCase.objects.filter(competition=OuterRef("pk")))
    return managed_competitions(user).filter(~Q(fair_play=Competition.FairPlay.OFF) | has_cases).exists()


def too_close_to(user: User) -> list[int]:
    """The players whose cases this user may not read or act on. A sole administrator is exempt, having no deputy."""
    colleagues = User.objects.filter(is_superuser=True, is_active=True).exclude(pk=user.pk)
    return [] if user.is_superuser and not colleagues.exists() else selves_of(user)


def cases_for(user: User) -> QuerySet[FairPlayCase]:
    """The cases that the user may review. A case that has joined another is reviewed as part of that one."""
    waiting = Appeal.objects.filter(decision="")
    is_appealed = Exists(waiting.filter(Q(sanction__case=OuterRef("pk")) | Q(sanction__case__joined_to=OuterRef("pk"))))
    cases = FairPlayCase.objects.filter(competition__in=managed_competitions(user))
    return cases.annotate(is_appealed=is_appealed).exclude(player__in=too_close_to(user))


def needing_attention(cases: QuerySet[FairPlayCase]) -> QuerySet[FairPlayCase]:
    """Open cases, and closed cases with an appeal waiting. An appeal makes a case urgent."""
    closed = FairPlayCase.Status.UPHELD, FairPlayCase.Status.DISMISSED
    return cases.filter(Q(status=FairPlayCase.Status.OPEN) | Q(status__in=closed, urgent=True))


def open_case_of(competition: int, player: int) -> FairPlayCase | None:
    return FairPlayCase.objects.filter(competition=competition, player=player, status=FairPlayCase.Status.OPEN).first()


def moved_on_to(competition: Competition) -> Competition | None:
    """The season that has taken over a finished one's cases, signals and thresholds."""
    return competition.successors.filter(mode=Competition.Mode.RANKED).first() if competition.is_finished else None


def may_lift(user: User, sanction: Sanction) -> bool:
    running = sanction.competitions.exclude(status=Competition.Status.FINISHED)
    return user.is_superuser or not (sanction.site_wide or running.exclude(pk__in=managed_competitions(user)).exists())


def log_for(user: User, competition: Competition) -> QuerySet[FairPlayRecord]:
    return FairPlayRecord.objects.filter(competition_id=competition.pk).exclude(player_id__in=too_close_to(user))


def dossier_of(case: FairPlayCase) -> Dossier:
    competition, settings = case.competition, settings_of(case.competition)
    evidence = evidence_on(competition, case.player_id, settings, settings.window)
    linked = {link.player for links in evidence.links.values() for link in links[:LINKS_SHOWN]}
    parts = list(case.with_joined)
    findings = [finding for part in parts for finding in part.findings]
    players = _players([*linked, *(each.partner for each in findings)])
    games = evidence.games[-GAMES_SHOWN:][::-1]
    matches = {each.event.pk: each for each in listed_by_id(competition, [game.match for game in games])}
    return Dossier(
        findings=[(each, players.get(each.partner)) for each in findings],
        today=judge(evidence, settings),
        is_trusted=is_trusted(competition, case.player_id),
        sharing=[
            Sharing(
                Signal.Kind(kind).label,
                [(players[link.player], link) for link in links[:LINKS_SHOWN]],
                len(links) > LINKS_SHOWN,
            )
            for kind, links in evidence.links.items()
        ],
        games=[(game, matches[game.match]) for game in games],
        reports=list(
            PlayerReport.objects.filter(case__in=parts).select_related("reporter").order_by("-pk")[:MOST_LISTED]
        ),
        sanctions=list(case.all_sanctions.select_related("appeal").order_by("-pk")),
        other_cases=list(
            competition.fair_play_cases.filter(player=case.player_id, joined_to=None).exclude(pk=case.pk)[:MOST_LISTED]
        ),
        log=log_lines(FairPlayRecord.objects.filter(case_id__in=[part.pk for part in parts]), MOST_LISTED),
    )


def log_lines(records: QuerySet[FairPlayRecord], count: int) -> list[LogLine]:
    """Newest first."""
    latest = list(records.order_by("-pk")[:count])
    subjects = [each.player_id or each.details.get("player") for each in latest]
    players = _players(subjects)
    reviewers = User.objects.in_bulk({each.reviewer_id for each in latest} - {None})
    return [
        LogLine(each, players.get(subject), reviewers.get(each.reviewer_id))
        for each, subject in zip(latest, subjects, strict=True)
    ]


def _players(ids: Iterable[int | None]) -> dict[int | None, Player]:
    found = Player.objects.select_related("alias_of").in_bulk(set(ids) - {None})
    return {pk: player.alias_of or player for pk, player in found.items()}
