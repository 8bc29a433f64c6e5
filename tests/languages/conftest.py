import pytest
from babel.messages import Catalog
from django.utils.translation import trans_real

from league.infra import languages
from league.languages import extraction
from tests.chat.room import room

__all__ = ["room"]


@pytest.fixture(scope="session")
def marked():
    return extraction.marked_text()


@pytest.fixture
def translate(settings, tmp_path, monkeypatch):
    """Replaces a language's catalogue, so that correcting a real translation breaks no test. It is like a restart."""
    settings.CATALOGUES = tmp_path
    monkeypatch.setattr(trans_real, "_translations", {})
    languages._load.cache_clear()

    def translate(code, translations):
        catalogue = Catalog(code, fuzzy=False)
        for key, text in translations.items():
            context, _bar, original = key.rpartition("|")
            catalogue.add(original, text, context=context or None)
        extraction.write(code, catalogue)

    for code in ("de", "es", "fr"):
        translate(code, {})
    yield translate
    languages._load.cache_clear()
