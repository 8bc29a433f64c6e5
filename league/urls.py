from django.contrib import admin
from django.urls import include, path

# Here and not at start-up, so that a command does not wait for pages that it will never show.
admin.autodiscover()

handler400 = "league.web.operations.bad_request"
handler500 = "league.web.operations.server_error"

urlpatterns = [
    path("admin/", admin.site.urls),
    path("", include("league.api.urls")),
    path("", include("league.web.account")),
    path("", include("league.web.api_tokens")),
    path("", include("league.web.interruptions")),
    path("", include("league.web.invitations")),
    path("", include("league.web.sign_in")),
    path("", include("league.web.urls")),
    path("", include("league.web.tournaments.urls")),
    path("", include("league.web.fair_play")),
    path("", include("league.web.inbox")),
    path("", include("league.web.reporting")),
    path("", include("league.web.queues")),
    path("", include("league.web.operations")),
]
