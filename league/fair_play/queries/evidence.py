"""What is known of one player. Every query is a short walk down an index, whatever the size of the season."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone

from league.core.models import Competition, Event, Participant, Player
from league.core.queries.results import history_of
from league.fair_play.models import Sanction, Signal
from league.fair_play.rules.evidence import Evidence, Game, Link, game_of
from league.fair_play.rules.findings import Past
from league.fair_play.rules.sanctions import DAY, Tier
from league.fair_play.rules.settings import FairPlaySettings
from ratings.events import players_of

MOST_LINKS = 50
"""For each kind of identifier. A mobile network puts thousands of people behind one address."""


def evidence_on(competition: Competition, player: int, settings: FairPlaySettings, window: int) -> Evidence:
    signals = list(current_signals(competition).filter(player=player).order_by("pk"))
    measured = {signal.kind: signal.value for signal in signals}
    sharing = {
        kind: sharers(competition, player, [signal.digest for signal in signals if signal.kind == kind])
        for kind in Signal.IDENTIFIERS
    }
    accounts = _accounts(competition, {player}.union(*sharing.values()), settings)
    rating = competition.standings.filter(player=player).values_list("rating", flat=True).first()
    return Evidence(
        rating=competition.ruleset.engine.base if rating is None else rating,
        games=latest_games(competition, player, window),
        age_days=accounts[player].age_days,
        minutes=measured.get(Signal.Kind.MINUTES),
        input_anomaly=measured.get(Signal.Kind.INPUT_ANOMALY),
        vpn=bool(measured.get(Signal.Kind.VPN)),
        container=bool(measured.get(Signal.Kind.CONTAINER)),
        links={kind.value: [accounts[pk] for pk in others] for kind, others in sharing.items() if others},
    )


def final_matches_of(competition: Competition, player: int) -> QuerySet[Participant]:
    return history_of(player, competition).filter(event__kind=Event.Kind.MATCH, event__status=Event.Status.FINAL)


def latest_games(competition: Competition, player: int, count: int) -> list[Game]:
    """Oldest first. Forfeits and the like say nothing of skill, so they are left out."""
    ruleset = competition.ruleset
    columns = ("event_id", "at", "event__sides", "event__outcome_id", "event__ledger__entries")
    rows = final_matches_of(competition, player).values_list(*columns)[:count]
    return [
        game_of(player, match, at.timestamp(), sides, entries, ruleset.engine)
        for match, at, sides, outcome, entries in reversed(list(rows))
        # A corrected match has its old players' entries until it is recalculated.
        if entries and ruleset.multipliers[outcome] and {each.player for each in entries} == {*players_of(sides)}
    ]


def current_signals(competition: Competition) -> QuerySet[Signal]:
    return Signal.objects.filter(competition=competition).exclude(expires_at__lte=timezone.now())


def sharers(competition: Competition, player: int, digests: Collection[str]) -> list[int]:
    holders = current_signals(competition).filter(digest__in=digests).exclude(player=player)
    return sorted(set(holders.values_list("player", flat=True)[:MOST_LINKS]))


def minutes_played(competition: Competition, player: int) -> float | None:
    reported = Signal.objects.filter(competition=competition, player=player, kind=Signal.Kind.MINUTES)
    return reported.order_by("-pk").values_list("value", flat=True).first()


def past_of(competition: Competition, player: int, settings: FairPlaySettings) -> Past:
    closed = competition.fair_play_cases.filter(player=player, closed_at__isnull=False).order_by("-closed_at").first()
    sanctions = list(Sanction.objects.filter(player=player, ends_at__gt=_long_ago(settings)).holding_in([competition]))
    ended = [each for each in sanctions if not each.is_in_force]
    return Past(
        closed_at=closed.closed_at.timestamp() if closed and closed.closed_at else None,
        closed_triggers=closed.triggers if closed else (),
        # Someone in calibration is being watched already.
        in_force=max(
            (Tier(each.tier) if each.is_in_force else Tier.WATCH for each in sanctions if _still_applies(each)),
            default=None,
        ),
        previous=max((Tier(each.tier) for each in ended if each.lifted not in Sanction.NO_OFFENCE), default=None),
        ended_at=max((each.ends_at.timestamp() for each in ended), default=None),
    )


def _still_applies(sanction: Sanction) -> bool:
    return sanction.is_in_force or sanction.is_calibrating


def _long_ago(settings: FairPlaySettings) -> datetime:
    return timezone.now() - timedelta(days=settings.repeat_days)


def _accounts(competition: Competition, players: Collection[int], settings: FairPlaySettings) -> Mapping[int, Link]:
    theirs = {"player": OuterRef("pk")}
    created = Signal.objects.filter(**theirs, competition=competition, kind=Signal.Kind.CREATED).order_by("value")
    first = Participant.objects.filter(**theirs).order_by("competition_id", "at")
    offences = Sanction.objects.filter(**theirs, tier__gte=Tier.SOFT, ends_at__gt=_long_ago(settings)).deserved()
    rows = Player.objects.filter(pk__in=players).values_list(
        "pk",
        Exists(offences.holding_in([competition])),
        Subquery(created.values("value")[:1]),
        "user__date_joined",
        Subquery(first.values("at")[:1]),
    )
    return {pk: Link(pk, _age_days(*dates), sanctioned) for pk, sanctioned, *dates in rows}


def _age_days(reported: float | None, joined: datetime | None, first_played: datetime | None) -> float | None:
    """The account's age, preferably as the game reports it. A veteran who has only just signed up here is not new."""
    if reported is None and joined:
        reported = min(joined, first_played or joined).timestamp()
    return None if reported is None else max(0, timezone.now().timestamp() - reported) / DAY
