"""Lays a card out: a title on the club's colour, above a white panel."""

from league.core.models import Player
from league.core.queries.club import current_club, logo_image
from league.core.rules.colours import Shades, light_shades
from league.core.rules.initials import FILLS, fill_number, initials
from league.pictures.queries import image_of
from league.sharing.canvas import Box, Canvas, drawable
from league.sharing.cards import MOST_LINES, Card, Figures, Line, Scoreboard, Tables
from league.tournaments.queries.close_ups import CloseUp
from league.tournaments.queries.diagram import Cell

PAPER, INK, MUTED, RULE, WIRE = "#ffffff", "#15181e", "#555d6b", "#e2e5ea", "#aab1bc"
MEDALS: dict[int | None, str] = {1: "#f5b324", 2: "#c5ccd6", 3: "#dfa877"}
LEFT, TOP, RIGHT, BOTTOM = 44, 176, 1156, 594
PADDING = 32
MOST_SETS = 7


def draw_card(card: Card) -> bytes:
    club, logo = current_club(), logo_image()
    shades = light_shades(club.colour)
    canvas = Canvas(shades.brand)
    left = LEFT + 4
    if logo:
        canvas.picture(logo, LEFT + 54, 88, 108, 22)
        left += 130
    canvas.text(left, 66, card.title, 60, shades.on_brand, bold=True, room=RIGHT - left)
    taken = canvas.text(RIGHT - 4, 128, club.name, 30, shades.on_brand, bold=True, align="r", room=400)
    canvas.text(left, 128, card.subtitle, 30, shades.on_brand, room=RIGHT - left - taken - 40)
    # The outline keeps the panel apart from a very pale colour.
    canvas.box((LEFT, TOP, RIGHT, BOTTOM), PAPER, 26, RULE)
    match card.body:
        case Tables(groups):
            width = (RIGHT - LEFT) / len(groups)
            for index, (title, lines) in enumerate(groups):
                _table(canvas, shades, title, lines, LEFT + index * width, LEFT + (index + 1) * width)
        case Scoreboard():
            _scoreboard(canvas, shades, card.body)
        case Figures():
            _figures(canvas, shades, card.body)
        case CloseUp():
            _bracket(canvas, shades, card.body)
        case str(words):
            canvas.text((LEFT + RIGHT) / 2, (TOP + BOTTOM) / 2, words, 52, MUTED, align="m", room=1000)
    return canvas.png()


def _table(canvas: Canvas, shades: Shades, title: str, lines: list[Line], left: float, right: float) -> None:
    left, right, top = left + PADDING, right - PADDING, TOP + 10
    if title:
        canvas.text(left, top + 32, title, 28, shades.brand_text, bold=True, room=right - left)
        top += 58
    height = (BOTTOM - 10 - top) / max(len(lines), MOST_LINES - 1)
    size = 32 if title else 40
    for index, line in enumerate(lines):
        y = top + (index + 0.5) * height
        if index or title:
            canvas.line([(left, y - height / 2), (right, y - height / 2)], RULE)
        if medal := MEDALS.get(line.rank):
            canvas.disc(left + 24, y, 48, medal)
        canvas.text(left + 24, y, str(line.rank or "–"), 27, INK if medal else MUTED, bold=True, align="m", room=44)
        start, end = left + 68, right
        if not title:
            _avatar(canvas, line.players[0], start + 29, y, 58)
            start += 76
        if line.figure:
            end -= max(canvas.text(end, y, line.figure, size, INK, bold=True, align="r", room=240), 3 * size) + 24
        if not (title and line.figure):
            end -= canvas.text(end, y, line.note, 28, MUTED, align="r") + 24
        canvas.text(start, y, _names(line.players), size, INK, bold=line.rank == 1, room=end - start)


