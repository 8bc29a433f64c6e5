"""Making a small, plain image out of an upload. Only its pixels are kept, so no location or other metadata is.

Pillow is imported only when there is an upload.
"""

from __future__ import annotations

import re
import struct
from contextlib import suppress
from io import SEEK_END, BytesIO
from typing import IO, TYPE_CHECKING

from ratings.errors import Refused
from ratings.translation import gettext as _

if TYPE_CHECKING:
    from PIL.Image import Image

PICTURE_SIZE, LOGO_SIZE = 256, 512
MOST_MEGABYTES = 25
# A JPEG is decoded at a fraction of its size. The others take four bytes of memory for every pixel.
MOST_MEGAPIXELS = {"JPEG": 70, "PNG": 25, "WEBP": 25, "GIF": 25}
LONGEST_SIDE = 20_000

SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "WEBP": rb"RIFF....WEBP",
    "GIF": rb"GIF8",
    "AVIF": rb"....ftypavi",
    "HEIC": rb"....ftyp(?:he[iv]|m[is]f1)",
    "TIFF": rb"II\*\x00|MM\x00\*",
    "BMP": rb"BM....\x00\x00",
    "PDF": rb"%PDF",
    "SVG": rb".*<svg",
}


def picture_from(file: IO[bytes]) -> bytes:
    """A square WebP, on white. It is cut from a little above the middle, where a face usually is."""
    from PIL import Image, ImageOps

    square = ImageOps.fit(_decode(file, PICTURE_SIZE), (PICTURE_SIZE, PICTURE_SIZE), centering=(0.5, 0.35))
    flat = Image.new("RGB", square.size, "white")
    flat.paste(square, mask=square)
    flat.save(encoded := BytesIO(), "WEBP", quality=82)
    return encoded.getvalue()


def logo_from(file: IO[bytes]) -> bytes:
    """A square PNG. Nothing is cut off, and the space around the logo is transparent."""
    from PIL import Image

    logo = _decode(file, LOGO_SIZE)
    width, height = (max(1, side * LOGO_SIZE // max(logo.size)) for side in logo.size)
    square = Image.new("RGBA", (LOGO_SIZE, LOGO_SIZE))
    square.paste(logo.resize((width, height)), ((LOGO_SIZE - width) // 2, (LOGO_SIZE - height) // 2))
    square.save(encoded := BytesIO(), "PNG")
    return encoded.getvalue()


def _decode(file: IO[bytes], size: int) -> Image:
    """Its first frame, upright and in RGBA, and not much larger than `size` needs."""
    from PIL import Image

    kind = _kind_of(file)
    try:
        with Image.open(file, formats=[kind]) as image:
            if image.width * image.height > MOST_MEGAPIXELS[kind] * 10**6 or max(image.size) > LONGEST_SIDE:
                raise _too_many_pixels(kind)
            image.draft(None, (2 * size, 2 * size))
            image.load()
            return _upright(_in_srgb(image, size), _orientation(image))
    except Image.DecompressionBombError:
        raise _too_many_pixels(kind) from None
    except (OSError, SyntaxError, ValueError, EOFError, IndexError, struct.error):
        raise Refused(_("This picture is damaged or incomplete. Save or download it again.")) from None


def _kind_of(file: IO[bytes]) -> str:
    if file.seek(0, SEEK_END) > MOST_MEGABYTES * 2**20:
        raise Refused(_("This file is larger than %(limit)s MB. Choose a smaller one.") % {"limit": MOST_MEGABYTES})
    file.seek(0)
    start = file.read(2000)
    kind = next((kind for kind, signature in SIGNATURES.items() if re.match(signature, start, re.DOTALL)), None)
    if kind is None:
        raise Refused(_("This file is not a picture. Choose a JPEG, PNG, WebP or GIF."))
    if kind not in MOST_MEGAPIXELS:
        message = _("%(format)s files cannot be used. Save it as a JPEG or PNG, or take a screenshot of it.")
        raise Refused(message % {"format": kind})
    return kind


def _too_many_pixels(kind: str) -> Refused:
    message = _("This picture is too large. It can have %(megapixels)s megapixels, and %(side)s pixels on a side.")
    return Refused(message % {"megapixels": MOST_MEGAPIXELS[kind], "side": LONGEST_SIDE})


def _in_srgb(image: Image, size: int) -> Image:
    from PIL import ImageCms

    profile = image.info.get("icc_profile")
    if image.mode.startswith("I"):
        # Converting 16-bit grey directly would turn nearly all of it white.
        image = image.point(lambda grey: grey / 257).convert("L")
    if image.mode != "CMYK":
        image = image.convert("RGBA")
    image = image.reduce(max(1, min(image.size) // (2 * size)))
    if profile:
        # Without its profile, a phone's photo looks washed out. A profile that cannot be used is ignored.
        with suppress(ImageCms.PyCMSError):
            image = (
                ImageCms.profileToProfile(image, BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGBA")
                or image
            )
    return image.convert("RGBA")


def _orientation(image: Image) -> object:
    from PIL.ExifTags import Base

    with suppress(SyntaxError, ValueError, struct.error):
        return image.getexif().get(Base.Orientation)
    return None


def _upright(image: Image, orientation: object) -> Image:
    """Pillow is given no other tag, since it would write them all out again, and fail on a malformed one."""
    from PIL import ExifTags, ImageOps

    image.info = {}
    image.getexif()[ExifTags.Base.Orientation] = orientation
    return ImageOps.exif_transpose(image)
