from django.utils.translation import gettext as _

from league.models import Competition, OutcomeType
from league.rules.names import name_key
from league.rules.ruleset import Outcome
from ratings.errors import Refused


def offered_outcomes(competition: Competition) -> list[Outcome]:
    """The frozen outcome types that a new match can have, the default first. Archiving takes effect at once."""
    live = set(
        OutcomeType.objects.filter(discipline=competition.discipline_id, archived=False).values_list("pk", flat=True)
    )
    return [outcome for outcome in competition.rules.outcomes if outcome.id in live]


def pick_outcome(offered: list[Outcome], wanted: int | str | None) -> Outcome:
    """By id or by name, or the default for `None`."""
    if not offered:
        raise Refused(_("All of this competition's outcome types are archived. Restore one, or propagate a new one."))
    for outcome in offered:
        if wanted in (None, outcome.id) or (isinstance(wanted, str) and name_key(wanted) == name_key(outcome.name)):
            return outcome
    names = ", ".join(outcome.name for outcome in offered)
    raise Refused(
        _("“%(wanted)s” is not an outcome here. Choose from: %(names)s.") % {"wanted": wanted, "names": names}
    )
