"""What a file holds for each competition. Usually that is the whole file, for the one that was asked for."""

from dataclasses import replace

from league.core.models import Competition
from league.core.services.seasons import name_from
from league.importing.queries.imports import corrections_in
from league.importing.rules.games import Game, split_by_game, sport_named
from league.importing.rules.pgn import is_pgn, read_pgn
from league.importing.rules.report import ALL, NONE, row_numbers
from league.importing.services.contents import Order

LONGEST_NAME = Competition._meta.get_field("name").max_length

Part = tuple[bytes, Order]


def parts_of(data: bytes, order: Order) -> list[Part]:
    if is_pgn(data):
        data, order = _of_chess_games(data, order)
    choices = order.choices
    if not (column := choices.competition_column):
        return [(data, order)]
    corrections = corrections_in(Competition.objects.filter(slug__startswith=f"{order.slug}-")) | choices.corrections
    games = split_by_game(data, column, corrections, encoding=choices.encoding, worksheet=choices.worksheet)
    columns = choices.columns | {"ignore": list(dict.fromkeys([*choices.columns.get("ignore", ()), column]))}
    order = replace(order, choices=replace(choices, columns=columns))
    return [(game.csv, _order_for(game, order)) for game in games]


def _of_chess_games(data: bytes, order: Order) -> Part:
    csv, columns, notes = read_pgn(data, order.choices.encoding)
    # PGN writes a name as "Polgar, Judit", and a side is always one player.
    choices = replace(order.choices, columns=order.choices.columns or columns, split="none", encoding=None)
    return csv, replace(order, choices=choices, defaults={"sport": "chess", "first_side": "white"}, notes=notes)


def _order_for(game: Game, order: Order) -> Order:
    options, rematches = dict(order.options), order.choices.rematches
    defaults = {"name": f"{options.pop('name', name_from(order.slug))}: {game.name}"[:LONGEST_NAME]}
    if sport := sport_named(game.name):
        options.pop("sport", None)
        defaults["sport"] = sport
    if rematches and rematches not in (NONE, ALL):
        rematches = ",".join(map(str, sorted(row_numbers(rematches) & game.rows))) or NONE
    return replace(
        order,
        slug=f"{order.slug}-{game.key}",
        create=True,
        must_be_new=False,
        revision=None,
        options=options,
        defaults=defaults,
        strays=game.strays,
        choices=replace(order.choices, encoding=None, worksheet=None, rematches=rematches),
    )
