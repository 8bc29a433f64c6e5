"""What importing adds to the core."""

from collections.abc import Sequence

from league.core import hooks
from league.core.models import Competition
from league.importing.models import unpack


@hooks.batch_events.register
def imported_events(competition: Competition, batch: int) -> Sequence[int]:
    return unpack(competition.imports.get(pk=batch).event_ids)
