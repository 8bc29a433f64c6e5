"""Shapes and text on a picture of the size that chat apps show. Importing this loads Pillow."""

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from io import BytesIO
from itertools import groupby

import pymupdf_fonts
from anyascii import anyascii
from PIL import Image, ImageDraw, ImageFont, features

from league.sharing.cards import HEIGHT, WIDTH

SCALE = 2
"""Pillow does not smooth the edges of shapes, so everything is drawn larger and then reduced."""
LONGEST_TEXT = 150
NEVER_A_GLYPH = "\U0010ffff"
INDIC_AND_THAI = range(0x0900, 0x0E80)

Box = tuple[float, float, float, float]


def drawable(text: str) -> str:
    """Spell in Latin letters whatever the font lacks. Its missing emoji are left out, unless there is nothing else."""
    runs = groupby(unicodedata.normalize("NFC", text[:LONGEST_TEXT]), _can_draw)
    parts = ("".join(run) if can else anyascii("".join(filter(_is_part_of_word, run))) for can, run in runs)
    return " ".join(("".join(parts).strip() or anyascii(text[:LONGEST_TEXT])).split())


def _is_part_of_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMNPZ"


@lru_cache(5_000)
def _can_draw(character: str) -> bool:
    # Without Raqm, which needs the system's FriBiDi, Pillow would draw these unjoined or backwards.
    needs_shaping = unicodedata.bidirectional(character) in ("R", "AL") or ord(character) in INDIC_AND_THAI
    if unicodedata.category(character)[0] == "C" or (needs_shaping and not features.check("raqm")):
        return False
    return bytes(_probe().getmask(character)) != bytes(_probe().getmask(NEVER_A_GLYPH))


@cache
def _probe() -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(BytesIO(_font_file(bold=False)), 16, layout_engine=ImageFont.Layout.BASIC)


@cache
def _font_file(*, bold: bool) -> bytes:
    """FiraGO, which has Latin, Greek, Cyrillic, Georgian, Arabic, Hebrew, Devanagari and Thai."""
    return bytes(pymupdf_fonts.myfont("figbo" if bold else "figo"))


class Canvas:
    def __init__(self, background: str) -> None:
        self._image = Image.new("RGB", (WIDTH * SCALE, HEIGHT * SCALE), background)
        self._draw = ImageDraw.Draw(self._image)
        self._fonts: dict[tuple[int, bool], ImageFont.FreeTypeFont] = {}

    def box(self, box: Box, fill: str, radius: float = 0, outline: str | None = None) -> None:
        self._draw.rounded_rectangle([SCALE * each for each in box], SCALE * radius, fill, outline, 2 * SCALE)

    def disc(self, x: float, y: float, size: float, fill: str) -> None:
        self._draw.circle((SCALE * x, SCALE * y), SCALE * size / 2, fill)

    def line(self, points: Sequence[tuple[float, float]], fill: str, width: int = 2) -> None:
        self._draw.line([(SCALE * x, SCALE * y) for x, y in points], fill, SCALE * width, "curve")

    def area(self, points: Sequence[tuple[float, float]], fill: str) -> None:
        self._draw.polygon([(SCALE * x, SCALE * y) for x, y in points], fill)

    def picture(self, content: bytes, x: float, y: float, size: int, radius: float) -> None:
        """A square picture around this point, with its corners rounded."""
        side = SCALE * size
        picture = Image.open(BytesIO(content)).convert("RGBA").resize((side, side), Image.Resampling.LANCZOS)
        mask = Image.new("L", picture.size)
        ImageDraw.Draw(mask).rounded_rectangle((0, 0, side - 1, side - 1), SCALE * radius, 255)
        backed = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
        self._image.paste(backed, (round(SCALE * x - side / 2), round(SCALE * y - side / 2)), mask)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: int,
        fill: str,
        *,
        bold: bool = False,
        align: str = "l",
        room: float = WIDTH,
    ) -> float:  # fmt: skip
        """Write one line, centred on `y`, and return its width. To fit, it first shrinks a little and is then cut."""
        text = drawable(text)
        font = self._font(size, bold)
        if (width := font.getlength(text) / SCALE) > room:
            font = self._font(int(size * max(0.7, room / width - 0.01)), bold)
        while len(text) > 1 and (width := font.getlength(text) / SCALE) > room:
            text = text[: max(0, min(len(text) - 2, int(len(text) * room / width)))].rstrip() + "…"
        baseline = SCALE * y + 0.35 * font.size
        # A sentence that starts with an Arabic name still reads from the left.
        direction = "ltr" if font.layout_engine == ImageFont.Layout.RAQM else None
        self._draw.text((SCALE * x, baseline), text, fill, font, f"{align}s", direction=direction)
        return font.getlength(text) / SCALE

    def png(self) -> bytes:
        output = BytesIO()
        self._image.reduce(SCALE).save(output, "PNG", compress_level=3)
        return output.getvalue()

    def _font(self, size: int, bold: bool) -> ImageFont.FreeTypeFont:
        if (size, bold) not in self._fonts:
            self._fonts[size, bold] = ImageFont.truetype(BytesIO(_font_file(bold=bold)), SCALE * size)
        return self._fonts[size, bold]
