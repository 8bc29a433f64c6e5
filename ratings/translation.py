"""Lets code that knows nothing of Django mark text for translation. It stays English until a translator is set."""

from collections.abc import Callable
from gettext import NullTranslations
from typing import Protocol


class Translator(Protocol):
    def gettext(self, message: str, /) -> str: ...

    def ngettext(self, singular: str, plural: str, count: int, /) -> str: ...


_translator: Translator = NullTranslations()
_grouped: Callable[[float], str] = "{:,}".format


def translate_with(translator: Translator, grouped: Callable[[float], str] = _grouped) -> None:
    global _translator, _grouped
    _translator, _grouped = translator, grouped


def gettext(message: str) -> str:
    return _translator.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _translator.ngettext(singular, plural, count)


def grouped(number: float) -> str:
    """With its thousands marked as the reader marks them. A German would take 1,000 for one."""
    return _grouped(number)
