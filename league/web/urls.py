from django.http import HttpResponse
from django.urls import path

from league.web import access, standings

urlpatterns = [
    path("competitions/<slug:slug>/", standings.standings, name="standings"),
    path("competitions/<slug:slug>/standings.csv", standings.standings_csv, name="standings-csv"),
    path("view/<slug:token>/", access.view_link, name="view-link"),
]
# TODO(pages): real views under these names.
urlpatterns += [
    path(route, lambda request, **kwargs: HttpResponse(), name=name)
    for route, name in [
        ("", "home"),
        ("competitions/<slug:slug>/rules/", "rules"),
        ("players/<int:pk>/", "player"),
        ("teams/<int:pk>/", "team"),
        ("matches/<int:pk>/", "match"),
    ]
]
