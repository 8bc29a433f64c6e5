from typing import Any

from django import template
from django.utils import timezone

from league.challenges.queries import involving, open_challenges, record_of
from league.challenges.wording import challenge_in_words, move_in_words
from league.core.models import Competition, Player

register = template.Library()
register.filter("in_words", challenge_in_words)


@register.inclusion_tag("challenges/parts/entrant.html")
def list_summary(competition: Competition, player: Player) -> dict[str, Any]:
    if not (rung := competition.rungs.filter(player=player).first()):
        return {}
    others = Player.objects.in_bulk({move.other for move in rung.moves if move.other})
    return {
        "rung": rung,
        "lost": rung.played - rung.won - rung.drawn,
        "is_away": record_of(rung).is_away(timezone.now()),
        "challenge": open_challenges(competition).filter(involving([player.pk])).first(),
        "moves": [(move, move_in_words(move, others)) for move in reversed(rung.moves)],
    }
