"""Moved. This goes once its last importer has followed."""

from league.core.queries.kinds import Table as Board  # noqa: F401
from league.core.queries.standings import columns_of  # noqa: F401
from league.core.queries.standings import standings_of as board_of  # noqa: F401
from league.core.queries.standings import standings_on as board_on  # noqa: F401
