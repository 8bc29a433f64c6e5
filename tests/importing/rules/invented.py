"""Seeded sheets in many layouts and languages, with noise columns, whose right results are known."""

import csv
import io
from datetime import UTC, datetime, timedelta
from random import Random
from typing import NamedTuple

NAMES = ["Ada", "Bo", "Chris", "Dara", "Emil", "Femi", "Gus", "Hana", "Iñaki", "Jürgen", "Kasia", "Léa", "Mo", "Nils"]


class Words(NamedTuple):
    date: str
    player: str
    score: str
    winner: str
    loser: str
    opponent: str
    result: str
    won_lost: str
    set: str
    place: str
    match: str
    sides: str


LANGUAGES = [
    Words(*line.split(","))
    for line in [
        "Date,Player,Score,Winner,Loser,Opponent,W/L,W L,Set,Place,Game,Home Away",
        "timestamp,p,goals,winner,loser,opp,outcome,win loss,game,pos,game_id,red blue",
        "Datum,Spieler,Tore,Sieger,Verlierer,Gegner,Ausgang,S N,Satz,Platz,Partie,Heim Gast",
        "Datum,Speler,Doelpunten,Winnaar,Verliezer,Tegenstander,Uitslag,W V,Set,Plaats,Potje,Rood Blauw",
        "Jour,Joueur,Buts,Gagnant,Perdant,Adversaire,Issue,V D,Manche,Rang,Partie,Domicile Extérieur",
        "Fecha,Jugador,Goles,Ganador,Perdedor,Rival,Final,G P,Manga,Puesto,Partida,Local Visitante",
        "Data,Gracz,Bramki,Zwycięzca,Przegrany,Przeciwnik,Rezultat,wygrana porażka,Set,Miejsce,Mecz,Gospodarz Gość",
        "Nap,Játékos,Gólok,Győztes,Vesztes,Ellenfél,Eredmény,nyert kikapott,Szett,Helyezés,Meccs,Hazai Vendég",
        "When,Kart,Pts,Champ,Chump,Foe,How,yay nay,Leg,Spot,Heat,North South",
        "Дата,Игрок,Голы,Победитель,Проигравший,Соперник,Итог,победа поражение,Сет,Место,Игра,Хозяева Гости",
    ]
]


