from tests.arrangements.cast import address, agree, between, march
from tests.reporting.cast import account
from tests.support.browser import assert_accessible, assert_fits


def test_two_players_agree_a_time_on_their_phones_though_one_loses_the_signal(transactional_db, box, phone):
    agree(box, "Bo", "Cy", march(6, 19))
    ada = phone(account("Ada"), address(between(box, "Ada", "Bo")))
    for name, day in ("first", "2031-03-06"), ("second", "2031-03-07"):
        ada.fill(f"[name={name}_0]", day)
        ada.fill(f"[name={name}_1]", "19:00")
    assert_fits(ada)
    assert_accessible(ada)
    ada.context.set_offline(True)
    ada.get_by_role("button", name="Send these times").click()
    ada.get_by_text("offline").wait_for()
    ada.context.set_offline(False)
    ada.get_by_role("button", name="Send these times").click()
    ada.get_by_text("Your times have been proposed").wait_for()

    bo = phone(account("Bo"), "/my-matches/")
    bo.get_by_text("0 pts").wait_for()
    assert_fits(bo)
    assert_accessible(bo)
    bo.get_by_role("link", name="Pick a time").click()
    bo.get_by_role("listitem").filter(has_not_text="clashes").get_by_role("button", name="Pick").click()
    bo.get_by_text("The time is agreed").wait_for()
    ada.reload()
    assert "Fri 7 Mar, 19:00" in ada.inner_text("main")
