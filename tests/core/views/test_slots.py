"""Features add to the core's pages through slots, so that the core's templates need not name them."""

import re
from pathlib import Path

from league.features import FEATURES

TEMPLATES = Path(__file__).parents[3] / "templates"


def source(*folders):
    return "".join(path.read_text() for folder in folders for path in (TEMPLATES / folder).rglob("*.html"))


def test_the_cores_templates_name_no_feature():
    text = source("core", "admin")
    libraries = " ".join(re.findall(r"{% load (.+?) %}", text)).split()
    folders = re.findall(r"{% (?:include|extends|static) ['\"](\w+)/", text)
    assert not {*libraries, *folders} & set(FEATURES)


def test_every_slot_that_a_feature_fills_is_on_some_page():
    filled = {path.stem for path in TEMPLATES.glob("*/slots/*.html")}
    assert filled
    assert filled <= set(re.findall(r'{% slot "(\w+)"', source(".")))
