"""What the site stores is the same in every language, and is translated for whoever reads it."""

import pytest
from django.utils import translation

from league.core.admin.pages import page_url
from league.core.models import AuditEntry, Recalculation
from league.core.services.voids import void_matches
from league.infra.text import Phrase
from tests.support.factories import play, season
from tests.support.forms import Organiser

FRENCH = {"Voided match": "Match annulé", "Case %(id)s": "Dossier %(id)s", "Import": "Importation"}


@pytest.fixture
def in_french(monkeypatch):
    monkeypatch.setattr(translation._trans, "gettext", lambda text: FRENCH.get(text, text), raising=False)


def test_a_recalculations_cause_is_translated_only_when_it_is_read(owner, in_french):
    ladder = season()
    void_matches(ladder, [play(ladder, "Ada>Bob").pk], owner)
    assert Recalculation.objects.get().cause == "Voided match"
    assert "Match annulé" in Organiser(owner).visit(page_url(Recalculation, "changelist")).text


@pytest.mark.parametrize(
    ("reason", "shown"), [(Phrase("Case %(id)s", id=7), "Dossier 7"), ("Import", "Import"), ("100%", "100%")]
)
def test_the_sites_own_reason_is_translated_and_a_typed_one_is_not(owner, in_french, reason, shown):
    ladder = season()
    void_matches(ladder, [play(ladder, "Ada>Bob").pk], owner, reason)
    assert AuditEntry.objects.latest("pk").reason == reason
    assert f"Reason: {shown} " in Organiser(owner).visit(page_url(AuditEntry, "changelist")).text
