import pytest

from tests.importing.commands import bring, sheet
from tests.support.factories import player


@pytest.mark.parametrize("system", ["transfer", "championship"])
def test_a_players_page_leads_to_their_matches_and_their_public_page(admin_client, system):
    bring(sheet("2024-01-01,A,B,1,0"), "--create", "--set", f"system={system}")
    played, new = (admin_client.get(f"/admin/league/player/{player(name).pk}/change/").text for name in "AC")
    for words in ("Matches in Club", "View on site"):
        assert words in played
        assert words not in new
