import pytest

from league.importing.rules.sheets import BadRows, Question, read_starting_ratings, similar_names
from ratings.errors import Refused


def between(*pairs):
    return "Team 1;Team 2;Score\n" + "".join(f"{a};{b};1-0\n" for a, b in pairs)


def test_a_name_is_spelt_as_known_or_as_first_seen(read):
    sheet = read(between(("zoë", "BO"), ("Ada", " ZOE\u0308 "), ("Zoe", "bo")), known_names=["Bo"])
    assert sheet.names == ["zoë", "Bo", "Ada", "Zoe"]


@pytest.mark.parametrize("separator", ["&", "/", " and "])
def test_a_separator_splits_when_partners_change(told, separator):
    pairs = [("Ada|Bo", "Cy|Di"), ("Ada|Cy", "Bo|Di")]
    assert told(between(*pairs).replace("|", separator)) == ["Ada+Bo 1-0 Cy+Di a", "Ada+Cy 1-0 Bo+Di a"]


@pytest.mark.parametrize("pairs", [[("Brighton & Hove", "Leeds")], [("Ada, Bo", "Cy, Di"), ("Ada, Cy", "Bo, Di")]])
def test_fixed_pairs_and_commas_raise_a_question(read, pairs):
    with pytest.raises(Question, match="--split"):
        read(between(*pairs))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"split": "&"}, ["A", "B", "C", "D"]),
        ({"split": "none"}, ["A & B", "C", "D"]),
        ({"known_names": ["A & B"]}, ["A & B", "C", "D"]),
        ({"teams": True}, ["A & B", "C + D"]),
    ],
)
def test_the_question_can_be_settled(read, given, expected):
    assert read(between(("A & B", "C + D")), **given).names == expected


def test_a_country_with_and_in_its_name_is_one_name(read):
    assert read(between(("Trinidad and Tobago", "Peru"))).names == ["Trinidad and Tobago", "Peru"]


@pytest.mark.parametrize("name", ["Ada + ada", "Ada +", "A\0da", "#REF!", "x" * 101])
def test_an_impossible_side_is_an_error(errors, name):
    assert [error[:2] for error in errors(between((name, "Bo")))] == [(2, "Team 1")]


@pytest.mark.parametrize("name", ["Total Football", "Team 1", "🦊", "007"])
def test_a_name_that_resembles_the_sheets_furniture_is_kept(read, name):
    assert read(between((name, "Bo"))).names == [name, "Bo"]


@pytest.mark.parametrize(
    "pair",
    [
        ("Chris", "Chriso"),
        ("Jose", "José"),
        ("Søren", "Soren"),
        ("Gert Jan", "Gert-Jan"),
        ("Ada Li", "Li Ada"),
        ("Maria", "Maira"),
    ],
)
def test_names_that_may_be_one_person_are_flagged(pair):
    assert similar_names(["Zed", *pair]) == [pair]


@pytest.mark.parametrize("pair", [("Bo", "Jo"), ("Player 11", "Player 12"), ("Anna", "Nina")])
def test_names_that_differ_on_purpose_are_not(pair):
    assert similar_names(pair) == []


def test_only_new_names_are_flagged():
    assert similar_names(["Chris", "José"], known=["Chris", "Chriso", "Jose"]) == [("Jose", "José")]


def test_starting_ratings_are_read_from_a_messy_sheet_too(options):
    data = "Club ratings\n\nRank;Player;Elo\n1;zoë;1200,5\n\n2;'=Bo;900\n".encode("cp1252")
    assert read_starting_ratings(data, options(known_names=["Zoë"])) == [(4, "Zoë", 1200.5), (6, "=Bo", 900)]


def test_bad_starting_ratings_are_listed_together(options):
    with pytest.raises(BadRows) as refusal:
        read_starting_ratings(b"name,rating\nAda,1000\nada,900\nBo,1.200\n,800", options())
    assert [error[:2] for error in refusal.value.errors] == [(3, "name"), (4, "rating"), (5, "name")]


def test_starting_ratings_need_their_two_columns(options):
    with pytest.raises(Refused, match="headed"):
        read_starting_ratings(b"name,age\nAda,36", options())


SINGLES = [("Ada", "Cy"), ("Bo", "Di"), ("Ada", "Di"), ("Bo", "Cy"), ("Emil", "Femi")]


@pytest.mark.parametrize("separator", [" and ", " AND ", " und ", " y ", " - ", " & ", "/"])
@pytest.mark.parametrize("known", [[], ["Ada and Bo"]])
def test_a_fixed_pair_of_players_who_also_play_alone_is_two_players(told, separator, known):
    sheet = between(*SINGLES, ("Ada|Bo", "Cy|Gus")).replace("|", separator)
    assert told(sheet, known_names=known)[-1] == "Ada+Bo 1-0 Cy+Gus a"


@pytest.mark.parametrize(
    ("pair", "answer"),
    [
        (("Gus and Hal", "Ivy and Jo"), "and"),
        (("Ada and Bo", "Cy"), "and"),
        (("Ada och Bo", "Cy och Di"), "och"),
        (("Ada with Bo", "Cy with Di"), "with"),
        (("Ada | Bo", "Cy | Di"), "|"),
    ],
)
def test_what_may_be_a_pair_among_singles_is_asked_about(read, pair, answer):
    sheet = between(*SINGLES, pair)
    with pytest.raises(Question) as asked:
        read(sheet)
    assert list(asked.value.choices) == [answer, "none"]
    assert [len(read(sheet, split=each).results[-1].line_ups[0]) for each in asked.value.choices] == [2, 1]


def test_naming_one_separator_does_not_hide_the_pairs_that_have_another(told):
    sheet = between(*SINGLES, ("Gus & Hal", "Ivy & Jo"), ("Ada and Bo", "Cy and Di"))
    assert told(sheet, split="&")[-2:] == ["Gus+Hal 1-0 Ivy+Jo a", "Ada+Bo 1-0 Cy+Di a"]


def test_a_word_between_names_joins_partners_only_if_the_names_change_places(read):
    def sheet(*sides):
        return "\n".join(["Winner,Loser", *(f"{a},{b}" for a, b in zip(sides[::2], sides[1::2], strict=True))])

    assert len(read(sheet("Jan van Dijk", "Els van Berg", "Jan van Berg", "Els van Dijk")).names) == 4
    pairs = sheet("Jan en Els", "Bo en Cy", "Els en Bo", "Cy en Jan")
    assert read(pairs).names == ["Jan", "Els", "Bo", "Cy"]
    split, whole = ([each.fingerprint for each in read(pairs, split=mark).results] for mark in (None, "none"))
    assert split == whole
