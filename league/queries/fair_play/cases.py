"""A case and its evidence, as staff read them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet

from league.models import Competition, FairPlayCase, FairPlayRecord, Player, PlayerReport, Sanction, Signal
from league.queries.access import Visitor, managed_competitions
from league.queries.fair_play.evidence import evidence_on
from league.queries.fair_play.policy import is_trusted, settings_of
from league.queries.reporters import selves_of
from league.queries.results import Listed, listed_by_id
from league.rules.fair_play.evidence import Game, Link
from league.rules.fair_play.judging import Judgement, judge
from league.rules.fair_play.patterns import Finding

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
    """Whose cases an organiser may neither read nor act on. Nobody stands above a site administrator to take theirs."""
    return [] if user.is_superuser else selves_of(user)


def log_for(user: User, competition: Competition) -> QuerySet[FairPlayRecord]:
    return FairPlayRecord.objects.filter(competition_id=competition.pk).exclude(player_id__in=too_close_to(user))


def dossier_of(case: FairPlayCase) -> Dossier:
    competition, settings = case.competition, settings_of(case.competition)
    evidence = evidence_on(competition, case.player_id, settings, settings.window)
    linked = {link.player for links in evidence.links.values() for link in links[:LINKS_SHOWN]}
    players = _players([*linked, *(each.partner for each in case.findings)])
    games = evidence.games[-GAMES_SHOWN:][::-1]
    matches = {each.event.pk: each for each in listed_by_id(competition, [game.match for game in games])}
    return Dossier(
        findings=[(each, players.get(each.partner)) for each in case.findings],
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
        reports=list(case.reports.select_related("reporter").order_by("-pk")[:MOST_LISTED]),
        sanctions=list(case.sanctions.select_related("appeal").order_by("-pk")),
        other_cases=list(competition.fair_play_cases.filter(player=case.player_id).exclude(pk=case.pk)[:MOST_LISTED]),
        log=log_lines(FairPlayRecord.objects.filter(case_id=case.pk), MOST_LISTED),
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
