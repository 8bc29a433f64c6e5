"""Reading, checking and compiling the translations in `league/locale`."""

import logging
import re
from collections import Counter
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import PoFileError, read_po
from django.conf import settings
from django.utils.translation import to_locale

logger = logging.getLogger(__name__)

GAP = re.compile(r"%(?:\(\w+\))?[+.\d]*[sdgfr]|\{\w*\}")
TAG = re.compile(r"<[^<>]*>|[<>]")


def path_of(code: str) -> Path:
    return settings.CATALOGUES / f"{to_locale(code)}.po"


def read(code: str) -> Catalog:
    with path_of(code).open(encoding="utf-8-sig") as file:
        return read_po(file, abort_invalid=True)


def compiled(code: str) -> NullTranslations:
    """Whatever is broken is logged and left in English, so that a slip in a correction cannot break a page."""
    try:
        catalogue = read(code)
    except (OSError, ValueError, PoFileError) as error:
        logger.error("%s cannot be read, so its text is in English: %s", path_of(code), error)
        return NullTranslations()
    for message in list(catalogue):
        if message.id and (fault := fault_of(message, catalogue.num_plurals)):
            catalogue.delete(message.id, message.context)
            if any(forms(message.string)):
                logger.warning("%s: “%s” %s, so it is in English.", path_of(code), forms(message.id)[0], fault)
    write_mo(binary := BytesIO(), catalogue, use_fuzzy=True)
    return GNUTranslations(BytesIO(binary.getvalue()))


def forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    """A message's singular and plurals, or its only form."""
    return list(text) if isinstance(text, tuple | list) else [text or ""]


def fault_of(message: Message, plural_forms: int) -> str:
    """What is wrong with its translation, if anything."""
    originals, translations = forms(message.id), forms(message.string)
    if not any(translations):
        return "is not translated"
    if message.fuzzy:
        return "is marked fuzzy"
    if message.pluralizable and (len(translations) != plural_forms or not all(translations)):
        return f"needs {plural_forms} plural forms"
    for index, text in enumerate(translations):
        # A singular may spell its number out, as the English does, or show it: French uses it for 0 too.
        models = originals if index == 0 and len(translations) > 1 else originals[-1:]
        if _gaps(text) not in map(_gaps, models):
            return f"must have the placeholders {' '.join(_gaps(models[0])) or '(none)'}"
        if re.search(r"%[(%sd]", originals[-1]) and "%" in GAP.sub("", text.replace("%%", "")):
            return "must write a percent sign as %%"
        if Counter(TAG.findall(text)) not in (Counter(TAG.findall(each)) for each in models):
            return "must have the same HTML tags"
        if '"' in TAG.sub("", text) and '"' not in originals[-1]:
            return "must use curly quotation marks, since a straight one would end an HTML attribute"
    return ""


def _gaps(text: str) -> list[str]:
    """Named ones may move or be repeated. The others are filled in order."""
    gaps = GAP.findall(text.replace("%%", ""))
    named = {gap for gap in gaps if gap.startswith("%(")}
    return sorted(named) + [gap for gap in gaps if gap not in named]
