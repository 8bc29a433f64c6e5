from django.urls import path

from league.arrangements.views import home, times

urlpatterns = [
    path("my-matches/", home.my_matches, name="my-matches"),
    path("my-matches/places/", home.places, name="my-places"),
    path("my-matches/settings/", home.preferences, name="my-preferences"),
    path("my-matches/new-calendar-address/", home.replace_address, name="replace-my-calendar"),
    path("calendar/<int:user>/<slug:secret>/matches.ics", home.calendar, name="my-calendar"),
    path("reminders/<int:user>/<slug:secret>/", home.stop_reminders, name="stop-reminders"),
    path("matches/<int:pk>/arrange/", times.arrange, name="arrange"),
]
