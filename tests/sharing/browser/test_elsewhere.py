import pytest
from playwright.sync_api import expect

from league.core.models import Competition
from tests.support.browser import assert_accessible, assert_fits
from tests.support.factories import play, season
from tests.support.loopback import serving
from tests.tournaments.building import bracket

pytestmark = pytest.mark.django_db(transaction=True)


def test_another_website_frames_a_live_table_and_reads_the_api(open_page, live_server, monkeypatch):
    monkeypatch.setattr("league.sharing.views.embeds.REFRESH_SECONDS", 1)
    ladder = season()
    play(ladder, "Ada>Bob")
    website = (
        f'<iframe src="{live_server.url}/competitions/ladder/embed/?theme=dark" width="360" height="400"></iframe>'
    )
    with serving(lambda request: (200, {"Content-Type": "text/html"}, website.encode())) as port:
        page = open_page()
        page.goto(f"http://127.0.0.1:{port}/")
        frame = page.frame_locator("iframe")
        expect(frame.locator("html")).to_have_css("color-scheme", "dark")
        play(ladder, "Cy>Ada")
        expect(frame.get_by_role("rowheader")).to_have_count(3)
        assert page.context.cookies() == []

        read = "([url, options]) => fetch(url, options).then((response) => response.status, () => 'refused')"
        options = [{"headers": {"Content-Type": "application/json"}}, {"credentials": "include"}]
        options.append({"headers": {"Authorization": "Bearer token"}})
        answers = [page.evaluate(read, [f"{live_server.url}/api/v1/competitions", each]) for each in options]
        assert answers == [200, "refused", "refused"]

        with page.expect_popup() as opened:
            frame.get_by_role("link", name="Ladder").click()
        table = opened.value
        table.evaluate("navigator.share = undefined")
        table.get_by_role("button", name="Share").click()
        expect(table.get_by_role("button", name="Link copied")).to_be_visible()

        Competition.objects.update(visibility="private")
        expect(frame.get_by_text("This competition is private")).to_be_visible()
        expect(frame.get_by_role("rowheader")).to_have_count(0)


def test_a_large_bracket_can_be_read_on_a_wall_screen(open_page, live_server):
    bracket([f"Entrant {number}" for number in range(32)])
    page = open_page(1920, 1080)
    page.goto(f"{live_server.url}/tv/rotation/?show=cup")
    expect(page.locator(".pairing.ready")).to_have_count(8)
    assert page.locator(".pairing").first.evaluate("tie => parseFloat(getComputedStyle(tie).fontSize)") >= 28
    assert page.evaluate("document.documentElement.scrollHeight") <= 1080
    assert_fits(page)
    assert_accessible(page)
