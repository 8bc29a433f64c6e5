"""The club's name, colour and logo. Every page shows them, so each process remembers them for a few seconds."""

import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from django.conf import settings
from django.db import Error
from django.templatetags.static import static
from django.urls import reverse

from league.core.models import Club
from league.core.models.club import DEFAULT_COLOUR, DEFAULT_NAME
from league.core.rules.colours import dark_shades, light_shades
from league.infra.senders import site_name
from league.infra.text import hashed


@dataclass(frozen=True)
class Look:
    name: str = DEFAULT_NAME
    colour: str = DEFAULT_COLOUR
    logo_token: str = ""

    @cached_property
    def version(self) -> str:
        """For cache keys. It changes with the name, the colour and the logo."""
        return hashed(f"{self.colour} {self.logo_token} {self.name}")[:12]

    @cached_property
    def logo_url(self) -> str:
        return reverse("club-logo", args=[self.logo_token]) if self.logo_token else static("core/icon.svg")

    @cached_property
    def stylesheet(self) -> str:
        """`--brand` and the other shades, for the light theme and the dark."""
        light, dark = light_shades(self.colour), dark_shades(self.colour)
        shades = zip(light._fields, light, dark, strict=True)
        lines = (f"  --{name.replace('_', '-')}: light-dark({day}, {night});\n" for name, day, night in shades)
        return f":root {{\n{''.join(lines)}}}\n"

    @cached_property
    def stylesheet_url(self) -> str:
        return reverse("club-colours", args=[self.colour.removeprefix("#")], query={"v": hashed(self.stylesheet)[:8]})


_look, _read_at = Look(), float("-inf")


def current_club() -> Look:
    """While the database is away, this is what was last read from it."""
    if time.monotonic() - _read_at >= settings.CLUB_KEPT_SECONDS:
        look = _look
        with suppress(Error):
            look = stored_club()
        remember_club(look)
    return _look


@site_name.register
def club_name() -> str:
    return current_club().name


def stored_club() -> Look:
    return Look(*Club.objects.values_list("name", "colour", "logo_token").first() or ())


def remember_club(look: Look) -> None:
    global _look, _read_at
    _look, _read_at = look if look != _look else _look, time.monotonic()


def logo_image() -> bytes | None:
    """A square PNG of 512 pixels, which may have transparent parts, or `None` if the club has no logo."""
    return bytes(Club.objects.values_list("logo", flat=True).first() or b"") or None
