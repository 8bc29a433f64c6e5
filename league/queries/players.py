from league.queries.roster import players_named as players_named
