"""How many queries a page may take. Take a page off the list below when it fits, and add none."""

MOST_QUERIES = 20

_COMPETITION = "/admin/league/competition"
STILL_OVER = {
    "/matches/{reported}/edit/": 29,
    "/players/{player}/": 21,
    # These are fetched in the background, and take some for each of the player's competitions.
    "/my-matches/places/": 33,
    "/offline/forms/": 48,
    # Each feature adds to the list of things to do.
    "/admin/": 39,
    "/admin/league/discipline/{discipline}/change/": 29,
    "/admin/league/fairplaycase/{fairplaycase}/change/": 29,
    "/admin/league/merge/anonymise/?player={player}": 74,
    "/admin/league/report/?competition={competition}": 21,
    _COMPETITION + "/{boxes}/next-period/": 21,
    _COMPETITION + "/{competition}/fair-play/": 21,
    # These work out who would move.
    "/admin/league/adjustment/{adjustment}/withdraw/": 21,
    "/admin/league/fairplaycase/{fairplaycase}/reset/": 21,
    "/admin/league/match/{disputed}/dismiss/": 29,
    "/admin/league/match/{disputed}/overrule/": 21,
    _COMPETITION + "/{competition}/restore/?void={void_match}": 28,
    _COMPETITION + "/{competition}/uphold-all/?{reported}=1": 29,
    _COMPETITION + "/{competition}/void/?match={match}": 24,
    _COMPETITION + "/{cup}/take-back-ruling/?ruling={ruling}": 24,
}
