"""Pages as their readers see them."""

import re
from html import unescape

from django.urls import reverse

from league.core.models import Match


def words(markup):
    """The text of some HTML, on one line. Inline tags join their neighbours, and other tags separate them."""
    inline = re.sub(r"</?(bdi|a|strong)\b[^>]*>", "", markup)
    return re.sub(r" ([?.,])(?!\d)", r"\1", " ".join(unescape(re.sub(r"<[^>]+>", " ", inline)).split()))


def read(client, address, **query):
    response = client.get(address if isinstance(address, str) else address.get_absolute_url(), query)
    assert response.status_code == 200
    return words(response.text)


def table_rows(client, competition, **query):
    """The standings, each row as text."""
    markup = client.get(competition.get_absolute_url(), query).text
    return [words(row) for row in re.findall(r"<tr.*?</tr>", markup, re.DOTALL)[1:]]


def addresses(competition):
    """Every page that shows this competition, by its URL's name. It needs a final match."""
    match = Match.objects.filter(competition=competition, status="final").latest("at", "pk")
    first, second = (side.players[0] for side in match.sides[:2])
    slug, kind = competition.slug, "team" if competition.ruleset.rates_teams else "player"
    return {
        **{name: reverse(name, args=[slug]) for name in ("standings", "standings-csv", "tv", "matches", "rules")},
        "choose-rivals": reverse("choose-rivals", args=[slug, first]),
        "head-to-head": reverse("head-to-head", args=[slug, first, second]),
        "match": match.get_absolute_url(),
        kind: reverse(kind, args=[first]),
    }
