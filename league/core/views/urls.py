from django.urls import include, path

from league.core.views import access, competitions, players, standings

competition_patterns = [
    path("", standings.standings, name="standings"),
    path("standings.csv", standings.standings_csv, name="standings-csv"),
    path("tv/", standings.tv, name="tv"),
    path("matches/", competitions.matches, name="matches"),
    path("head-to-head/", competitions.choose, name="choose-rivals"),
    path("head-to-head/<int:first>/", competitions.choose, name="choose-rivals"),
    path("head-to-head/<int:first>/<int:second>/", competitions.compare, name="head-to-head"),
    path("rules/", competitions.rules, name="rules"),
]

urlpatterns = [
    path("", competitions.home, name="home"),
    path("competitions/", competitions.competitions, name="competitions"),
    path("competitions/<slug:slug>/", include(competition_patterns)),
    path("view/<slug:token>/", access.view_link, name="view-link"),
    path("players/<int:pk>/", players.player, name="player"),
    path("teams/<int:pk>/", players.player, name="team"),
    path("matches/<int:pk>/", competitions.match, name="match"),
]