class Invention:
    """`data` is the file, and `truth` has each match's sides in finishing order."""

    def __init__(self, seed):
        self.random = random = Random(seed)
        self.words = random.choice(LANGUAGES)
        self.has_header = random.random() < 0.85
        self.count = random.choice([12, 25, 60])
        self.people = NAMES[: random.randint(6, len(NAMES))]
        self.layout = random.choice([self.duel] * 4 + [self.winner_first, self.own_results, self.sets] * 2 + self.many)
        self.columns, self.rows_of_matches = [], range(self.count)
        self.layout()
        self._add_noise()
        titles, *rows = zip(*([title, *cells] for title, cells in self.columns), strict=True)
        writer = csv.writer(text := io.StringIO(), delimiter=random.choice(",;\t"))
        writer.writerows([titles] * self.has_header + rows)
        self.data = text.getvalue().encode()

    @property
    def many(self):
        return [self.ranking, self.column_each, self.row_each, self.entrants]

    def duel(self):
        random, words = self.random, self.words
        if self.has_header and random.random() < 0.15:
            self.people = [str(number) for number in range(random.choice([1, 21]), 33, 2)]
        a, b, a_won = self._meet(size := random.choice([1, 1, 2]))
        marks = random.choice([words.sides.split(), ["A", "B"], ["1", "2"]])
        style = random.choice(["{0} {1}", "{1} {0}", "{1}_{0}"])
        names = [
            [
                (style.format(words.player, mark) + f" {n + 1}" * (size > 1), [each[n] for each in side])
                for n in range(size)
            ]
            for mark, side in zip(marks, (a, b), strict=True)
        ]
        pairs = [self._score(won) for won in a_won]
        scores = [[(style.format(words.score, mark), [each[n] for each in pairs])] for n, mark in enumerate(marks)]
        line = [(words.score, [f"{x}-{y}" for x, y in pairs])]
        winner = [(words.winner, [" & ".join(match[0]) for match in self.truth])]
        coded = [(words.winner, [marks[not won] for won in a_won])]
        arrangements = [
            [*names, *scores],
            [names[0], scores[0], names[1], scores[1]],
            [names[0], *scores, names[1]],
            [names[0], line, names[1]],
            [*names, line],
            [*names, winner],
            [*names, *scores, winner],
        ]
        arrangements += [[*names, *scores[::-1]], [*names, coded]] * self.has_header
        self.columns = [column for group in random.choice(arrangements) for column in group]

    def winner_first(self):
        self._meet(size := self.random.choice([1, 2]))
        for place, title in enumerate((self.words.winner, self.words.loser)):
            self.columns += [(title + f" {n + 1}" * (size > 1), [m[place][n] for m in self.truth]) for n in range(size)]
        if self.random.random() < 0.5:
            self.columns.append((self.words.score, ["{}:{}".format(*self._score(True)) for _ in self.truth]))

    def own_results(self):
        a, b, a_won = self._meet(1)
        words, winner_first = self.words, self.random.random() < 0.5
        self.columns = [
            (words.player, [each[0] for each in a]),
            (words.opponent, [each[0] for each in b]),
            (words.result, [words.won_lost.split()[not won] for won in a_won]),
            (words.score, ["{}-{}".format(*self._score(won or winner_first)) for won in a_won]),
        ][: self.random.choice([3, 4, 4])]

    def sets(self):
        a, b, a_won = self._meet(1)
        ways = [[True, True], [True, False, True], [False, True, True]]
        sets = [[self._score(won == each) for each in self.random.choice(ways)] + [("", "")] for won in a_won]
        self.columns = [(f"{self.words.player} {n}", [each[0] for each in side]) for n, side in ((1, a), (2, b))]
        in_one_cell = self.random.random() < 0.5
        for n in range(3):
            title = f"{self.words.set} {n + 1}"
            if in_one_cell:
                self.columns.append((title, ["{}-{}".format(*each[n]).strip("-") for each in sets]))
            else:
                self.columns += [(f"{title} {mark}", [each[n][i] for each in sets]) for i, mark in enumerate("AB")]

    def ranking(self):
        orders = self._race()
        self.columns = [(f"{self.words.place} {n + 1}", [[*each, *[""] * 5][n] for each in orders]) for n in range(5)]

    def column_each(self):
        self.has_header, scores = True, self._points()
        self.columns = [(name, [each.get(name, "") for each in scores]) for name in self.people]

    def entrants(self):
        seats = [[*each.items(), *[("", "")] * 5] for each in self._points()]
        for n in range(5):
            titles = f"{self.words.player} {n + 1}", f"{self.words.score} {n + 1}"
            self.columns += [(title, [each[n][i] for each in seats]) for i, title in enumerate(titles)]

    def row_each(self):
        rows = [(n, *each) for n, scores in enumerate(self._points()) for each in scores.items()]
        self.rows_of_matches, names, scores = zip(*rows, strict=True)
        places = [self.truth[n].index((name,)) + 1 for n, name, _score in rows]
        results = [(self.words.score, scores), (self.words.place, places)]
        self.columns = [(self.words.match, [n + 1 for n in self.rows_of_matches]), (self.words.player, names)]
        self.columns += self.random.choice([results, results[:1], results[1:]])

    def _meet(self, size):
        drawn = [self.random.sample(self.people, 2 * size) for _ in range(self.count)]
        a, b = [tuple(each[:size]) for each in drawn], [tuple(each[size:]) for each in drawn]
        a_won = [True, False, *(self.random.random() < 0.5 for _ in drawn[2:])]
        self.truth = [[x, y] if won else [y, x] for x, y, won in zip(a, b, a_won, strict=True)]
        return a, b, a_won

    def _score(self, a_won):
        return (10, self.random.randrange(9))[:: 1 if a_won else -1]

    def _race(self):
        orders = [self.random.sample(self.people, self.random.randint(3, 5)) for _ in range(self.count)]
        self.truth = [[(name,) for name in each] for each in orders]
        return orders

    def _points(self):
        """Each match's scores, in the order in which the players sat."""
        ranked = [
            zip(each, sorted(self.random.sample(range(99), 5), reverse=True), strict=False) for each in self._race()
        ]
        return [dict(sorted(each, key=lambda _: self.random.random())) for each in ranked]

    def _add_noise(self):
        random, rows = self.random, self.rows_of_matches
        start, pattern = (
            datetime(2024, 3, 13, 12, tzinfo=UTC),
            random.choice(["%Y-%m-%d", "%d.%m.%Y", "%Y-%m-%dT%H:%M:%S"]),
        )
        before = [
            [(self.words.date, [(start + timedelta(hours=7 * n)).strftime(pattern) for n in rows])],
            [(random.choice(["id", "#", "Nr", "Lp"]), range(1, len(rows) + 1))],
            [(random.choice(["Round", "Kolejka"]), [n // 4 + 1 for n in rows])],
        ]
        after = [
            [(random.choice(["Comment", "Megjegyzés"]), [random.choice(["", "", "close one", "rain"]) for _ in rows])],
            [(random.choice(["Table", "Helyszín"]), [Random(n).choice(["Kitchen", "Cellar", "Roof"]) for n in rows])],
            [
                (f"{title} {n}", [random.randint(900, 1500) for _ in rows])
                for title in [random.choice(["Elo", "Erő"])]
                for n in (1, 2)
            ],
        ]
        for groups, at_the_end in ((before, False), (after, True)):
            for group in groups:
                if random.random() < 0.45:
                    self.columns = self.columns + group if at_the_end else group + self.columns
