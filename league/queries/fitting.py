"""Whether a season's matches would all be valid under other rules."""

from django.utils.formats import date_format
from django.utils.translation import gettext as _

from league.db.reading import raw_rows
from league.models import Competition, Event, Match
from league.queries.history import decode_sides, in_order
from league.rules.ruleset import Ruleset
from ratings.errors import Refused
from ratings.systems import System


def check_matches_fit(competition: Competition, ruleset: Ruleset) -> None:
    """Refuse rules that would not, naming the first match."""
    played = in_order(competition).filter(kind=Event.Kind.MATCH, status__in=[*Event.COUNTED, *Event.UNSETTLED])
    if not _is_stricter(ruleset.engine, competition.next_rules.engine):
        # A forfeit may have no score, which it needs as soon as it moves ratings.
        unrated = [pk for pk, multiplier in competition.next_rules.multipliers.items() if not multiplier]
        newly_rated = [pk for pk in unrated if ruleset.multipliers.get(pk)]
        if not (ruleset.engine.needs_scores and newly_rated):
            return
        played = played.filter(outcome__in=newly_rated)
    # Rules differ only over sizes, places and having a score, and a million matches have few kinds of those.
    fitting = set()
    for pk, text in raw_rows(played.values_list("pk", "sides")):
        sides = decode_sides(text)
        if (shape := tuple([(len(players), place, score is None) for players, place, score in sides])) not in fitting:
            try:
                ruleset.engine.check(sides)
            except Refused as refusal:
                facts = {"id": pk, "day": date_format(Match.objects.get(pk=pk).played_on), "why": refusal}
                raise Refused(_("Match %(id)s of %(day)s would no longer be valid. %(why)s") % facts) from None
            fitting.add(shape)


def _is_stricter(new: System, old: System) -> bool:
    return (
        new.allows_draws < old.allows_draws
        or new.allows_uneven_sides < old.allows_uneven_sides
        or new.most_sides < old.most_sides
    )
