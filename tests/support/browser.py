"""What every page must pass in a real browser."""

from axe_playwright_python.sync_playwright import Axe


def assert_accessible(page):
    """axe-core finds nothing serious on the page as it is now, in light or in dark."""
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        # The admin's buttons fade from one scheme to the other.
        page.evaluate("document.getAnimations().forEach(each => each.finish())")
        # Only contrast can differ between the two.
        only = {"runOnly": ["color-contrast", "link-in-text-block"]} if scheme == "dark" else {}
        # Preloading copies imported stylesheets into inline ones, which the content policy blocks.
        options = {"resultTypes": ["violations"], "preload": False, **only}
        violations = Axe().run(page, options=options).response["violations"]
        serious = {
            each["id"]: [node["html"] for node in each["nodes"][:3]]
            for each in violations
            if each["impact"] in ("serious", "critical")
        }
        assert not serious, f"{page.url} in {scheme}: {serious}"
    page.emulate_media(color_scheme="light")


def assert_fits(page):
    """Nothing makes the page scroll sideways, and no table is cut off by its card."""
    too_wide = page.evaluate(
        """[document.documentElement, ...document.querySelectorAll(".card")]
            .filter(each => each.scrollWidth > each.clientWidth).map(each => each.outerHTML.slice(0, 200))"""
    )
    assert not too_wide, f"{page.url}: {too_wide}"
