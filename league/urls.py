from django.contrib import admin
from django.urls import include, path

from league import features

# Here and not at start-up, so that a command does not wait for pages that it will never show.
features.load("admin")

handler400 = "league.core.views.operations.bad_request"
handler500 = "league.core.views.operations.server_error"

urlpatterns = [
    path("admin/", admin.site.urls),
    path("", include("league.core.api.urls")),
    *(pattern for module in features.load("views") for pattern in getattr(module, "urlpatterns", ())),
]
