"""Looking up a competition and its outcome types, and caching what is worked out from it.

Every write raises its competition's revision, so nothing cached is ever invalidated: it is just not asked for.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar, cast

from django.core.cache import caches
from django.core.cache.utils import make_template_fragment_key
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from league.core.models import Competition, OutcomeType
from league.core.queries.club import current_club
from league.core.rules.names import name_key
from league.core.rules.ruleset import Outcome
from league.infra.db.prepared import prepared
from ratings.errors import Refused

T = TypeVar("T")


def competition_named(slug: str) -> Competition:
    """Find a competition by its short name, without checking access. Use it only in commands."""
    try:
        return Competition.objects.get(slug=slug)
    except Competition.DoesNotExist:
        known = ", ".join(Competition.objects.order_by("-pk").values_list("slug", flat=True)[:20])
        message = _("There is no competition “%(slug)s”.") % {"slug": slug}
        if known:
            message += " " + _("There are: %(known)s.") % {"known": known}
        raise Refused(message) from None


def earlier_seasons(competition: Competition) -> Iterator[Competition]:
    """The latest first."""
    while competition.predecessor:
        yield (competition := competition.predecessor)


def later_seasons(competition: Competition) -> Iterator[Competition]:
    for successor in competition.successors.all():
        yield successor
        yield from later_seasons(successor)


def former_ids(competition: Competition) -> dict[int, int]:
    """The ids under which a finished season rated those who were merged since, by the ids that they have now."""
    return dict(competition.former_ids.values_list("player_id", "rated_as"))


def offered_outcomes(competition: Competition) -> list[Outcome]:
    """The frozen outcome types that a new match can have, the usual one first.

    Archiving and the choice of the usual one take effect at once, unless that one has yet to be propagated. Until
    then the first that counts for rating stays the usual one, even if it is archived.
    """
    is_usual, frozen = dict(_live_outcomes(competition.discipline_id)), competition.rules.outcomes
    usual = max(frozen, key=lambda each: (is_usual.get(each.id, False), each.counts))
    return [usual, *(each for each in frozen if each.id in is_usual and each != usual)]


@prepared
def _live_outcomes(discipline: int) -> QuerySet[OutcomeType, tuple[int, bool]]:
    return OutcomeType.objects.filter(discipline=discipline, archived=False).values_list("pk", "is_usual")


def pick_outcome(offered: list[Outcome], wanted: int | str | None) -> Outcome:
    """By id or by name, or the default for `None`."""
    for outcome in offered:
        if wanted in (None, outcome.id) or (isinstance(wanted, str) and name_key(wanted) == name_key(outcome.name)):
            return outcome
    names = ", ".join(outcome.name for outcome in offered)
    raise Refused(
        _("“%(wanted)s” is not an outcome here. Choose from: %(names)s.") % {"wanted": wanted, "names": names}
    )


def cached_by_revision(competition: Competition, make: Callable[[], T], *parts: object) -> T:
    """Cache the result of `make` for this revision and day. It must be the same for everyone who may see it."""
    return cast(T, caches["pages"].get_or_set(_key_of(competition, *parts), make))


def each_cached_by_revision(
    competitions: Sequence[Competition], make: Callable[[list[Competition]], Sequence[T]], *parts: object
) -> list[T]:
    """The same for several. `make` is given all of those that are not cached."""
    keys = {each: _key_of(each, *parts) for each in competitions}
    found = caches["pages"].get_many(keys.values())
    if missing := [each for each in competitions if keys[each] not in found]:
        made = {keys[each]: value for each, value in zip(missing, make(missing), strict=True)}
        caches["pages"].set_many(made)
        found |= made
    return [found[keys[each]] for each in competitions]


def _key_of(competition: Competition, *parts: object) -> str:
    return revision_key(competition.view_token, competition.pk, competition.revision, *parts)


def revision_key(view_token: str, pk: int, revision: int, *parts: object) -> str:
    """A cache key for this revision. The id alone is unsafe, because restoring a backup can reuse ids."""
    return make_template_fragment_key(
        view_token, (pk, revision, timezone.localdate(), get_language(), current_club().version, *parts)
    )
