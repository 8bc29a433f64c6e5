import re

import pytest

from league.core.admin.pages import page_url
from league.core.models import Competition, Team
from tests.support.factories import day, play, player, season
from tests.support.forms import sides


@pytest.mark.parametrize("value", ["\x00", "9" * 30, "NaN", "0001-01-01"])
def test_nonsense_in_every_field_of_a_form_is_an_error_on_that_form(admin, value):
    arena = season(system="arena")
    match = play(arena, "A>B", at=day(1))
    urls = [page_url(arena, name) for name in ("options", "rules", "tiers", "adjust", "next_season", "enter_match")]
    urls += [
        page_url(Competition, "add"),
        page_url(Team, "add"),
        page_url(player("A")),
        page_url(match),
        page_url(arena.discipline),
    ]
    for url in urls:
        form = admin.visit(url)
        names = set(
            re.findall(r'<(?:input|select|textarea)(?![^>]*type="(?:hidden|submit)")[^>]* name="([^"]+)"', form.html)
        )
        answer = form.press(values={name: value for name in names if "__prefix__" not in name})
        assert (answer.url, "errornote" in answer.html) == (url, True)


def test_a_made_up_confirmation_saves_nothing(admin):
    ladder = season()
    form = admin.visit(page_url(ladder, "enter_match"))
    form.press(values=sides(player("A").name, player("B").name, winner="1"), _seen="..", button_value="regardless")
    assert not ladder.events.exists()
