"""A competition as a file, a piece at a time and all from one revision.

CSV holds the results alone. JSON holds everything, so that importing it gives the same competition.
"""

import csv
import io
import sys
from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, time
from itertools import islice
from string import ascii_lowercase
from typing import Any, cast

import msgspec
from django.contrib.auth.models import AnonymousUser
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from league.core import hooks
from league.core.models import Competition, Event, Match, Player, StartingRating
from league.core.queries.competitions import former_ids, offered_outcomes
from league.core.queries.history import event_positions, in_order
from league.core.queries.links import NO_SOURCES, Sources, shown_sources
from league.core.queries.permissions import takes_part
from league.core.queries.states import starting_ratings
from league.core.rules.notation import DNF, write_for_file, write_score
from league.core.rules.results import is_double_forfeit
from league.core.rules.ruleset import Ruleset
from league.core.rules.scores import has_scores, match_details
from league.core.rules.sports import Scoring
from league.importing.queries.chances import COLUMN, Expectations
from league.importing.rules import archive
from league.importing.rules.sheets.line_ups import DOUBTFUL_SEPARATORS
from league.infra.db.reads import CHUNK_SIZE, snapshot
from league.infra.text import guard_formula
from league.reporting.models import Report
from league.reporting.queries.inbox import contested
from league.reporting.queries.reports import cases
from league.tournaments.models import PlayOff, Ruling
from ratings.events import Side

CSV_COLUMNS = ("played_at", "side_a", "side_b", "score_a", "score_b", "winner", "outcome")
LETTERS = [first + second for first in ("", "a") for second in ascii_lowercase]


def exported_history(competition: Competition, sources: Sources = NO_SOURCES) -> QuerySet[Event]:
    events = in_order(competition).exclude(status=Event.Status.REMOVED)
    hidden = competition.linked_counts.keys() - sources.keys()
    return events.exclude(source__in=hidden) if hidden else events


def exported_sources(ladder: Competition, visible: QuerySet[Competition]) -> Sources:
    """A file gets passed on, so a public ladder's holds no private match, whoever asks for it."""
    return shown_sources(ladder, visible.filter(visibility=ladder.visibility) if ladder.is_public else visible)


def exported_entrants(competition: Competition) -> QuerySet[Player]:
    theirs = {"competition": competition, "player": OuterRef("pk")}
    entered = (
        takes_part(**theirs) | Exists(StartingRating.objects.filter(**theirs)) | Exists(Ruling.objects.filter(**theirs))
    )
    return Player.objects.filter(entered).select_related("alias_of").order_by("pk")


def csv_export(competition: Competition, left_out: list[str] | None = None, chances: bool = False) -> Iterator[str]:
    """Final matches. By the end, `left_out` has been told of everything else that ratings depend on."""
    with snapshot():
        competition.refresh_from_db()
        names = {player.pk: (player.alias_of or player).name for player in exported_entrants(competition)}
        outcomes = {outcome.id: guard_formula(outcome.name) for outcome in competition.next_rules.outcomes}
        columns = ("pk", "kind", "status", "at", "sides", "outcome", "statistics")
        events = exported_history(competition).values_list(*columns).iterator(CHUNK_SIZE)
        lacking = dict.fromkeys(_beyond_matches(competition))
        scoring, extra = competition.next_rules.scoring, _extra_columns(competition)
        expectations = Expectations(competition) if chances else None
        # Without the byte order mark, Excel garbles every name that is not ASCII.
        yield f"\N{BYTE ORDER MARK}{','.join((*CSV_COLUMNS, *extra, *[COLUMN] * chances))}\r\n"
        while chunk := list(islice(events, CHUNK_SIZE)):
            writer = csv.writer(text := io.StringIO())
            expected = expectations.cells([row[0] for row in chunk]) if expectations else {}
            for pk, kind, status, at, sides, outcome, statistics in chunk:
                if unfit := _unfit_for_csv(kind, status, sides):
                    lacking[unfit] = None
                    continue
                cells = [_written_time(at), *_result_cells(sides, names, scoring), outcomes[outcome]]
                cells += map(_extra_cells(sides, names, scoring).get, extra) if extra else ()
                writer.writerow([*cells, expected.get(pk)] if chances else cells)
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
    if competition.is_tournament:
        yield _("the format, the draw and any deductions, withdrawals or lots")
    elif not competition.is_rated:
        yield _("the format, and whatever else decides the places")
    elif not rules.is_same_kind(usual) or rules.engine != usual.engine:
        yield _("the rating settings")
    if any(rules.multipliers[each.id] != (0 if each.name == _("Forfeit") else 1) for each in rules.outcomes):
        yield _("what each outcome is worth")
    if rules.scoring != usual.scoring:
        yield _("the sport's settings")
    if any(competition.linked_counts.values()):
        yield _("the matches of other competitions that count for it")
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
    return _("double forfeits") if is_double_forfeit(sides) else ""


def _extra_columns(competition: Competition) -> list[str]:
    """The columns that follow the usual ones, if any match needs them."""
    final = competition.events.filter(kind=Event.Kind.MATCH, status=Event.Status.FINAL)
    # Only a side's details hold a true or a false, so this finds them without decoding every match.
    detailed = final.filter(Q(sides__contains="true") | Q(sides__contains="false"))
    columns = ["score", "neutral"] if detailed.exists() else []
    if competition.next_rules.engine.most_sides > 2:
        last = final.aggregate(last=Max("participants__side", default=0))["last"]
        further = [f"{name}_{letter}" for letter in LETTERS[2 : last + 1] for name in ("side", "score", "place")]
        columns += ["place_a", "place_b", *further] if further else []
    return columns


