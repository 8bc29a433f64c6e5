"""A competition's players do not lose sight of it because the word on which they came in no longer counts."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db.models import QuerySet

from league.core.models import Competition, Player
from league.core.queries.admissions import admitted
from league.core.services import audit


@contextmanager
def staying_in(competitions: Iterable[Competition], players: QuerySet[Player]) -> Iterator[None]:
    """Whichever of these players the block would shut out become invited users. A public one may yet turn private."""

    def accounts(competition: Competition) -> set[int]:
        return set(admitted(competition).filter(pk__in=players.values("pk")).values_list("user", flat=True))

    before = {competition: accounts(competition) for competition in competitions}
    yield
    for competition, were_in in before.items():
        guests = set(competition.guests.values_list("pk", flat=True))
        if shut_out := were_in - accounts(competition) - guests:
            competition.guests.add(*shut_out)
            was, now = ({"guests": sorted(each)} for each in (guests, guests | shut_out))
            audit.log(None, "competition.changed", competition, before=was, after=now)
