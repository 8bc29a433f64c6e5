"""Shades of a club's colour that are readable whichever colour it is. Contrast is measured as in WCAG 2."""

from colorsys import hls_to_rgb, rgb_to_hls
from typing import NamedTuple

WHITE, BLACK = "#ffffff", "#000000"
READABLE = 4.5
# No page, card or tint is darker than the first in the light theme, or lighter than the second in the dark one.
DARKEST_LIGHT, LIGHTEST_DARK = "#e4e4e4", "#303030"
STEPS = 100


class Shades(NamedTuple):
    brand: str
    """A fill, such as the masthead's."""
    on_brand: str
    brand_text: str
    brand_soft: str
    """A tint behind ordinary text."""


def light_shades(colour: str) -> Shades:
    """The fill stays the club's own colour, since either white or black can be read on any."""
    tint = _readable(_with_lightness(colour, 0.94, most_saturation=0.6), on=BLACK, at=contrast(DARKEST_LIGHT, BLACK))
    return Shades(colour, _ink(colour), _readable(colour, on=DARKEST_LIGHT), tint)


def dark_shades(colour: str) -> Shades:
    tint = _readable(_with_lightness(colour, 0.14, most_saturation=0.45), on=WHITE, at=contrast(LIGHTEST_DARK, WHITE))
    # Text that only just passes looks dim on a dark page.
    text = _readable(_with_lightness(colour, 0.7, most_saturation=0.8), on=LIGHTEST_DARK, at=6)
    return Shades(colour, _ink(colour), text, tint)


def contrast(one: str, other: str) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _ink(fill: str) -> str:
    return WHITE if contrast(WHITE, fill) >= READABLE else BLACK


def _readable(colour: str, on: str, at: float = READABLE) -> str:
    """The nearest shade of the same hue that has this contrast. The last that is tried is white or black."""
    start, end = rgb_to_hls(*_channels(colour))[1], _channels(_ink(on))[0]
    shades = (_with_lightness(colour, start + (end - start) * step / STEPS) for step in range(STEPS + 1))
    return next(shade for shade in shades if contrast(shade, on) >= at)


def _with_lightness(colour: str, lightness: float, most_saturation: float = 1) -> str:
    hue, _lightness, saturation = rgb_to_hls(*_channels(colour))
    channels = hls_to_rgb(hue, lightness, min(saturation, most_saturation))
    return "#" + bytes(round(255 * each) for each in channels).hex()


def _channels(colour: str) -> list[float]:
    return [each / 255 for each in bytes.fromhex(colour.removeprefix("#"))]


def _luminance(colour: str) -> float:
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in _channels(colour))
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
