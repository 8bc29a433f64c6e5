from django.urls import include, path

from league.web import access, head_to_head, home, matches, players, rules, standings

competition_patterns = [
    path("", standings.standings, name="standings"),
    path("standings.csv", standings.standings_csv, name="standings-csv"),
    path("tv/", standings.tv, name="tv"),
    path("matches/", matches.matches, name="matches"),
    path("head-to-head/", head_to_head.choose, name="choose-rivals"),
    path("head-to-head/<int:first>/", head_to_head.choose, name="choose-rivals"),
    path("head-to-head/<int:first>/<int:second>/", head_to_head.compare, name="head-to-head"),
    path("rules/", rules.rules, name="rules"),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("competitions/", home.competitions, name="competitions"),
    path("competitions/<slug:slug>/", include(competition_patterns)),
    path("view/<slug:token>/", access.view_link, name="view-link"),
    path("players/<int:pk>/", players.player, name="player"),
    path("teams/<int:pk>/", players.player, name="team"),
    path("matches/<int:pk>/", matches.match, name="match"),
]