def _scoreboard(canvas: Canvas, shades: Shades, board: Scoreboard) -> None:
    left, right = LEFT + PADDING, RIGHT - PADDING
    bottom = BOTTOM - (60 if board.footnote else 16)
    height = (bottom - TOP - 16) / 2
    for index, side in enumerate(board.sides):
        y = TOP + 16 + (index + 0.5) * height
        if side.won:
            canvas.box((LEFT + 16, y - height / 2, RIGHT - 16, y + height / 2), shades.brand_soft, 16)
        elif index and not board.sides[0].won:
            canvas.line([(left, y - height / 2), (right, y - height / 2)], RULE)
        ink = MUTED if board.sides[1 - index].won else INK
        if len(side.players) == 1:
            _avatar(canvas, side.players[0], left + 62, y, 112)
        else:
            for player, shift in zip(side.players, (-27, 27), strict=False):
                _avatar(canvas, player, left + 62 + shift, y + shift, 74)
        size = 124 if len(side.figure) < 4 and side.figure[:1].isdigit() else 64
        taken = canvas.text(right - 12, y, side.figure, size, ink, bold=True, align="r", room=300)
        end = right - 12 - (110 if side.sets else taken + 30)
        for each in reversed(side.sets if len(side.sets) <= MOST_SETS else ()):
            canvas.text(end - 34, y, str(each.games), 46, INK if each.won else MUTED, bold=each.won, align="m", room=60)
            end -= 68
        half = (len(side.players) + 1) // 2
        names = [_names(each) for each in (side.players[:half], side.players[half:]) if each]
        size, start = 56 if len(names) == 1 else 42, left + 146
        y -= (len(names) - 1) * 25 + (20 if side.note else 0)
        for number, name in enumerate(names):
            canvas.text(start, y + 50 * number, name, size, ink, bold=side.won, room=end - start - 12)
        canvas.text(start, y + 50 * len(names), side.note, 30, MUTED)
    canvas.text((LEFT + RIGHT) / 2, BOTTOM - 32, board.footnote, 30, MUTED, align="m", room=1000)


def _figures(canvas: Canvas, shades: Shades, body: Figures) -> None:
    left, right, has_chart = LEFT + 48, RIGHT - 48, len(body.ratings) > 1
    if body.player:
        _avatar(canvas, body.player, left + 125, (TOP + BOTTOM) / 2, 250)
        left += 300
    y, width = TOP + 62 if has_chart else (TOP + BOTTOM) / 2 - 48, (right - left) / len(body.figures)
    for index, (label, value) in enumerate(body.figures):
        x = left + (index + 0.5) * width
        canvas.text(x, y, label, 28, MUTED, align="m", room=width - 20)
        canvas.text(x, y + 66, value, 72, INK, bold=True, align="m", room=width - 20)
    if has_chart:
        _chart(canvas, shades, list(body.ratings), (left, TOP + 215, right, BOTTOM - 40))


def _chart(canvas: Canvas, shades: Shades, ratings: list[int], box: Box) -> None:
    left, top, right, bottom = box
    lowest, step = min(ratings), (right - left) / (len(ratings) - 1)
    rise = (bottom - 20 - top) / (max(ratings) - lowest or 1)
    points = [(left + index * step, bottom - 20 - (rating - lowest) * rise) for index, rating in enumerate(ratings)]
    canvas.area([(left, bottom), *points, (right, bottom)], shades.brand_soft)
    canvas.line(points, shades.brand_text, 5)
    canvas.disc(*points[-1], 18, shades.brand_text)


def _bracket(canvas: Canvas, shades: Shades, close_up: CloseUp) -> None:
    gap, top, bottom = 40, TOP + 56, BOTTOM - 12
    width = (RIGHT - LEFT - 2 * PADDING + gap) / len(close_up.rounds) - gap
    for column, round in enumerate(close_up.rounds):
        left = LEFT + PADDING + column * (width + gap)
        canvas.text(left + width / 2, TOP + 34, round.title, 24, shades.brand_text, bold=True, align="m", room=width)
        room = (bottom - top) / len(round.cells)
        for index, cell in enumerate(round.cells):
            y, half = top + (index + 0.5) * room, min(room / 2 - 5, 52)
            if cell and round is not close_up.rounds[-1]:
                onward, bend = y + round.joins * room * (-0.5 if index % 2 else 0.5), left + width + gap / 2
                canvas.line([(left + width, y), (bend, y), (bend, onward), (bend + gap / 2, onward)], WIRE)
            if cell:
                _tie(canvas, shades, cell, (left, y - half, left + width, y + half))


def _tie(canvas: Canvas, shades: Shades, cell: Cell, box: Box) -> None:
    left, top, right, bottom = box
    is_ready, height = cell.look == "ready", (bottom - top) / 2
    canvas.box(box, shades.brand_soft if is_ready else PAPER, 10, shades.brand_text if is_ready else WIRE)
    size = int(height * 0.62)
    for index, place in enumerate(cell.places):
        y, ink, won = top + (index + 0.5) * height, INK if place.look in ("won", "in") else MUTED, place.look == "won"
        taken = canvas.text(right - 14, y, place.mark.strip("✓"), size, ink, bold=won, align="r", room=120)
        canvas.text(left + 14, y, place.name or place.text, size, ink, bold=won, room=right - left - taken - 40)


def _avatar(canvas: Canvas, player: Player, x: float, y: float, size: int) -> None:
    if image := image_of(player):
        canvas.picture(image, x, y, size, size / 2)
    else:
        canvas.disc(x, y, size, FILLS[fill_number(player.name)])
        canvas.text(x, y, initials(drawable(player.name)), int(size * 0.4), PAPER, bold=True, align="m")


def _names(players: list[Player]) -> str:
    return " + ".join(each.name for each in players)
