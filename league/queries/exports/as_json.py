"""Everything, so that importing it gives the same competition."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date
from itertools import islice

import msgspec
from django.contrib.auth.models import AnonymousUser
from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import salted_hmac

from league.db.reading import CHUNK_SIZE, snapshot
from league.models import Competition, Event, Match, Player, PlayOff, Report
from league.queries.exports.contents import exported_entrants, exported_history
from league.queries.inbox import contested
from league.queries.merges import former_ids
from league.queries.outcomes import offered_outcomes
from league.queries.reports import cases
from league.queries.states import starting_ratings
from league.queries.tournaments.exporting import archived_tournament
from league.rules import archive
from ratings.events import Side


def json_export(competition: Competition) -> Iterator[str]:
    with snapshot():
        competition.refresh_from_db()
        rated_as = former_ids(competition)
        players = sorted(exported_entrants(competition), key=lambda each: rated_as.get(each.pk, each.pk))
        yield msgspec.json.format(msgspec.json.encode(_heading(competition, players)).decode()).removesuffix("]\n}")
        events = (msgspec.json.encode(each).decode() for each in _events(competition, players))
        separator = "\n    "
        while chunk := list(islice(events, CHUNK_SIZE)):
            yield separator + ",\n    ".join(chunk)
            separator = ",\n    "
        yield "\n  ]\n}\n"


def _heading(competition: Competition, players: list[Player]) -> archive.Archive:
    rules = competition.next_rules
    plain = [field.name for field in Competition._meta.fields if field.editable and not field.is_relation]
    options = {name: getattr(competition, name) for name in plain if name != "id"}
    options |= {"system": rules.system, "entrants": rules.entrants, "team_mode": rules.team_mode}
    usual = offered_outcomes(competition)[0].id
    archived = set(competition.discipline.outcome_types.filter(archived=True).values_list("pk", flat=True)) - {usual}
    starts = starting_ratings(competition)
    carried = set(competition.starting_ratings.filter(carried=True).values_list("player", flat=True))
    # Retiring takes away no place in a season that had finished.
    placed = set(competition.standings.filter(ranked=True).values_list("player", flat=True))
    rosters = defaultdict(list)
    memberships = Player.members.through.objects.filter(from_player__in=exported_entrants(competition)).order_by(
        "to_player"
    )
    for team, name in memberships.values_list("from_player", "to_player__name"):
        rosters[team].append(name)
    position = {player.pk: index for index, player in enumerate(players)}
    return archive.Archive(
        archive.FORMAT,
        archive.VERSION,
        options=options,
        settings=dict(rules.settings),
        tiers=competition.tiers,
        finished_at=competition.finished_at,
        paused_at=competition.paused_at,
        outcomes=[
            archive.OutcomeType(*each[1:], archived=each.id in archived, is_usual=each.id == usual)
            for each in rules.outcomes
        ],
        players=[
            archive.Player(
                (each.alias_of or each).name,
                starting_rating=starts.get(each.pk),
                carried=each.pk in carried,
                retired=each.retired and each.pk not in placed,
                roster=tuple(rosters[each.pk]),
            )
            for each in players
        ],
        tournament=None if competition.is_rated else archived_tournament(competition, position),
        stages=_stages(competition) or msgspec.UNSET,
        events=[],
    )


def _stages(competition: Competition) -> list[archive.Stage]:
    links = PlayOff.objects.filter(Q(bracket=competition) | Q(source=competition))
    return [
        archive.Stage(
            "groups" if link.source_id == competition.pk else "play_offs",
            salted_hmac("play-offs", f"{link.source_id}:{link.bracket_id}").hexdigest(),
        )
        for link in links.order_by("pk")
    ]


def _events(competition: Competition, players: list[Player]) -> Iterator[archive.Event]:
    position = {player.pk: index for index, player in enumerate(players)}
    outcomes = {outcome.id: index for index, outcome in enumerate(competition.next_rules.outcomes)}
    reversed_positions = {}
    reports = _open_reports(competition)
    columns = ("id", "at", "day", "sides", "kind", "status", "outcome", "statistics", "amount", "reason", "reverses")
    for index, row in enumerate(exported_history(competition).values_list(*columns, named=True).iterator(CHUNK_SIZE)):
        if row.status == Event.Status.REVERSED:
            reversed_positions[row.id] = index
        yield archive.Event(
            at=row.at.astimezone(UTC),
            day=date.fromordinal(row.day),
            sides=tuple(Side(tuple(map(position.__getitem__, ids)), place, score) for ids, place, score in row.sides),
            # msgspec leaves a default out only if it is the very same object.
            kind=sys.intern(row.kind),  # type: ignore[arg-type]
            status=sys.intern(row.status),  # type: ignore[arg-type]
            outcome=outcomes.get(row.outcome),
            statistics=row.statistics and {position[pk]: each for pk, each in row.statistics.items()},
            amount=row.amount,
            reason=row.reason,
            reverses=reversed_positions.get(row.reverses),
            report=reports.get(row.id),
        )


def _open_reports(competition: Competition) -> dict[int, archive.Report]:
    matches = Match.objects.filter(competition=competition)
    contestable = Report.objects.filter(contestable_until__gte=timezone.now()).values("pk")
    lists = (
        matches.filter(Event.pending(Event.Status.REPORTED)),
        contested(matches),
        matches.filter(pk__in=contestable),
    )
    return {
        case.match.pk: archive.Report(
            by_link=case.report.by_link,
            due_at=case.report.due_at,
            contestable_until=case.report.contestable_until,
            agreeing=tuple(sorted(case.agreeing)),
            disputes=tuple(archive.Dispute(each.at, each.reason) for each in case.disputes),
        )
        for each in lists
        for case in cases(each, AnonymousUser())
    }
