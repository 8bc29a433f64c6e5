"""Columns are found by their values. A sheet is read right or asked about, and never misread."""

import re

import pytest

from league.importing.rules.sheets import BadRows, Question, parse_answer
from tests.importing.rules.invented import Invention


def finishing_orders(sheet):
    return [
        [tuple(sorted(names)) for _finish, names in sorted(zip(each.finishes, each.line_ups, strict=True))]
        for each in sheet.results
    ]


def answered(question):
    """The options that each of a question's choices stands for."""
    for choice in question.choices:
        yield ({"columns": parse_answer(choice)} if question.option == "map" else {question.option: choice})


def questions_needed(read, data, truth, **given):
    """With the right answers. `None` if no answers give the truth."""
    try:
        return 0 if finishing_orders(read(data, **given)) == truth else None
    except Question as question:
        counts = [
            questions_needed(read, data, truth, **given | each) for each in answered(question) if given | each != given
        ]
        return min((1 + count for count in counts if count is not None), default=None)
    except BadRows:
        return None


def test_invented_sheets_are_read_right_and_most_without_a_question(read):
    counts = {}
    for seed in range(100):
        sheet = Invention(seed)
        counts[seed] = questions_needed(
            read, sheet.data, [[tuple(sorted(side)) for side in each] for each in sheet.truth]
        )
    assert [seed for seed, count in counts.items() if count not in (0, 1)] == []
    assert sum(counts.values()) < 35


MATCHES = [
    ("Ada", "Bo", "Cy", "Di", 10, 4),
    ("Bo", "Di", "Ada", "Cy", 0, 10),
    ("Cy", "Ada", "Di", "Bo", 10, 8),
    ("Di", "Cy", "Bo", "Ada", 6, 10),
    ("Ada", "Di", "Bo", "Cy", 3, 10),
    ("Bo", "Cy", "Di", "Ada", 10, 7),
    ("Cy", "Bo", "Ada", "Di", 10, 1),
    ("Di", "Ada", "Cy", "Bo", 9, 10),
]


