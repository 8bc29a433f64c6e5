from django.http import HttpResponse
from django.urls import path

# TODO(pages): real views under these names.
urlpatterns = [
    path(route, lambda request, **kwargs: HttpResponse(), name=name)
    for route, name in [
        ("", "home"),
        ("competitions/<slug:slug>/", "standings"),
        ("competitions/<slug:slug>/rules/", "rules"),
        ("view/<str:token>/", "view-link"),
        ("players/<int:pk>/", "player"),
        ("teams/<int:pk>/", "team"),
        ("matches/<int:pk>/", "match"),
    ]
]
