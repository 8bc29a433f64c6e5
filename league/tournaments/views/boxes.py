"""A box league as a club pins it up: each box's table and grid of results in one."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.template.loader import render_to_string

from league.core.models import Player
from league.tournaments.queries.boxes import inactive_in, promoted_from
from league.tournaments.queries.games import Game
from league.tournaments.queries.placings import Placing, Placings
from league.tournaments.queries.state import Tournament
from league.tournaments.queries.tables import record_of
from league.tournaments.rules.formats.boxes import DOWN, UP, moves
from league.tournaments.rules.tables import LeagueSettings, Meeting, cross_table
from league.tournaments.views.table_words import split_in_words

Note = tuple[Player, str, str]


class Box(NamedTuple):
    title: str
    number: str
    entrants: frozenset[int]
    html: str


class Line(NamedTuple):
    row: Placing
    fate: str
    split: str
    cells: list[tuple[Sequence[Meeting] | None, Sequence[Game]]]
    """For each opponent, the results and the fixtures that have none. `None` is the entrant's own column."""


def drawn_boxes(tournament: Tournament, placings: Placings, notes: Sequence[Sequence[Note]]) -> list[Box]:
    competition, groups = tournament.competition, placings.groups
    meetings, fates = cross_table(record_of(tournament), tournament.field), fates_in(tournament, groups)
    waiting: defaultdict[frozenset[int], list[Game]] = defaultdict(list)
    for game in tournament.games:
        if not (tournament.counts(game) or tournament.is_forfeited(game)):
            waiting[frozenset(game.player_ids)].append(game)

    def line(row: Placing, rows: Sequence[Placing]) -> Line:
        own, others = row.player.pk, [each.player.pk for each in rows]
        cells = [(None if pk == own else meetings.get((own, pk), []), waiting[frozenset((own, pk))]) for pk in others]
        split = split_in_words(row.line, tournament.ruleset.scoring)
        return Line(row, fates.get(own, ""), split, list(cells))

    boxes = []
    for rows, footnotes in zip(groups, notes, strict=True):
        entrants = frozenset(row.player.pk for row in rows)
        context: dict[str, Any] = {"competition": competition, "first": rows[0], "notes": footnotes}
        context["lines"] = [line(row, rows) for row in rows]
        context["left"] = sum(len(games) for each in context["lines"] for _met, games in each.cells) // 2
        context["has_results"] = any(row.line.tally.played for row in rows)
        context["splits"] = [each for each in context["lines"] if each.split and context["has_results"]]
        boxes.append(
            Box(rows[0].group_title, rows[0].group, entrants, render_to_string("tournaments/box.html", context))
        )
    return boxes


def fates_in(tournament: Tournament, groups: Sequence[Sequence[Placing]]) -> dict[int, str]:
    """While the period lasts, those who have not played yet still may."""
    tables = [[row.line for row in rows] for rows in groups]
    is_over = tournament.competition.is_finished and not tournament.counts.until
    leavers = {*tournament.withdrawals, *(inactive_in(tournament, tables) if is_over else ())}
    promoted = promoted_from(tournament) if is_over else LeagueSettings.of(tournament.ruleset).promoted
    moving = moves([[row.entrant for row in table] for table in tables], promoted, leavers)
    return {pk: {UP: "up", DOWN: "down"}[step] for pk, step in moving.items()} | dict.fromkeys(leavers, "out")
