"""The words that organisers use, in lower case and without accents."""

import unicodedata


def plain(text: str) -> str:
    """Only the letters and digits of a text, which is how it is looked up here."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _meanings(**spellings: str) -> dict[str, str]:
    return {plain(word): meaning for meaning, words in spellings.items() for word in words.split()}


WHOLE_HEADINGS = _meanings(
    date="date playedat playedon played dateplayed matchdate gamedate dateofmatch dateofgame datetime dateandtime "
    "datum spieldatum fecha data dato datumtijd dataczas paivamaara",
    timestamp="timestamp when day zeitstempel horodateur marcatemporal tijdstempel created createdat submitted",
    time="time starttime start kickoff ko timeplayed matchtime zeit uhrzeit heure hora ora tijd tid",
    year="year jahr annee ano anno jaar",
    month="month monat mois mes mese maand",
    match="match matchid matchno matchnr matchnumber game gameid gameno gamenr gamenumber spiel partie partido "
    "partita wedstrijd partida jogo mecz partia spielnr spielid potje",
    sides="fixture matchup pairing begegnung paarung rencontre encuentro enfrentamiento",
    outcome="outcome outcometype",
    draw="draw drawn isdraw tie tied remis unentschieden",
    result="result results ftr res wl wld winloss won win ergebnis resultat resultado risultato uitslag wynik",
    a_won="didyouwin youwon player1won player1win p1won p1win team1won team1win",
    half_time="ht halftime htscore scoreht halftimescore halftimeresult halbzeit mitemps",
)

ABBREVIATED_HEADINGS = {
    "ft": "score",
    "fulltime": "score",
    "fthg": "homegoals",
    "ftag": "awaygoals",
    "hg": "homegoals",
    "ag": "awaygoals",
    "hgoal": "homegoals",
    "vgoal": "awaygoals",
    "wsets": "winnersets",
    "lsets": "losersets",
    "whowon": "winner",
    "wonby": "winner",
    "wholost": "loser",
    "whodidyouplay": "opponent",
    "whodidyouplayagainst": "opponent",
    "whodidyoubeat": "loser",
    "for": "points",
    "vp": "points",
    "gf": "goals",
    "ga": "goalsagainst",
}

# Other headings are put together from these: "Home team", "Team 1 player 2", "Tore Gast".
HEADING_WORDS = _meanings(
    player="player players p j spieler joueur jugador speler giocatore jogador spelare spiller gracz zawodnik "
    "spielerin joueuse jugadora hrac pelaaja oyuncu jatekos игрок 選手 选手 선수",
    partner="partner teammate attack attacker offense offence defense defence striker goalie keeper front back",
    team="team t side pair pareja paire doppel dupla coppia club lineup mannschaft equipe equipo "
    "equipa squadra ploeg lag hold druzyna",
    name="name names nom nombre naam nome",
    score="score scores goal goals result tore ergebnis but buts goles gol golos marcador punteggio doelpunten mal "
    "wynik gole bramki uitslag resultat resultado skor skore placar puntuacion pontuacao счёт голы "
    "得点 得分 点数 比分 점수",
    sets="sets legs frames satze manches",
    points="points point pts wins games punkte puntos punti punten pontos poang punkty pkt pisteet "
    "poeng pont puan body очки siegpunkte punktzahl",
    set="set game g leg frame satz manche",
    filler="s of the for de del du final ft fulltime total won scored my your",
    home="home host heim domicile local locale thuis casa hemma hjemme gospodarz gospodarze",
    away="away visitor visitors visiting guest gast auswarts exterieur visiteur visiteurs visitante uit ospite "
    "ospiti trasferta fora borta ude gosc goscie",
    challenger="challenger herausforderer",
    opponent="opponent opponents opp opposition against challenged gegner adversaire rival oponente avversario "
    "versus tegenstander przeciwnik adversario motstandare modstander motstander vastustaja ellenfel "
    "souper rakip соперник 相手 对手 상대",
    defender="defender",
    winner="winner winners winning sieger gewinner gagnant gagnants vainqueur ganador ganadores winnaar vincitore "
    "vencedor vinnare vinder vinner winnaars ganadora vainqueurs zwyciezca zwyciezcy wygrany vitez voittaja "
    "victor champion faster fastest vyhral gyoztes kazanan победитель 勝者 胜者 승자",
    loser="loser losers losing looser verlierer perdant perdants perdedor perdedores verliezer perdente forlorare "
    "verliezers perdedora przegrany przegrani taber taper porazeny haviaja defeated vesztes kaybeden "
    "проигравший 敗者 负者 패자",
    white="white weiss blanc blancs blancas wit bianco białe brancas",
    black="black schwarz noir noirs negras zwart nero czarne pretas",
    red="red rot rouge rojo rood rosso",
    blue="blue blau bleu azul blauw blu",
    yellow="yellow gelb jaune",
    green="green grun vert",
    left="left",
    right="right",
    a="a",
    b="b",
)
HEADING_WORDS |= {digit: digit for digit in "123456789"}
HEADING_WORDS |= {"one": "1", "two": "2", "first": "1", "second": "2"}
COLOURS = ("red", "blue", "yellow", "green", "white", "black")

# These only add weight to what a column's values show, so they may stand beside any other word.
WON = {"won", "win", "gewonnen", "gewinnt", "sieg", "gagne", "victoire", "gano", "victoria", "wint", "wygrana"}
LOST = {"lost", "lose", "los", "loss", "verloren", "perdu", "perdio", "przegrana"}
PLACE_WORDS = {"place", "placing", "placement", "position", "pos", "rank", "finish", "platz", "platzierung", "rang"}
PLACE_WORDS |= {"plaats", "positie", "puesto", "posicion", "lugar", "miejsce", "posto", "classement", "plats", "plass"}
PLACE_WORDS |= {"plads", "sija", "misto", "helyezes", "место", "位", "last", "runner"}
ORDINALS = {
    word: str(number)
    for number, words in enumerate(
        [
            "first erster premier eerste primero primo primeiro gold pierwszy",
            "second zweiter deuxieme tweede segundo secondo silver drugi",
            "third dritter troisieme derde tercero terzo terceiro bronze trzeci",
            "fourth vierter quatrieme vierde cuarto quarto czwarty",
            "fifth funfter cinquieme vijfde quinto",
            "sixth sechster sixieme zesde sexto sesto",
            "seventh",
            "eighth",
        ],
        start=1,
    )
    for word in words.split()
}
STROKES = {"strokes", "putts", "schlage"}
ASIDES = {"elo", "rating", "mmr", "wertung", "ranking", "delta", "change", "odds", "seed", "age", "nr", "no", "round"}
ASIDES |= {"runde", "ronde", "ronda", "runda", "week", "season", "duration", "dauer", "minutes", "table", "court"}
ASIDES |= {"note", "notes", "comment", "comments", "kommentar", "commentaire", "comentario", "opmerking", "uwagi"}
ASIDES |= {"venue", "location", "referee", "colour", "color", "farbe", "couleur", "kleur", "kolor", "seat", "count"}
ASIDES |= {"ht", "half", "halftime", "halbzeit", "umpire", "judge", "schiedsrichter", "arbitre", "arbitro", "審判"}

# What a cell can say about who won. A win or a loss is side A's.
WON_OR_LOST = _meanings(
    a="w win won sieg gewonnen victory victoire gagne victoria ganado winst wygrana vittoria vitoria "
    "vinst seier sejr voitto vyhra galibiyet победа vinto vinta gano ganada venceu vann vunnet kazandı 勝 勝ち 胜 승",
    b="l loss lost lose niederlage verloren defeat defaite perdu derrota perdido verlies przegrana porazka sconfitta "
    "forlust nederlag tappio prohra maglubiyet поражение perso persa perdio perdida perdeu tapt kaybetti "
    "負 負け 敗 负 패",
)
RESULTS = WON_OR_LOST | _meanings(
    draw="d t draw drawn drew tie tied remis unentschieden nul empate pareggio gelijk gelijkspel"
)
VERDICTS = RESULTS | _meanings(
    a="a 1 h home homewin sidea teama playera team1 player1 p1",
    b="b 2 away awaywin sideb teamb playerb team2 player2 p2",
    draw="x",
)
SIGNS = dict.fromkeys("✓✔✅+", "won") | dict.fromkeys("✗✘❌", "lost")

# Where a sheet is kept from one side, whether that side's score would be written first or second.
SEATS = _meanings(a="w h", b="b a") | {
    word: "ab"[meaning in ("black", "away")]
    for word, meaning in HEADING_WORDS.items()
    if meaning in ("white", "black", "home", "away")
}

# Won, lost and drawn in other languages. The same letter means different things, so each set is taken as a whole.
INITIALS = [
    _meanings(a=won, b=lost, draw=drawn)
    for won, lost, drawn in [
        ("s", "n", "u r"),
        ("v", "d", "n e"),
        ("g", "p", "n e"),
        ("w", "v", "g"),
        ("v", "s p f", "n o"),
        ("w z", "p", "r"),
        ("g", "m", "b"),
        ("в", "п", "н"),
    ]
]
# As in the headings G1, G2, P1, P2 for ganadores and perdedores.
WINNER_AND_LOSER = [("w", "l"), ("g", "p"), ("s", "v"), ("w", "v"), ("v", "p")]
DID_NOT_FINISH = {"dnf", "dq", "dsq", "ret", "retired", "out"}

YES = {"tak", "yes", "y", "true", "1", "ja", "oui", "si", "wahr", "vrai"}
NO = {"nie", "no", "n", "false", "0", "nein", "nee", "non", "falsch", "faux"}

NOT_PLAYED = {"p", "pp", "ppd", "postponed", "cancelled", "canceled", "notplayed", "unplayed"}
NOT_PLAYED |= {"abandoned", "abd", "off", "calledoff", "verlegt", "abgesagt", "reporte", "aplazado", "rinviata"}
NO_RESULT_YET = {"", "na", "nan", "null", "none", "tbd", "tba", "tbc", "v", "vs", "pending", "scheduled", "bye"}
NO_RESULT_YET |= NOT_PLAYED

BYES = {"bye", "freilos", "spielfrei", "exempt", "descansa"}

# Outcomes in which nobody played, so that they say nothing about anyone's strength.
FORFEITS = {"forfeit", "forfeited", "forfeiture", "ff", "walkover", "wo", "default", "defaulted", "noshow", "bye"}
FORFEITS |= {"awarded", "forfait", "kampflos", "nichtangetreten", "incomparecencia"}

# What settles a level score. The short ones count only as words of their own.
DECIDERS = {"pen", "pens", "pk", "pks", "pso", "so", "tb", "mtb", "stb", "ctb", "et", "aet", "ot", "ie", "nv", "tab"}
DECIDER_STEMS = {"penal", "shootout", "tiebreak", "decid", "extratime", "overtime", "suddendeath", "goldengoal"}
DECIDER_STEMS |= {"elfmeter", "verlangerung", "entscheidung", "tirsaubut", "prolongation", "prorroga", "desempate"}
DECIDER_STEMS |= {"rigori", "supplementari", "spareggio", "strafschop", "verlenging", "straffar", "armageddon"}
DECIDER_STEMS |= {"karne", "dogrywka"}
# Those that settle it by more play, and not by penalties.
EXTRA_TIME = {"et", "aet", "ot", "nv", "extratime", "overtime", "verlangerung", "prolongation", "prorroga", "dogrywka"}
EXTRA_TIME |= {"supplementari", "verlenging", "suddendeath", "goldengoal"}

# What standings count.
TALLIES = {"rank", "pos", "position", "place", "played", "pld", "gp", "mp", "w", "l", "won", "wins", "lost", "losses"}
TALLIES |= {"pts", "points", "elo", "rating", "platz", "rang", "siege", "punkte", "victoires", "puntos", "pj"}

TOTALS = ("total", "totals", "subtotal", "grand total", "sum", "average", "summe", "gesamt", "totaal", "totale")

MONTHS = {
    word: number
    for number, words in enumerate(
        [
            "jan january januar janv janvier ene enero januari gen gennaio janeiro",
            "feb february februar fev fevr fevrier febrero februari febbraio fevereiro",
            "mar march marz mrz mars marzo mrt maart marco",
            "apr april avr avril abr abril aprile",
            "may mai mayo mei mag maggio maio maj",
            "jun june juni juin junio giu giugno junho",
            "jul july juli juil juillet julio lug luglio julho",
            "aug august aout ago agosto augustus augusti",
            "sep sept september septembre septiembre set settembre setembro",
            "oct october okt oktober octobre octubre ott ottobre out outubro",
            "nov november novembre noviembre novembro",
            "dec december dez dezember decembre dic diciembre dicembre dezembro",
        ],
        start=1,
    )
    for word in words.split()
}