def sheet_of(header, row):
    """In `row`, a and b play, with the partners c and d. The winners are w and v, and the losers l and k."""
    lines, truth = [header] * bool(header), []
    for n, (a, b, c, d, x, y) in enumerate(MATCHES):
        won, lost = ((a, c), (b, d)) if x > y else ((b, d), (a, c))
        cells = {"a": a, "b": b, "c": c, "d": d, "x": x, "y": y, "high": max(x, y), "low": min(x, y), "n": n + 1}
        cells |= dict(zip("wvlk", won + lost, strict=True)) | {
            "day": f"2024-03-{13 + n // 3}",
            "elo": 1000 + n * 37 % 90,
        }
        cells |= {
            "x_off": 80 - x * 3 - n,
            "y_off": 80 - y * 3 - n,
            "any": (a, b)[n % 4 > 1],
            "colour": ("White", "Black")[n % 2],
            "venue": "HA"[n % 2],
            "white_first": "0-1" if (x > y) == n % 2 else "1-0",
            "club": "PQRS"[n % 4],
            "club2": "QRSP"[n % 4],
        }
        line = row.format_map(cells)
        lines.append(re.sub(r"<(.*?)\|(.*?)>", r"\1" if x > y else r"\2", line))
        truth.append([tuple(sorted(side[: 1 + ("{c}" in row or "{v}" in row)])) for side in (won, lost)])
    return "\n".join(lines), truth


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Koti,Vieras,Vierasmaalit,Kotimaalit", "{a},{b},{y},{x}"),
        ("b1,b2,r1,r2,red_goals,blue_goals", "{a},{c},{b},{d},{y},{x}"),
        ("GelbVorne,SchwarzVorne,GelbHinten,SchwarzHinten,ToreGelb,ToreSchwarz", "{a},{b},{c},{d},{x},{y}"),
        ("t1p1,t1p2,t2p1,t2p2,t1score,t2score", "{a},{c},{b},{d},{x},{y}"),
        ("WO,WD,LO,LD,Score", "{w},{v},{l},{k},{low}"),
        ("loser_id,winner_id,loser_elo,winner_elo", "{l},{w},{elo},{elo}"),
        ("id,white_name,white_elo,black_name,black_elo,pgn_result", "{n},{a},{elo},{b},1200,<1-0|0-1>"),
        ("Player 1,Character 1,Player 2,Character 2,Stocks 1,Stocks 2", "{a},{club}x,{b},{club2}x,{x},{y}"),
        ("Player 1,Player 2,Breaker,Winner", "{a},{b},{any},{w}"),
        ("Player 1,Player 2,Reported by,Score", "{a},{b},{any},{x}-{y}"),
        ("Us,Them,Who,Ours,Theirs", "{a},{b},{w},{x},{y}"),
        ("Red,Blue,Winning side", "{a},{b},<red|blue>"),
        ("White,Black,Result", "{a},{b},<W|B>"),
        ("r1,r2,b1,b2,winner", "{a},{c},{b},{d},<Red|Blue>"),
        ("red,blue,blue_won", "{a},{b},<false|true>"),
        ("p1,p2,p1_win", "{a},{b},<1|0>"),
        ("p1,p2,score", "{a},{b},<1.0|0.0>"),
        ("Spieler;Gegner;Ergebnis;Sätze", "{a};{b};<S|N>;{high}:{low}"),
        ("Joueur;Adversaire;Résultat", "{a};{b};<V|D>"),
        ("Wie,Tegen wie,Hoe", "{a},{b},<gewonnen|verloren>"),
        ("Player 1,Player 2,Winner,Strokes 1,Strokes 2", "{a},{b},{w},{x_off},{y_off}"),
        ("Player 1,Player 2,Winner,Score 1,Score 2", "{a},{b},{w},{x_off},{y_off}"),
        ("Winner,Runner-up", "{w},{l}"),
        ("p1,p2,g1,g2,g3", "{a},{b},{y}-{x},{x}-{y},{x}-{y}"),
        ("First player,Second player,Winner", "{a},{b},{w}"),
        ("p0,p1,result", "{a},{b},<1|-1>"),
        ("Game,Player,Position,Won", "{n},{a},1,<yes|no>\n{n},{b},2,<no|yes>"),
        ("Game,Attack,Defence,Goals", "{n},{a},{c},{x}\n{n},{b},{d},{y}"),
        ("Start,End,Home,Away,Score", "{day} 12:00,{day} 12:20,{a},{b},{x}-{y}"),
        ("Kto,Z kim,Ile", "{a},{b},{x}:{y}\n{b},{a},{y}:{x}"),
        ("Gra,Osoba,Punkty", "{n},{a},{x}\n{n},{b},{y}"),
        ("Game,Name,Score", "{n},{a},{x}\n{n},{b},{y}\n{n},{c},{x}\n{n},{d},{y}"),
        (
            "Game,Name,Farbe,Sieg",
            "{n},{a},rot,<ja|nein>\n{n},{c},rot,<ja|nein>\n{n},{b},blau,<nein|ja>\n{n},{d},blau,<nein|ja>",
        ),
        ("gold_off,gold_def,silver_off,silver_def,gold,silver", "{a},{c},{b},{d},{x},{y}"),
        ("Giocatore,Avversario,V/P,Punteggio", "{a},{b},<V|P>,{high}-{low}"),
        ("Spelare,Motståndare,Utfall,Resultat", "{a},{b},<V|F>,{high}-{low}"),
        ("Player,Opponent,Result", "{a},{b},<W|L> {high}-{low}"),
        ("Player,Opponent,H/A,Result", "{a},{b},{venue},<Won|Lost> ({x}-{y})"),
        ("Player,Opponent,Colour,Result,W/L", "{a},{b},{colour},{white_first},<W|L>"),
        ("Player,Opponent,Colour,Result", "{a},{b},{colour},<1|0>"),
        ("Player 1,Player 2,Result 2,Result 1", "{a},{b},<L|W>,<W|L>"),
        ("Player,Opponent,+/-,Score", "{a},{b},<+|->,{high}-{low}"),
        ("Player,Opponent,Won,Score", "{a},{b},<✓|✗>,{high}-{low}"),
        ("Player,Opponent,Won,Score", "{a},{b},<✓|>,{high}-{low}"),
        ("Coppia 1,Coppia 2,Risultato", "{a} e {c},{b} e {d},{x}-{y}"),
        ("Team 1;Team 2;Score", "{a}, {c};{b}, {d};{x}-{y}"),
        ("Lost,Won", "{l},{w}"),
        ("WinAtt,WinDef,LosAtt,LosDef", "{w},{v},{l},{k}"),
        ("Stick1,Stick2,G1,G2", "{a},{b},{x},{y}"),
        ("Koti,Vieras,Pöydät K,Pöydät V", "{a},{b},<2½|1½>,<1½|2½>"),
        ("Winner,Loser,Home score,Away score", "{w},{l},{x},{y}"),
        ("Winner,Loser", "{w} [{n}],{l}"),
        ("Match,Team,Player,Goals", "{n},X,{a},{x}\n{n},X,{c},{n}\n{n},Y,{b},{y}\n{n},Y,{d},{n}"),
        ("", "{day},{a},{c},{x},{y},{b},{d}"),
        ("", "{n},{a},{elo},{x},{b},{elo},{y}"),
        ("", "17103{n}0000,{a},{b},{x}:{y}"),
        ("", "{a} vs {b},{x}-{y}"),
        ("", "{day},{a},{c},{b},{d},{x},{y}"),
        ("", "{day},{a},{b},{w}"),
        ("North,South,N,S,Marker", "{a},{b},{x},{y},{d}"),
        ("Kto,П1,П2,П3,Z kim,П1,П2,П3", "{a},{y},{x},{x},{b},{x},{y},{y}"),
        ("SkipRed,StonesRed,SkipYel,StonesYel", "{a},{x},{b},{y}"),
        ("lgk,lst,wgk,wst", "{l},{k},{w},{v}"),
        ("G1,G2,P1,P2,Goles", "{w},{v},{l},{k},{low}"),
        ("勝者前,勝者後,敗者前,敗者後", "{w},{v},{l},{k}"),
        ("選手,相手,勝敗,スコア", "{a},{b},<勝|負>,{high}-{low}"),
        ("Player,Opponent,Won,Score", "{a},{b},<x|>,{high}-{low}"),
        ("Lane1,Lane2,Time1,Time2,Took it", "{a},{b},<1|2>:1{n}.5,<2|1>:0{n}.25,{w}"),
        ("Player 1,Player 2,Strokes 1,Strokes 2", "{a},{b},{x_off},{y_off}"),
        ("A1,A1 goals,A2,A2 goals,B1,B1 goals,B2,B2 goals", "{a},{x},{c},{n},{b},{n},{d},{y}"),
    ],
)
def test_awkward_sheets_are_read_without_a_question(read, header, row):
    assert questions_needed(read, *sheet_of(header, row)) == 0


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{w},{l}"),
        ("", "{day},{l},{w}"),
        ("", "{day},{a},{b},<1.|0.>"),
        ("Player 1,Player 2,Player 3,Player 4,Score", "{a},{c},{b},{d},{x}-{y}"),
        ("Player 1,Player 2,Winner", "{a},{b},<0|1>"),
        ("Yksi,Kaksi,Kuka", "{a},{b},{l}"),
        ("Yksi,Kaksi,Kuka,Tulos", "{a},{b},{w},{high}-{low}"),
        ("Minä,Hän,Miten,Tulos", "{a},{b},<jee|voi>,{high}-{low}"),
        ("Golfer A,Golfer B,Gross A,Gross B", "{a},{b},{x_off},{y_off}"),
        ("Thrower A,Thrower B,Left A,Left B", "{a},{b},<0|4{n}>,<6{n}|0>"),
        ("KartA,KartB,PosA,PosB", "{a},{b},<1|2>,<2|1>"),
        ("Away,Home,Score", "{a},{b},{x}-{y}"),
        ("Player 1,Player 2,Score,Who", "{a},{b},{high}-{low},{l}"),
        ("Pos 1,Pos 2,Pos 3,Pos 4,Score", "{a},{c},{b},{d},{x}-{y}"),
        ("Player,Opponent,Colour,Result", "{a},{b},{colour},{white_first}"),
        ("Player,Opponent,H/A,Score", "{a},{b},{venue},{x}-{y}"),
        ("team0,team1,winner", "{a},{b},<0|1>"),
        ("Player 1,Player 2,Ally,Foe,Score", "{a},{b},{c},{d},{x}-{y}"),
        ("Un,Deux,Trois,Quatre,Combien", "{a},{club}x,{b},{club2}x,{x}-{y}"),
    ],
)
def test_a_sheet_that_could_have_other_winners_takes_one_question(read, header, row):
    assert questions_needed(read, *sheet_of(header, row)) == 1


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Champ,Runner-up,Third,Fourth", "{0},{1},{2},{3}"),
        ("Last,3rd,2nd,Winner", "{3},{2},{1},{0}"),
        ("2nd,1st,Last,3rd", "{1},{0},{3},{2}"),
        ("Winner,Runner-up,Third", "{0},{1},{2}"),
        ("1,2,3", "{0},{1},{2}"),
    ],
)
def test_a_heading_without_a_number_has_the_place_that_the_others_leave_it(read, header, row):
    lines = [f"2024-03-13,{row.format(*each)}" for each in MATCHES]
    truth = [[(name,) for name in each[: row.count("{")]] for each in MATCHES]
    assert questions_needed(read, "\n".join([f"Date,{header}", *lines]), truth) == 0


