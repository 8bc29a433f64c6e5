"""The app's icons, drawn from the club's logo."""

from functools import lru_cache
from io import BytesIO
from typing import TYPE_CHECKING, NamedTuple

from league.core.queries.club import Look, logo_image
from league.core.rules.colours import light_shades

if TYPE_CHECKING:
    from PIL import Image


class Icon(NamedTuple):
    size: int
    share: float
    """How much of its width the logo takes."""
    purpose: str = ""
    """What the manifest offers it for."""


ICONS = {
    "small": Icon(192, 1, "any"),
    "large": Icon(512, 1, "any"),
    # Android may cut away all but a circle of four fifths of the width, which holds a square of this size.
    "maskable": Icon(512, 0.56, "maskable"),
    "apple": Icon(180, 0.8),
}
# The strokes of `core/icon.svg`, on its grid.
GRID, STROKE = 32, 2.8
MARK = (((9, 26), (9, 13), (16, 6), (23, 13), (23, 26)), ((9, 16), (23, 16)), ((9, 22), (23, 22)))


@lru_cache(len(ICONS))
def draw_icon(club: Look, icon: Icon) -> bytes:
    """An opaque PNG, since phones fill transparent parts with black. A logo's own background runs to the edges."""
    from PIL import Image

    logo = Image.open(BytesIO(stored)).convert("RGBA") if (stored := logo_image()) else _mark(club.colour)
    flat = Image.alpha_composite(Image.new("RGBA", logo.size, "white"), logo).convert("RGB")
    canvas = Image.new("RGB", (icon.size, icon.size), flat.getpixel((0, 0)))
    width = round(icon.size * icon.share)
    canvas.paste(flat.resize((width, width), Image.Resampling.LANCZOS), ((icon.size - width) // 2,) * 2)
    canvas.save(file := BytesIO(), "PNG")
    return file.getvalue()


def _mark(colour: str) -> "Image.Image":
    """For a club without a logo. It is drawn large, since Pillow smooths lines only by scaling them down."""
    from PIL import Image, ImageDraw

    shades, scale = light_shades(colour), 32
    image = Image.new("RGBA", (GRID * scale, GRID * scale), shades.brand)
    pen = ImageDraw.Draw(image)
    for stroke in MARK:
        points = [(x * scale, y * scale) for x, y in stroke]
        pen.line(points, shades.on_brand, round(STROKE * scale))
        for point in points:
            pen.circle(point, STROKE * scale / 2, shades.on_brand)
    return image
