"""A competition as a file, a piece at a time and all from one revision.

CSV holds the results alone. JSON holds everything, so that importing it gives the same competition.
"""

import csv
import io
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, time
from itertools import islice
from typing import Any, cast

import msgspec
from django.contrib.auth.models import AnonymousUser
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from league.core.models import Competition, Event, Match, Player, StartingRating
from league.core.queries.competitions import former_ids, offered_outcomes
from league.core.queries.history import in_order
from league.core.queries.permissions import takes_part
from league.core.queries.states import starting_ratings
from league.core.rules.results import is_double_forfeit
from league.core.rules.ruleset import Ruleset
from league.importing.rules import archive
from league.importing.rules.sheets.line_ups import DOUBTFUL_SEPARATORS
from league.infra.db.reads import CHUNK_SIZE, snapshot
from league.infra.text import guard_formula
from league.reporting.models import Report
from league.reporting.queries.inbox import contested
from league.reporting.queries.reports import cases
from league.tournaments.models import PlayOff, Ruling
from ratings.events import Side, places_from_scores

CSV_COLUMNS = ("played_at", "side_a", "side_b", "score_a", "score_b", "winner", "outcome")


def exported_history(competition: Competition) -> QuerySet[Event]:
    return in_order(competition).exclude(status=Event.Status.REMOVED)


def exported_entrants(competition: Competition) -> QuerySet[Player]:
    theirs = {"competition": competition, "player": OuterRef("pk")}
    entered = (
        takes_part(**theirs) | Exists(StartingRating.objects.filter(**theirs)) | Exists(Ruling.objects.filter(**theirs))
    )
    return Player.objects.filter(entered).select_related("alias_of").order_by("pk")


def csv_export(competition: Competition, left_out: list[str] | None = None) -> Iterator[str]:
    """Final matches of two sides. By the end, `left_out` has been told of everything else that ratings depend on."""
    with snapshot():
        competition.refresh_from_db()
        names = {player.pk: (player.alias_of or player).name for player in exported_entrants(competition)}
        outcomes = {outcome.id: guard_formula(outcome.name) for outcome in competition.next_rules.outcomes}
        columns = ("kind", "status", "at", "sides", "outcome", "statistics")
        events = exported_history(competition).values_list(*columns).iterator(CHUNK_SIZE)
        lacking = dict.fromkeys(_beyond_matches(competition))
        # Without the byte order mark, Excel garbles every name that is not ASCII.
        yield f"\N{BYTE ORDER MARK}{','.join(CSV_COLUMNS)}\r\n"
        while chunk := list(islice(events, CHUNK_SIZE)):
            writer = csv.writer(text := io.StringIO())
            for kind, status, at, sides, outcome, statistics in chunk:
                if unfit := _unfit_for_csv(kind, status, sides):
                    lacking[unfit] = None
                    continue
                writer.writerow([_written_time(at), *_result_cells(sides, names), outcomes[outcome]])
                if statistics:
                    lacking[_("players' statistics")] = None
            yield text.getvalue()
        if not competition.ruleset.rates_teams and any(
            separator in name for name in names.values() for separator in DOUBTFUL_SEPARATORS
        ):
            lacking[_("that only + separates teammates (import it with --split none)")] = None
    if left_out is not None:
        left_out += lacking


def _beyond_matches(competition: Competition) -> Iterator[str]:
    rules, usual = competition.next_rules, Ruleset.choose()
    if not competition.is_rated:
        yield _("the format, the draw and any deductions, withdrawals or lots")
    elif not rules.is_same_kind(usual) or rules.engine != usual.engine:
        yield _("the rating settings")
    if any(rules.multipliers[each.id] != (0 if each.name == _("Forfeit") else 1) for each in rules.outcomes):
        yield _("what each outcome is worth")
    if competition.starting_ratings.exists():
        yield _("starting ratings")


def _unfit_for_csv(kind: str, status: str, sides: tuple[Side, ...]) -> str:
    if kind == "adjustment":
        return _("adjustments")
    if kind == "queue_day":
        return _("days spent queueing")
    if kind in (*Event.FREEZES, Event.Kind.RESET):
        return _("freezes and resets")
    if kind == "reversal" or status in ("void", "reversed"):
        return _("void matches")
    if status != "final":
        return _("matches that are not final")
    if is_double_forfeit(sides):
        return _("double forfeits")
    return _("matches of more than two sides") if len(sides) > 2 else ""


def _result_cells(sides: tuple[Side, ...], names: dict[int, str]) -> list[object]:
    a, b = sides
    line_ups = [guard_formula(" + ".join(map(names.__getitem__, side.players))) for side in sides]
    winner = "draw" if a.place == b.place else line_ups[a.place > b.place]
    scores_say_so = a.score is not None and places_from_scores([a.score, b.score or 0]) == [a.place, b.place]
    return [*line_ups, a.score, b.score, "" if scores_say_so else winner]


def _written_time(at: datetime) -> str:
    """As a spreadsheet reads it. Only the hour that comes twice when the clocks go back needs its offset."""
    local = at.astimezone(timezone.get_default_timezone()).replace(microsecond=0)
    if local.fold:
        return local.isoformat(" ")
    return local.date().isoformat() if local.time() == time.min else local.replace(tzinfo=None).isoformat(" ")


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
    options |= rules.scoring.options()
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
            sides=tuple(side._replace(players=tuple(map(position.__getitem__, side.players))) for side in row.sides),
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


def archived_tournament(competition: Competition, position: Mapping[int, int]) -> archive.Tournament:
    """`position` gives each player's place in the export's list."""
    history = in_order(competition).exclude(status=Event.Status.REMOVED).values_list("pk", flat=True)
    events = {pk: index for index, pk in enumerate(history)}
    field = competition.entrants.order_by("seed").values_list("player", "group")
    fixtures = sorted(competition.fixtures.all(), key=lambda each: events[each.event_id])
    rulings = competition.rulings.order_by("at", "pk")
    return archive.Tournament(
        [archive.Entrant(position[player], group) for player, group in field],
        [
            archive.Fixture(events[each.event_id], each.round, each.node, each.starts_at, each.round_starts_at)
            for each in fixtures
        ],
        [
            archive.Ruling(position[each.player_id], cast(Any, each.kind), each.at, each.number, each.reason)
            for each in rulings
        ],
        [
            archive.Booking(each.node, each.starts_at, each.round_starts_at)
            for each in competition.bookings.order_by("node")
        ],
        competition.final_places.filter(counts_forfeit_scores=True).exists(),
    )