def test_a_second_table_is_found_in_a_language_that_is_not_known(read):
    singles, truth = sheet_of("Pvm,Koti,Vieras,Tulos", "{day},{a},{b},{x}-{y}")
    doubles, more = sheet_of("Pvm,Koti 1,Koti 2,Vieras 1,Vieras 2,Tulos", "{day},{a},{c},{b},{d},{x}-{y}")
    assert questions_needed(read, f"{singles}\n\nNelinpeli\n{doubles}", truth + more) == 0


def test_initials_that_spell_a_heading_may_head_a_players_column(read):
    rows = [f"2024-03-{13 + n // 2},{('50,20,', ',61,35', '24,,72')[n % 3]}" for n in range(12)]
    sheet = read("\n".join(["Date,JB,MK,TS", *rows]), wins="highest")
    assert [each[0] for each in finishing_orders(sheet)] == [("JB",), ("MK",), ("TS",)] * 4


def test_a_question_shows_a_row_and_what_each_answer_makes_of_it(read):
    with pytest.raises(Question) as asked:
        read("Ada,Bo\nBo,Cy\nCy,Ada")
    assert str(asked.value).splitlines() == [
        "What happened in “Ada, Bo”? If it is none of these, say what each column holds.",
        "Ada beat Bo (“(A)”, “(B)”): --map winner='(A)' --map loser='(B)'",
        "Bo beat Ada (“(B)”, “(A)”): --map winner='(B)' --map loser='(A)'",
    ]


@pytest.mark.parametrize("result", ["{0},{1}", "{0}:{1},", "W,"])
def test_a_clubs_players_on_one_evening_are_not_taken_to_have_played_each_other(read, result):
    rows = [f"2024-03-{13 + n // 3},{'ABC'[n % 3]}da,Guest {n % 5},{result.format(10, n)}" for n in range(9)]
    with pytest.raises(Question, match="Ada beat Guest 0"):
        read("\n".join(["Datum,Wir,Sie,Result,", *rows]))
