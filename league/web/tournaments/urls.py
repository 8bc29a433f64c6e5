from django.urls import path

from league.web.tournaments import calendar, pages

urlpatterns = [
    path("competitions/<slug:slug>/fixtures/", pages.fixtures, name="fixtures"),
    path("competitions/<slug:slug>/fixtures.ics", calendar.feed, name="calendar"),
    path("competitions/<slug:slug>/cross-table/", pages.cross_tables, name="cross-table"),
    path("competitions/<slug:slug>/places/", pages.places, name="places"),
    path("competitions/<slug:slug>/other-stage/", pages.to_other_stage, name="other-stage"),
    path("competitions/<slug:slug>/print/", pages.print_view, name="print"),
    path("view/<slug:token>/fixtures.ics", calendar.feed_by_link, name="calendar-by-link"),
    path("calendar/<int:pk>/<int:user>/<slug:secret>/fixtures.ics", calendar.own_feed, name="own-calendar"),
    path("competitions/<slug:slug>/fixtures/new-calendar-address/", calendar.replace_address, name="replace-calendar"),
]
