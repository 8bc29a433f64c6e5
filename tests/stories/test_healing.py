"""Whatever is done to the past, the stories are those that reading it afresh would give."""

from contextlib import suppress
from random import Random

import pytest
from django.db import transaction

from league.core.models import Competition, Match, Player
from league.core.services import history
from league.core.services.adjustments import adjust_rating
from league.core.services.locks import locked
from league.core.services.matches import edit_match
from league.core.services.recalculation import catch_up
from league.core.services.rules import change_settings
from league.core.services.seasons import finish_competition
from league.core.services.voids import restore_matches, void_matches
from league.importing.services.undo import dismiss_newcomers, undo_import
from league.merging.services.anonymity import anonymise_player
from league.merging.services.merges import merge_players
from league.stories import rules
from league.stories.models import Award, Bookmark, Chronicle, Week
from league.stories.services import chronicles
from ratings.errors import Refused
from tests.importing import commands
from tests.stories.reading import bring, work
from tests.support.factories import day, play, player, result, season


@pytest.fixture(autouse=True)
def small_scale(monkeypatch):
    monkeypatch.setattr(chronicles, "RESULTS_PER_BOOKMARK", 4)
    monkeypatch.setattr(chronicles, "AWARDS_PER_WRITE", 20)
    monkeypatch.setattr(chronicles, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(rules, "UPSET_CHANCE", 0.48)
    monkeypatch.setattr(rules, "STREAKS", (2, 3))
    monkeypatch.setattr(rules, "MILESTONES_THEN_EVERY", 5)


def stories():
    work()
    return (
        list(Award.objects.order_by("competition", "position", "kind", "player").values_list(*chronicles.AWARD_FIELDS)),
        list(Week.objects.order_by("competition", "monday").values_list("competition", "monday", "summary")),
        list(Chronicle.objects.order_by("competition").values_list("summary")),
    )


def afresh():
    """It leaves what was stored as it is, so that a mistake there is not mended before the next edit."""
    with transaction.atomic():
        for model in Award, Week, Bookmark, Chronicle:
            model.objects.all().delete()
        found = stories()
        transaction.set_rollback(True)
    return found


def edit(random, ladder, league):
    competition = Competition.objects.get(pk=random.choice([ladder, league]).pk)
    text, moment = ">".join(random.sample("ABCD", 2)), day(random.randrange(40))
    matches = list(Match.objects.filter(competition=competition).order_by("pk"))
    match = random.choice(matches)

    def remove():
        with locked(competition) as current:
            history.remove(current, [match.pk], "Undone")

    actions = [
        lambda: play(competition, text, at=moment),
        lambda: play(competition, text),
        lambda: bring(competition, [text] * 3, random.randrange(40)),
        lambda: edit_match(match, result(competition, text, at=random.choice([moment, match.at])), None, "Typo"),
        lambda: (restore_matches if match.is_void else void_matches)(competition, [match.pk], None, "Mistake"),
        lambda: (void_matches(competition, [match.pk], None, "Mistake"), play(competition, text, at=match.at)),
        lambda: adjust_rating(ladder, player("A"), 40, "Bonus", None, moment),
        lambda: change_settings(ladder, {"k": random.randint(10, 60)}, None),
        remove,
    ]
    with suppress(Refused):
        random.choice(actions)()


@pytest.mark.parametrize("seed", range(2))
def test_random_edits_give_the_same_stories_as_reading_afresh(seed):
    random, ladder = Random(seed), season()
    league = season("league", system="championship", counts_for="ladder")
    for competition in ladder, league:
        bring(competition, [">".join(random.sample("ABCD", 2)) for _ in range(24)], per_day=1)
        bring(competition, ["X>B", "Y>C"], first_day=2)
    work()
    for step in range(10):
        for _ in range(random.randint(1, 2)):
            edit(random, ladder, league)
        if step == 7:
            merge_players(player("X"), player("A"), None)
        assert stories() == afresh()
    for competition in league, ladder:
        finish_competition(competition, None)
    work()
    merge_players(player("Y"), player("Z"), None)
    assert stories() == afresh()
    assert {"upset", "streak", "milestone", "champion"} <= set(Award.objects.values_list("kind", flat=True))


@pytest.mark.parametrize("options", [{}, {"system": "championship"}])
def test_a_new_result_or_a_recent_correction_reads_only_the_latest_matches(options, monkeypatch):
    competition = season(**options)
    bring(competition, ["A>B", "B>C", "C>A"] * 40, per_day=1)
    work()
    seen, read = [], rules.Story.read
    monkeypatch.setattr(rules.Story, "read", lambda *args, **kwargs: seen.append(1) or read(*args, **kwargs))
    match = play(competition, "A>B")
    work()
    edit_match(match, result(competition, "B>A"), None, "Typo")
    work()
    work()
    assert len(seen) == 2


def test_an_award_keeps_neither_an_erased_name_nor_the_players_of_an_undone_import(client):
    rows = (f"2024-01-0{number},{name},Bo,3,0" for number in range(1, 6) for name in ("Zelda", "Yan"))
    commands.bring(commands.sheet(*rows), "--create", "--set", "visibility=public")
    work()
    assert "Zelda" in client.get("/competitions/club/stories/").text
    anonymise_player(player("Zelda"), None)
    for page in "stories", "recap", "weeks/2024-01-01":
        assert "Zelda" not in client.get(f"/competitions/club/{page}/").text
    undo_import(commands.named().imports.get(), None)
    catch_up(commands.named())
    dismiss_newcomers()
    assert not Player.objects.filter(name="Yan").exists()
    assert stories()[:2] == ([], [])
