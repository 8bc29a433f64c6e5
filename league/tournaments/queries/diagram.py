"""A bracket with its names and scores, ready to be drawn by `tournaments/diagram.html`."""

from datetime import datetime
from typing import NamedTuple

from django.utils.translation import gettext as _
from rich.cells import cell_len, set_cell_size

from league.core.labels import stock_name
from league.core.queries.courts import court_in_words
from league.core.rules.notation import write_decider, write_score, write_sets
from league.tournaments.queries.games import Game
from league.tournaments.queries.rounds import round_title, source_of, tie_note
from league.tournaments.queries.state import Tournament
from league.tournaments.rules.formats import Drawing, Sizes, Slot, Status, Tie, lay_out

SIZES = Sizes(box_width=216, box_height=56, column_gap=28, row_gap=24, heading_height=50)
LONGEST_NAME = 17


class Place(NamedTuple):
    """One of a tie's two lines."""

    look: str
    text: str
    entrant: int | None = None
    name: str = ""
    seed: int | None = None
    mark: str = ""
    picture_url: str = ""


class Cell(NamedTuple):
    number: int
    x: int
    y: int
    look: str
    note: str
    match: int | None
    starts_at: datetime | None
    court: str
    places: list[Place]


class Title(NamedTuple):
    x: int
    y: int
    text: str
    best_of: int


class Diagram(NamedTuple):
    drawing: Drawing
    titles: list[Title]
    cells: list[Cell]


def diagram_of(tournament: Tournament) -> Diagram:
    drawing = lay_out(tournament.knockout.bracket, SIZES)
    games = {game.node: game for game in tournament.games}
    seeds = {pk: seed for seed, pk in enumerate(tournament.field, 1)}
    cells = []
    for tie, x, y in drawing.boxes:
        game = games.get(tie.node.id)
        places = [_place(tournament, tie, slot, game, seeds) for slot in tie.slots]
        dated = game or tournament.bookings.get(tie.node.id)
        starts_at = dated.starts_at if dated and tie.is_open and (game is None or game.is_scheduled) else None
        cells.append(
            Cell(
                tie.node.number,
                x,
                y,
                tie.status,
                _note(tournament, tie, game),
                game.id if game else None,
                starts_at,
                court_in_words(dated.court, tournament.competition) if dated and starts_at else "",
                places,
            )
        )
    titles = [Title(x, y, round_title(node, tournament), node.best_of) for node, x, y in drawing.headings]
    return Diagram(drawing, titles, cells)


def _place(tournament: Tournament, tie: Tie, slot: Slot, game: Game | None, seeds: dict[int, int]) -> Place:
    if slot.entrant is None:
        return Place("vacant", source_of(slot))
    player = tournament.players[slot.entrant]
    name, won = player.name, tie.winner == slot.entrant
    text = name if cell_len(name) <= LONGEST_NAME else f"{set_cell_size(name, LONGEST_NAME - 1).rstrip()}…"
    sides = game.sides if game and tie.status == Status.DECIDED else ()
    score = next((side.score for side in sides if slot.entrant in side.players), None)
    mark = write_score(score, tournament.ruleset.scoring) or ("✓" if won else "")
    look = "won" if won else "in" if tie.is_open else "lost"
    return Place(look, text, player.pk, name, seeds[player.pk], mark, player.picture_url or "")


def _note(tournament: Tournament, tie: Tie, game: Game | None) -> str:
    if game and tie.status == Status.DECIDED:
        # The score reads as the box does, from the top.
        sides = sorted(game.sides, key=lambda side: tie.slots[0].entrant not in side.players)
        words = write_sets(sides), write_decider(sides), stock_name(tournament.ruleset.unusual_outcome(game.outcome_id))
        return " ".join(filter(None, words))
    if game and tie.status == Status.READY and not game.is_scheduled:
        return _("Unconfirmed")
    return tie_note(tie)
