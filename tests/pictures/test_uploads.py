import struct
import zlib
from contextlib import suppress
from io import BytesIO
from random import Random

import pytest
from PIL import Image, ImageCms

from league.pictures.rules import logo_from, picture_from
from ratings.errors import Refused
from tests.pictures.images import BLUE, RED, WHITE, colour_of, encoded

NOISE = Image.frombytes("RGB", (40, 40), Random(1).randbytes(4800))


def phone_photo(size):
    """Red above blue once it is upright, and stored on its side."""
    photo = Image.new("RGB", size, "blue")
    photo.paste("red", (0, 0, size[0] // 2, size[1]))
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x013B: "Secret artist", 0x8825: {1: "N", 27: "Secret place"}})
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return encoded(photo, "JPEG", exif=exif, icc_profile=profile, comment="Secret remark", xmp=b"Secret")


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    real = encoded(NOISE)
    return real[:12] + header + struct.pack(">I", zlib.crc32(header)) + real[33:]


@pytest.mark.parametrize(("encode", "size"), [(picture_from, 256), (logo_from, 512)])
def test_a_phone_photo_is_turned_upright_and_loses_its_metadata(encode, size):
    made = encode(BytesIO(phone_photo((4032, 3024))))
    image = Image.open(BytesIO(made))
    assert image.size == (size, size)
    assert [colour_of(made, (size // 2, y)) for y in (10, size - 10)] == [RED, BLUE]
    assert b"Secret" not in made
    assert not image.info.keys() & {"exif", "icc_profile", "xmp", "comment"}


@pytest.mark.parametrize(
    ("image", "kind", "options", "colour"),
    [
        (Image.new("CMYK", (9, 9), (0, 255, 255, 0)), "JPEG", {}, RED),
        (Image.new("I;16", (9, 9), 26214), "PNG", {}, (102, 102, 102)),
        (Image.new("I;16", (9, 9), 26214), "PNG", {"transparency": 5}, (102, 102, 102)),
        (Image.new("RGBA", (9, 9), (0, 0, 0, 0)), "WEBP", {}, WHITE),
        (Image.new("P", (9, 9), 0), "PNG", {"transparency": 0}, WHITE),
        (Image.new("LA", (9, 9), (0, 255)), "PNG", {}, (0, 0, 0)),
        (Image.new("1", (1, 1), 1), "PNG", {}, WHITE),
        (Image.new("RGB", (5000, 1), "red"), "PNG", {}, RED),
        (Image.new("RGB", (9, 9), "red"), "GIF", {"save_all": True, "append_images": [NOISE]}, RED),
        (Image.new("RGB", (9, 9), "red"), "JPEG", {"icc_profile": b"nonsense"}, RED),
        (Image.new("RGB", (9, 9), "red"), "PNG", {"exif": b"Exif\0\0nonsense"}, RED),
        (Image.new("RGB", (9, 9), "red"), "MPO", {"save_all": True, "append_images": [NOISE]}, RED),
    ],
)
def test_any_kind_of_picture_keeps_its_colour(image, kind, options, colour):
    assert colour_of(picture_from(BytesIO(encoded(image, kind, **options)))) == colour


def test_a_logo_is_kept_whole_with_its_transparency():
    logo = Image.open(BytesIO(logo_from(BytesIO(encoded(Image.new("RGBA", (40, 10), (255, 0, 0, 128)))))))
    assert [logo.getpixel(at)[3] for at in ((0, 256), (511, 256), (256, 100))] == [128, 128, 0]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"name,score\nAda,3", "not a picture"),
        (lambda: b'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"/>', "SVG files cannot"),
        (lambda: b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC files cannot"),
        (lambda: encoded(NOISE, "TIFF"), "TIFF files cannot"),
        (lambda: encoded(NOISE, "JPEG")[:20], "incomplete"),
        *[(lambda k=kind: encoded(NOISE, k)[:-300], "incomplete") for kind in ("JPEG", "PNG", "WEBP", "GIF")],
        (lambda: encoded(NOISE) + bytes(25 * 2**20), "larger than 25 MB"),
        (lambda: png_claiming(6000, 5000), "25 megapixels"),
        (lambda: png_claiming(1, 30_000), "20000 pixels on a side"),
        (lambda: png_claiming(10_000, 10_000), "too large"),
        (lambda: png_claiming(60_000, 60_000), "too large"),
    ],
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(make, cause):
    with pytest.raises(Refused, match=cause):
        picture_from(BytesIO(make()))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_damaged_file_is_refused_or_gives_a_picture():
    random, made = Random(1), []
    for content in (phone_photo((16, 12)), *(encoded(NOISE, kind) for kind in ("PNG", "WEBP", "GIF"))):
        for _ in range(15):
            damaged = bytearray(content)
            damaged[random.randrange(150)] = random.randrange(256)
            with suppress(Refused):
                made.append(Image.open(BytesIO(picture_from(BytesIO(damaged)))).size)
    assert set(made) == {(256, 256)}
