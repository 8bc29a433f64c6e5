"""Every page that a player can open, read in German."""

import re

from django.utils.translation import trans_real

from tests.access.test_every_route import AREAS, site

__all__ = ["site"]

# Those that a browser reads as numbers.
DECIMAL_COMMA = re.compile(r'\s(?:c?[xy][12]?|r|width|height|value|min|max|step|href|data-[a-z-]+)="-?\d+,\d+%?"')


def test_pages_use_only_text_that_is_in_the_catalogues_and_keep_decimal_points_in_markup(
    site, client, marked, translate, monkeypatch
):
    """If it names a message, a file that players do see is under `NOT_FOR_PLAYERS`."""
    known = {
        f"{each.context}\x04" * bool(each.context) + (each.id[0] if each.pluralizable else each.id) for each in marked
    }
    german, faults = trans_real.translation("de"), {}

    def watched(look_up):
        def look(text, *plural):
            if text not in known and text not in german._catalog and (text, 0) not in german._catalog:
                faults.setdefault(text, address)
            return look_up(text, *plural)

        return look

    for name in ("gettext", "ngettext"):
        monkeypatch.setattr(german, name, watched(getattr(german, name)))
    for route in (route for area in AREAS.values() for route in area.ROUTES):
        address = route.address.format(**site.values)
        if route.method == "GET" and "player" in route.allowed and not address.startswith(("/admin/", "/api/")):
            site.dress(client, "player")
            response = client.get(address, headers={"Accept-Language": "de"})
            text = response.getvalue().decode(errors="replace")
            faults |= dict.fromkeys(DECIMAL_COMMA.findall(text), address)
    assert not faults, "\n".join(f"{text!r} on {address}" for text, address in faults.items())
