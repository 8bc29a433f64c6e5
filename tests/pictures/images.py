from io import BytesIO

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image


def encoded(image, kind="PNG", **options):
    image.save(file := BytesIO(), kind, **options)
    return file.getvalue()


def upload(colour="red", content=None):
    return SimpleUploadedFile("me.png", content or encoded(Image.new("RGB", (8, 8), colour)))


def colour_of(content, at=(128, 128)):
    """To the nearest 51, since encoding changes it a little."""
    return tuple(round(each / 51) * 51 for each in Image.open(BytesIO(content)).convert("RGB").getpixel(at))


RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)
