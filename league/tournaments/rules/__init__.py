from league.tournaments.rules.formats import BracketSettings
from league.tournaments.rules.tables import ChampionshipSettings

KINDS = (ChampionshipSettings, BracketSettings)
