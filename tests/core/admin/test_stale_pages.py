"""Two tabs on one form: the second save never undoes the first."""

from league.core.admin.pages import page_url
from league.core.models import Match, Player
from league.queues.models import QueueRegion
from league.webhooks.models import Webhook
from tests.queues.cast import queue_for
from tests.support.factories import day, play, player, season
from tests.support.forms import Fields

OUT_OF_DATE = "This page was out of date"


def two_tabs(admin, url):
    return admin.visit(url), admin.visit(url)


def test_renaming_in_an_old_tab_leaves_a_competition_private(admin):
    ladder = season()
    first, second = two_tabs(admin, page_url(ladder, "options"))
    first.press(visibility="private")

    again = second.press(name="Renamed")
    ladder.refresh_from_db()
    assert OUT_OF_DATE in again.text
    assert "Private" in again.text.partition(OUT_OF_DATE)[2][:200]
    assert (ladder.name, ladder.visibility) == ("Ladder", "private")

    assert OUT_OF_DATE not in again.press().text
    ladder.refresh_from_db()
    assert (ladder.name, ladder.visibility) == ("Renamed", "private")


def test_two_changes_to_one_field_are_both_shown(admin):
    ladder = season()
    first, second = two_tabs(admin, page_url(ladder, "options"))
    first.press(name="Theirs")
    again = second.press(name="Mine")
    assert "“Name” has changed to “Theirs”" in again.text
    assert Fields(again.html).values["name"] == ["Mine"]


def test_sending_one_change_twice_is_not_out_of_date(admin):
    form = admin.visit(page_url(season(), "options"))
    form.press(name="Renamed")
    assert "The options have been saved" in form.press(name="Renamed").text


def test_a_second_correction_keeps_the_first(admin):
    match = play(season(uneven_sides=True), "Ada>Bob", (10, 3), day(0))
    player("Cy")
    first, second = two_tabs(admin, page_url(match))
    previewed = second.preview({"side2-score": 4})
    first.preview({"side1-score": 11, "side1-2-name": "Cy"}).press()

    again = previewed.press()
    assert "“Side 1, Score” has changed to “11”. “Side 1, Player” has changed to “Cy”" in again.text
    assert [side.score for side in Match.objects.get().sides] == [11, 3]
    again.press()
    assert [(len(side.players), side.score) for side in Match.objects.get().sides] == [(2, 11), (1, 4)]


def test_a_model_form_keeps_what_was_saved_meanwhile(admin):
    first, second = two_tabs(admin, page_url(player("Ada")))
    first.press(retired="on")
    again = second.press(name="Ada L")
    assert "“Retired” has changed to “ticked”" in again.text
    assert Player.objects.get().name == "Ada"
    again.press()
    assert list(Player.objects.values_list("name", "retired")) == [("Ada L", True)]


def test_an_inline_row_keeps_what_was_saved_meanwhile(admin):
    discipline = season().discipline
    first, second = two_tabs(admin, page_url(discipline))
    first.press(values={"outcome_types-0-multiplier": "2"})
    again = second.press(values={"outcome_types-1-name": "Walkover"})
    assert OUT_OF_DATE in again.text
    again.press()
    assert list(discipline.outcome_types.values_list("name", "multiplier")) == [("Normal", 2), ("Walkover", 1)]


def test_a_row_that_was_deleted_meanwhile_goes_and_the_other_changes_stay(admin):
    queue = queue_for(season(), parts=[QueueRegion(name=name) for name in ("asia", "eu")])
    first, second = two_tabs(admin, page_url(queue))
    first.press(values={"regions-0-DELETE": "on"})
    again = second.press(values={"regions-1-name": "europe", "regions-TOTAL_FORMS": 3, "regions-2-name": "us"})
    assert "“Regions” has changed to “eu”. Your own" in again.text
    again.press()
    assert sorted(queue.regions.values_list("name", flat=True)) == ["europe", "us"]


def test_rows_that_were_replaced_meanwhile_are_shown_and_kept(admin):
    queue = queue_for(season())
    first, second = two_tabs(admin, page_url(queue))
    first.press(preset="quick")
    steps = list(queue.steps.values())
    again = second.press(name="Scrims")
    assert OUT_OF_DATE in again.text
    again.press()
    queue.refresh_from_db()
    assert (queue.name, queue.preset, list(queue.steps.values())) == ("Scrims", "quick", steps)


def test_only_the_reviews_that_were_shown_are_closed(admin):
    queue, figures = queue_for(season()), {"value": 0, "limit": 1, "raised_at": day(0)}
    queue.reviews.create(measure="acceptance", **figures)
    page = admin.visit(page_url(queue, "health"))
    unseen = queue.reviews.create(measure="backfill", **figures)
    page.press()
    assert list(queue.reviews.filter(closed_at=None)) == [unseen]


def test_an_add_form_sent_twice_adds_one(admin):
    form = admin.visit(page_url(Webhook, "add"))
    typed = {"name": "Results", "url": "https://discord.com/api/webhooks/1/invented"}
    form.press(values=typed)
    assert "sent twice" in form.press(values=typed).text
    assert Webhook.objects.count() == 1