def _result_cells(sides: tuple[Side, ...], names: dict[int, str], scoring: Scoring) -> list[object]:
    a, b = sides[:2]
    line_ups = [_line_up(a, names), _line_up(b, names)]
    winner = "draw" if a.place == b.place else line_ups[a.place > b.place]
    first, second = a.score or 0, b.score or 0
    scores_say_so = a.score is not None and (a.place, b.place) == (1 + (first < second), 1 + (first > second))
    # A file does not say that the lowest score wins, so it names every winner.
    is_plain = len(sides) > 2 or (scores_say_so and not scoring.lowest_wins)
    return [*line_ups, _score(a, sides, scoring), _score(b, sides, scoring), "" if is_plain else winner]


def _extra_cells(sides: tuple[Side, ...], names: dict[int, str], scoring: Scoring) -> dict[str, object]:
    cells: dict[str, object] = {"neutral": "TRUE" if match_details(sides).get("neutral") else ""}
    if len(sides) == 2:
        return cells | {"score": write_for_file(sides)}
    for letter, side in zip(LETTERS, sides, strict=False):
        own = {"side": _line_up(side, names), "score": _score(side, sides, scoring), "place": side.place}
        cells |= {f"{name}_{letter}": value for name, value in own.items()}
    return cells


def _line_up(side: Side, names: dict[int, str]) -> str:
    return guard_formula(" + ".join(map(names.__getitem__, side.players)))


def _score(side: Side, sides: tuple[Side, ...], scoring: Scoring) -> object:
    if side.score is None and has_scores(sides):
        return DNF
    return write_score(side.score, scoring).replace("−", "-") if scoring.times else side.score


def _written_time(at: datetime) -> str:
    """As a spreadsheet reads it. Only the hour that comes twice when the clocks go back needs its offset."""
    local = at.astimezone(timezone.get_default_timezone()).replace(microsecond=0)
    if local.fold:
        return local.isoformat(" ")
    return local.date().isoformat() if local.time() == time.min else local.replace(tzinfo=None).isoformat(" ")


def json_export(competition: Competition, sources: Sources = NO_SOURCES) -> Iterator[str]:
    """The matches of `sources` are written as a ladder's own, so that the file alone gives the same ratings."""
    with snapshot():
        competition.refresh_from_db()
        rated_as = former_ids(competition)
        players = sorted(exported_entrants(competition), key=lambda each: rated_as.get(each.pk, each.pk))
        yield msgspec.json.format(msgspec.json.encode(_heading(competition, players)).decode()).removesuffix("]\n}")
        events = (msgspec.json.encode(each).decode() for each in _events(competition, players, sources))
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
        tournament=archived_tournament(competition, position) if competition.is_tournament else None,
        extras=dict(ChainMap(*hooks.export_extras(competition, position))) or msgspec.UNSET,
        stages=_stages(competition) or msgspec.UNSET,
        counts_for_a_ladder=bool(competition.counts_for_id) or msgspec.UNSET,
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


def _events(competition: Competition, players: list[Player], sources: Sources) -> Iterator[archive.Event]:
    position = {player.pk: index for index, player in enumerate(players)}
    outcomes = {outcome.id: index for index, outcome in enumerate(competition.next_rules.outcomes)}
    reversed_positions = {}
    reports = _open_reports(competition)
    columns = ("id", "at", "day", "sides", "kind", "status", "outcome", "statistics", "amount", "reason", "reverses")
    rows = exported_history(competition, sources).values_list(*columns, named=True)
    for index, row in enumerate(rows.iterator(CHUNK_SIZE)):
        if row.status == Event.Status.REVERSED:
            reversed_positions[row.id] = index
        yield archive.Event(
            at=row.at.astimezone(UTC),
            day=date.fromordinal(row.day),
            sides=tuple(side._replace(players=tuple(map(position.__getitem__, side.players))) for side in row.sides),
            # msgspec leaves a default out only if it is the very same object.
            kind="match" if row.kind == Event.Kind.LINK else sys.intern(row.kind),  # type: ignore[arg-type]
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
    events = event_positions(competition)
    field = competition.entrants.order_by("seed").values_list("player", "group")
    fixtures = sorted(competition.fixtures.all(), key=lambda each: events[each.event_id])
    rulings = competition.rulings.order_by("at", "pk")
    return archive.Tournament(
        [archive.Entrant(position[player], group) for player, group in field],
        [
            archive.Fixture(
                events[each.event_id], each.round, each.node, each.starts_at, each.round_starts_at, each.court
            )
            for each in fixtures
        ],
        [
            archive.Ruling(
                position[each.player_id], cast(Any, each.kind), each.at, each.number, each.reason, cast(Any, each.worth)
            )
            for each in rulings
        ],
        [
            archive.Booking(each.node, each.starts_at, each.round_starts_at, each.court)
            for each in competition.bookings.order_by("node")
        ],
        competition.final_places.filter(counts_forfeit_scores=True).exists(),
    )
