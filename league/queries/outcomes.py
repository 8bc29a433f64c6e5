from django.utils.translation import gettext as _

from league.models import Competition, OutcomeType
from league.rules.names import name_key
from league.rules.ruleset import Outcome
from ratings.errors import Refused


def offered_outcomes(competition: Competition) -> list[Outcome]:
    """The frozen outcome types that a new match can have, the usual one first.

    Archiving and the choice of the usual one take effect at once, unless that one has yet to be propagated. Until
    then the first that counts for rating stays the usual one, even if it is archived.
    """
    live = OutcomeType.objects.filter(discipline=competition.discipline_id, archived=False)
    is_usual, frozen = dict(live.values_list("pk", "is_usual")), competition.rules.outcomes
    usual = max(frozen, key=lambda each: (is_usual.get(each.id, False), each.counts))
    return [usual, *(each for each in frozen if each.id in is_usual and each != usual)]


def pick_outcome(offered: list[Outcome], wanted: int | str | None) -> Outcome:
    """By id or by name, or the default for `None`."""
    for outcome in offered:
        if wanted in (None, outcome.id) or (isinstance(wanted, str) and name_key(wanted) == name_key(outcome.name)):
            return outcome
    names = ", ".join(outcome.name for outcome in offered)
    raise Refused(
        _("“%(wanted)s” is not an outcome here. Choose from: %(names)s.") % {"wanted": wanted, "names": names}
    )
