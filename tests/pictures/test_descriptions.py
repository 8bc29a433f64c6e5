import pytest
from django.core.management import call_command

from league.core.admin.pages import page_url
from league.core.models import AuditEntry, Competition
from league.core.services.competitions import change_options
from league.core.services.seasons import next_season
from league.importing.queries.exports import json_export
from league.merging.services.anonymity import anonymise_player
from ratings.errors import Refused
from tests.support.factories import play, player, season
from tests.support.sites import contents

pytestmark = pytest.mark.django_db

TEXT = "Tuesdays at <b>7</b>.\n\nSee https://example.com/rules?a=1&b=2, or ask Dara Okoye."


def test_a_description_is_shown_as_text_with_paragraphs_and_links(admin, client):
    ladder = season()
    for _twice in range(2):
        admin.visit(page_url(ladder, "options")).press(description=TEXT.replace("\n", "\r\n"))
    assert AuditEntry.objects.filter(after__has_key="description").count() == 1
    html = client.get(ladder.get_absolute_url()).text
    assert "<p>Tuesdays at &lt;b&gt;7&lt;/b&gt;.</p>" in html
    assert '<a href="https://example.com/rules?a=1&amp;b=2" rel="nofollow">' in html
    assert client.get(f"/api/v1/competitions/{ladder.slug}").json()["description"] == TEXT


@pytest.mark.parametrize(("text", "problem"), [("x" * 2001, "at most 2000"), ("a\0b", "control characters")])
def test_a_description_has_limits(text, problem):
    with pytest.raises(Refused, match=problem):
        change_options(season(), {"description": text}, None)


def test_it_is_carried_to_the_next_season_and_through_an_export(tmp_path):
    text = TEXT.ljust(2000, "!")
    play(ladder := season(description=text), "Ada>Bob")
    (file := tmp_path / "ladder.json").write_text("".join(json_export(ladder)))
    call_command("import_matches", file, "--competition", "copy", "--create")
    next_season(ladder, "next", {}, None)
    assert list(Competition.objects.values_list("description", flat=True)) == [text] * 3


def test_anonymising_takes_the_name_out_of_it():
    change_options(season(), {"description": TEXT}, None)
    anonymise_player(player("Dara Okoye"), None)
    assert "Okoye" not in repr(contents())
