from league.tournaments.rules.formats import KnockoutSettings
from league.tournaments.rules.tables import LeagueSettings

KINDS = (LeagueSettings, KnockoutSettings)
