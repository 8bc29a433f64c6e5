"""The live queue page. Its buttons stay still: polling replaces only the figures, or reloads it at a new stage."""

from django.urls import path

from league.web.queues import actions, pages

urlpatterns = [
    path("queues/", pages.queues, name="queues"),
    path("queues/<slug:slug>/", pages.queue, name="queue"),
    path("queues/<slug:slug>/live/", pages.live, name="queue-live"),
    path("queues/<slug:slug>/join/", actions.join, name="join-queue"),
    path("queues/<slug:slug>/ticket/<slug:action>/", actions.ticket, name="queue-ticket"),
    path("lobbies/<int:pk>/<slug:action>/", actions.lobby, name="answer-lobby"),
    path("competitions/<slug:slug>/queues/", pages.competition_queues, name="competition-queues"),
]
